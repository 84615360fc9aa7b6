// A matrix as the solver layer takes it: with either type of offsets, in one process or spread over ranks.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/distributed/exchange_options.hpp>
#include <lacuna/partition.hpp>
#include <lacuna/spmv_options.hpp>

#include <variant>

namespace lacuna {

template <class Scalar, class Space>
class Operator;

namespace distributed {
template <class Scalar, class Space, class Index, class Offset>
class Matrix;
}

namespace detail {

/// What recognises a pattern again.
struct Fingerprint {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  std::uint64_t hash = 0;
};

/// Throws a StructureError that starts with `call` unless the two are equal.
void require_same_pattern(const char* call, const Fingerprint& given, const Fingerprint& planned);

/// What a report tells of the plan of a product.
struct ProductFacts {
  Format format = Format::automatic;
  distributed::ExchangeReport exchange = {};
};

/// What a distributed matrix is beyond its local block. Lacuna::mpi implements it.
template <class Scalar, class Space>
struct SpreadMatrix {
  using Exec = ExecutionSpaceOf<Space>;

  virtual ~SpreadMatrix() = default;
  virtual const Partition& row_partition() const = 0;
  virtual const Partition& column_partition() const = 0;
  /// Throws a StructureError that starts with `call` unless this rank has the same partitions and pattern in both.
  virtual void require_pattern_of(const char* call, const SpreadMatrix& planned) const = 0;
  virtual Vector<Scalar, Space> ghost_values() const = 0;
  /// Enqueues, for each row with ghosts, the sum of the magnitudes of those entries. It leaves the other rows alone.
  virtual void sum_ghost_magnitudes(const Exec& exec, Scalar* sums) const = 0;

  // All ranks make these calls.

  virtual Operator<Scalar, Space> plan(const Exec& exec, const SpmvOptions& options, distributed::Transfer transfer,
                                       ProductFacts& facts) const = 0;
  /// An estimate of how much the entries between ranks differ from their conjugate mirror images, over their norm.
  virtual double ghost_asymmetry(const Exec& exec) const = 0;
  /// For a matrix that the library has derived: takes the values of the rows that it was split from.
  virtual void split_values(const Exec& exec) const = 0;
};

template <class Scalar, class Space, class Index, class Offset>
std::shared_ptr<const SpreadMatrix<Scalar, Space>> spread_of(
    const distributed::Matrix<Scalar, Space, Index, Offset>& A);

template <class Scalar, class Space>
class AnyMatrix {
  /// Offsets that the build lacks stand for those that it has. Without any, as for vectors that are wider than every
  /// matrix, it is empty.
  template <class Offset, class Other>
  using Block = std::conditional_t<is_compiled<Scalar, std::int32_t, Offset>, Csr<Scalar, Space, std::int32_t, Offset>,
                                   std::conditional_t<is_compiled<Scalar, std::int32_t, Other>,
                                                      Csr<Scalar, Space, std::int32_t, Other>, std::monostate>>;

 public:
  AnyMatrix() = default;
  template <class Index, class Offset>
  AnyMatrix(const Csr<Scalar, Space, Index, Offset>& A, std::shared_ptr<const SpreadMatrix<Scalar, Space>> spread = {})
      : block_(std::in_place_index<sizeof(Offset) / 8>, A), spread_(std::move(spread)) {}
  template <class Index, class Offset>
  AnyMatrix(const distributed::Matrix<Scalar, Space, Index, Offset>& A) : AnyMatrix(A.local_block(), spread_of(A)) {}

  // These are of the local block.

  bool has_wide_offsets() const { return block_.index() == 1; }
  template <class Offset>
  const auto& block() const {
    return std::get<sizeof(Offset) / 8>(block_);
  }
  template <class Visit>
  auto visit(const Visit& typed) const {
    // Intel's compiler 2025.3 crashes on some uses of std::visit here.
    return has_wide_offsets() ? typed(std::get<1>(block_)) : typed(std::get<0>(block_));
  }
  /// Its hash is the identity that the block carries.
  Fingerprint fingerprint() const {
    return visit([](const auto& A) { return Fingerprint{A.rows(), A.cols(), A.nnz(), PatternIdentity::of(A)}; });
  }
  std::int64_t rows() const { return fingerprint().rows; }
  std::int64_t nnz() const { return fingerprint().nnz; }
  Vector<Scalar, Space> values() const {
    return visit([](const auto& A) { return A.values(); });
  }
  /// For the caller, who may rewrite the arrays later.
  template <class Offset>
  auto unchecked_block() const {
    return PatternIdentity::given_to(block<Offset>(), 0);
  }

  /// Null in one process.
  const auto& spread() const { return spread_; }
  /// The local block, as a matrix of one process.
  AnyMatrix local() const {
    AnyMatrix alone = *this;
    alone.spread_.reset();
    return alone;
  }
  Partition row_partition() const { return spread_ ? spread_->row_partition() : Partition(rows()); }

 private:
  std::variant<Block<std::int32_t, std::int64_t>, Block<std::int64_t, std::int32_t>> block_;
  std::shared_ptr<const SpreadMatrix<Scalar, Space>> spread_;
};

}  // namespace detail
}  // namespace lacuna
