// The product of two sparse matrices, C = op(A) * op(B).
//
// C has sorted rows and an entry wherever a product of two stored entries falls, even if the sum is zero. Its values
// have the same bits on every run and at every thread count.
//
// The functions and constructors here run on `exec` and wait for it. They throw as `validate` does; ShapeError if the
// sizes disagree; ArgumentError for a bad option; and, before C's entries are allocated, OverflowError if their number
// does not fit `Offset` or MemoryError if they do not fit the free memory.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>
#include <lacuna/spgemm_options.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// Restricts a product to the positions that a matrix stores, whatever their values. C then has exactly that pattern,
/// with a zero where no product falls, and shares the matrix's offsets and columns.
template <class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
struct Mask {
  template <class Scalar>
  explicit Mask(const Csr<Scalar, Space, Index, Offset>& matrix)
      : rows(matrix.rows()), cols(matrix.cols()), offsets(matrix.offsets()), columns(matrix.columns()) {}

  Index rows;
  Index cols;
  Vector<const Offset, Space> offsets;
  Vector<const Index, Space> columns;
};

namespace detail {

template <class Scalar, class Space, class Index, class Offset>
Csr<Scalar, Space, Index, Offset> multiply_once(const ExecutionSpaceOf<Space>& exec,
                                                const Csr<Scalar, Space, Index, Offset>& A,
                                                const Csr<Scalar, Space, Index, Offset>& B,
                                                const Mask<Space, Index, Offset>* mask, const SpgemmOptions& options);

/// A list that shares the columns and the values of a valid matrix.
template <class Scalar, class Space, class Index, class Offset>
Coo<Scalar, Space, Index> share_as_coo(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& C);

}  // namespace detail

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> spgemm(const ExecutionSpaceOf<Space>& exec,
                                                       const Csr<Scalar, Space, Index, Offset>& A,
                                                       const Csr<Scalar, Space, Index, Offset>& B,
                                                       const SpgemmOptions& options = {}) {
  return detail::multiply_once<Scalar, Space, Index, Offset>(exec, A, B, nullptr, options);
}

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> spgemm(const ExecutionSpaceOf<Space>& exec,
                                                       const Csr<Scalar, Space, Index, Offset>& A,
                                                       const Csr<Scalar, Space, Index, Offset>& B,
                                                       const Mask<Space, Index, Offset>& mask,
                                                       const SpgemmOptions& options = {}) {
  return detail::multiply_once(exec, A, B, &mask, options);
}

/// The same two with the result as a sorted list.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Coo<Scalar, Space, Index> spgemm_to_coo(const ExecutionSpaceOf<Space>& exec,
                                                      const Csr<Scalar, Space, Index, Offset>& A,
                                                      const Csr<Scalar, Space, Index, Offset>& B,
                                                      const SpgemmOptions& options = {}) {
  return detail::share_as_coo(exec, spgemm(exec, A, B, options));
}

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Coo<Scalar, Space, Index> spgemm_to_coo(const ExecutionSpaceOf<Space>& exec,
                                                      const Csr<Scalar, Space, Index, Offset>& A,
                                                      const Csr<Scalar, Space, Index, Offset>& B,
                                                      const Mask<Space, Index, Offset>& mask,
                                                      const SpgemmOptions& options = {}) {
  return detail::share_as_coo(exec, spgemm(exec, A, B, mask, options));
}

/// A product, `matrix()`, whose values can be computed again. It shares the offsets and columns of A, B and the mask,
/// which must not change while it lives. Its pattern is fixed, so it refuses to drop entries; a product that did can
/// serve as its mask.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class SpgemmPlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  /// Both compute C.
  SpgemmPlan(const execution_space& exec, const matrix_type& A, const matrix_type& B,
             const SpgemmOptions& options = {});
  SpgemmPlan(const execution_space& exec, const matrix_type& A, const matrix_type& B,
             const Mask<Space, Index, Offset>& mask, const SpgemmOptions& options = {});

  /// C as a sorted list, which shares those values. Allocates its row indices and waits for `exec`.
  [[nodiscard]] Coo<Scalar, Space, Index> coo(const execution_space& exec) const {
    return detail::share_as_coo(exec, this->matrix());
  }

  /// Takes one value for each entry of A and of B. Enqueues on `exec` and returns; nothing is analysed or allocated.
  /// Throws ShapeError if a count is wrong or the values overlap C's.
  void update_values(const execution_space& exec, const InputVector<Scalar, Space>& a_values,
                     const InputVector<Scalar, Space>& b_values);

  /// Also compares the patterns, in the same arrays or in others, with the plan's, for which it waits. Throws
  /// StructureError, changing nothing, if they differ. From then on the plan shares the arrays of these matrices.
  void update_values(const execution_space& exec, const matrix_type& A, const matrix_type& B);

  const SpgemmReport& report() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lacuna
