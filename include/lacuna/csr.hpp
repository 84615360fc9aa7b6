// Compressed sparse rows.
#pragma once

#include <lacuna/detail/matrix_base.hpp>
#include <lacuna/detail/memory.hpp>

#include <cstdint>

namespace lacuna {
namespace detail {

/// A Csr that the library has checked carries a number that stands for its pattern, and any other carries 0.
struct PatternIdentity {
  template <class Matrix>
  static std::uint64_t of(const Matrix& A) {
    return A.identity_;
  }
  template <class Matrix>
  static Matrix given_to(Matrix A, std::uint64_t identity) {
    A.identity_ = identity;
    return A;
  }
};

}  // namespace detail

/// Row i holds `values[k]` in column `columns[k]` for k from `offsets[i]` up to `offsets[i + 1]`. Everything counts
/// from 0. The columns of a row ascend and do not repeat: `validate` checks that and `canonicalize` establishes it.
///
/// A matrix of any format is a handle, like the Views in it: copies share the arrays. It keeps managed Views alive; the
/// caller keeps the memory of unmanaged ones alive. Lacuna never writes to its indices. Every format has `rows()`,
/// `cols()`, the member types `scalar_type`, `index_type`, `memory_space` and `execution_space`, and a default
/// constructor that gives the 0 x 0 matrix.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Csr : public detail::MatrixBase<Scalar, Space, Index, Offset> {
 public:
  using offset_type = Offset;

  Csr() = default;

  /// Wraps the arrays without copying or reading them. A matrix with no entries may leave all three empty.
  /// Throws ShapeError if the extents disagree, and OverflowError if they do not fit `Index` and `Offset`.
  Csr(std::int64_t rows, std::int64_t cols, const InputVector<Offset, Space>& offsets,
      const InputVector<Index, Space>& columns, const OutputVector<Scalar, Space>& values)
      : Csr::MatrixBase("Csr", rows, cols), offsets_(offsets.view()), columns_(columns.view()), values_(values.view()) {
    const auto entries = static_cast<std::int64_t>(columns_.size());
    detail::require_extent("Csr", "values", values_.size(), entries, "the length of columns");
    detail::require_offsets_hold("Csr", entries, sizeof(Offset));
    if (entries == 0 && offsets_.size() == 0) {
      offsets_ = detail::allocate_zeros<Offset, Space>(ExecutionSpaceOf<Space>(), "lacuna::csr::offsets", rows + 1);
    }
    detail::require_extent("Csr", "offsets", offsets_.size(), rows + 1, "one more than the rows");
  }

  /// The number of stored entries, stored zeros included.
  KOKKOS_FUNCTION Offset nnz() const { return static_cast<Offset>(columns_.extent(0)); }

  KOKKOS_FUNCTION const Vector<const Offset, Space>& offsets() const { return offsets_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }

  /// The size of the arrays.
  std::int64_t bytes() const { return detail::bytes_of(offsets_, columns_, values_); }

 private:
  friend struct detail::PatternIdentity;

  Vector<const Offset, Space> offsets_;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
  std::uint64_t identity_ = 0;
};

}  // namespace lacuna
