// A rank's rows as one Csr, on which the kernels of one process can work. In one process it is the matrix itself.
#pragma once

#include "distributed/index_map.hpp"
#include "matrix/formats/fingerprint.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct LocalRows {
  Partition rows{0};
  IndexMap<Space> columns;
  Csr<Scalar, Space, Index, Offset> matrix;  ///< With its identity, and with the local numbers of the columns.

  bool is_spread() const { return rows.ranks().size() > 1; }
  std::int64_t global_nnz() const { return in_step(rows).sum(std::int64_t{matrix.nnz()}); }
};

/// A matrix of one process.
template <class Scalar, class Space, class Index, class Offset>
LocalRows<Scalar, Space, Index, Offset> as_rows(const Csr<Scalar, Space, Index, Offset>& A) {
  return {Partition(A.rows()), IndexMap<Space>(Partition(A.cols())), A};
}

/// How a distributed matrix becomes such rows and back. Lacuna::mpi implements it, and all ranks make each call.
template <class Scalar, class Space, class Index, class Offset>
struct SpreadRows : SpreadMatrix<Scalar, Space> {
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  virtual Rows join(const ExecutionSpaceOf<Space>& exec) const = 0;
  /// Into the rows of a matrix with this pattern.
  virtual void join_values(const ExecutionSpaceOf<Space>& exec, const Rows& joined) const = 0;
  /// Another matrix on these ranks. It keeps the rows, from which `split_values` takes new values.
  virtual AnyMatrix<Scalar, Space> split(const ExecutionSpaceOf<Space>& exec, const Rows& rows) const = 0;
};

/// The rows of an operand, which follow its values. All ranks make each call.
template <class Scalar, class Space, class Index, class Offset>
class JoinedRows : public LocalRows<Scalar, Space, Index, Offset> {
  using Rows = LocalRows<Scalar, Space, Index, Offset>;
  using Spread = SpreadRows<Scalar, Space, Index, Offset>;

 public:
  JoinedRows(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A)
      : Rows(A.spread() ? spread(A).join(exec) : as_rows(A.template block<Offset>())) {}

  /// A has the same pattern.
  void update_values(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A) {
    if (A.spread()) return spread(A).join_values(exec, *this);
    this->matrix = A.template block<Offset>();
  }

  /// Rows that were derived from those of A, as a matrix of its kind. `split_values` gives it their later values.
  static AnyMatrix<Scalar, Space> split(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                        const Rows& derived) {
    return A.spread() ? spread(A).split(exec, derived) : derived.matrix;
  }

 private:
  static const Spread& spread(const AnyMatrix<Scalar, Space>& A) { return dynamic_cast<const Spread&>(*A.spread()); }
};

template <class Scalar, class Space>
void split_values(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& derived) {
  if (derived.spread()) derived.spread()->split_values(exec);
}

/// The matrix that picks elements: row k has a one in the column `numbers[k]`, or nothing if that is negative. Waits
/// for `exec`.
template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> selection(const ExecutionSpaceOf<Space>& exec, const Vector<Index, Space>& numbers,
                                            std::int64_t cols);

/// 0, 1, 2 and so on, each `repeats` times. Enqueues on `exec`.
template <class Exec>
static Vector<std::int32_t, typename Exec::memory_space> count_up(const Exec& exec, std::int64_t length,
                                                                  int repeats = 1) {
  const auto numbers = allocate<std::int32_t>(exec, "lacuna::distributed::numbers", length);
  for_each_index(
      "lacuna::distributed::count_up", exec, length,
      KOKKOS_LAMBDA(std::int64_t k) { numbers(k) = static_cast<std::int32_t>(k) / repeats; });
  return numbers;
}

}  // namespace lacuna::detail
