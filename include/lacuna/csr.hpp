// Compressed sparse rows.
#pragma once

#include <lacuna/detail/arguments.hpp>
#include <lacuna/detail/memory.hpp>
#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna {

/// Row i holds `values[k]` in column `columns[k]` for k from `offsets[i]` up to `offsets[i + 1]`. Everything counts
/// from 0. The columns of a row ascend and do not repeat: `validate` checks that and `canonicalize` establishes it.
///
/// A Csr is a handle, like the Views in it: copies share the arrays. It keeps managed Views alive; the caller keeps
/// the memory of unmanaged ones alive. Lacuna never writes to the offsets or the columns.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Csr {
  static_assert(detail::require_compiled<Scalar, Space, Index, Offset>());

 public:
  using scalar_type = Scalar;
  using index_type = Index;
  using offset_type = Offset;
  using memory_space = Space;
  using execution_space = ExecutionSpaceOf<Space>;

  /// The 0 x 0 matrix.
  Csr() = default;

  /// Wraps the arrays without copying or reading them. A matrix with no entries may leave all three empty.
  /// Throws ShapeError if the extents disagree, and OverflowError if they do not fit `Index` and `Offset`.
  Csr(std::int64_t rows, std::int64_t cols, const InputVector<Offset, Space>& offsets,
      const InputVector<Index, Space>& columns, const OutputVector<Scalar, Space>& values)
      : rows_(static_cast<Index>(rows)),
        cols_(static_cast<Index>(cols)),
        offsets_(offsets.view()),
        columns_(columns.view()),
        values_(values.view()) {
    const auto entries = static_cast<std::int64_t>(columns_.size());
    detail::require_dimensions("Csr", rows, cols);
    detail::require_extent("Csr", "values", values_.size(), entries, "the length of columns");
    detail::require_offsets_hold("Csr", entries, sizeof(Offset));
    if (entries == 0 && offsets_.size() == 0) {
      offsets_ = detail::allocate_zeros<Offset, Space>(execution_space(), "lacuna::csr::offsets", rows + 1);
    }
    detail::require_extent("Csr", "offsets", offsets_.size(), rows + 1, "one more than the rows");
  }

  KOKKOS_FUNCTION Index rows() const { return rows_; }
  KOKKOS_FUNCTION Index cols() const { return cols_; }
  /// The number of stored entries, stored zeros included.
  KOKKOS_FUNCTION Offset nnz() const { return static_cast<Offset>(columns_.extent(0)); }

  KOKKOS_FUNCTION const Vector<const Offset, Space>& offsets() const { return offsets_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }

  /// The size of the three arrays.
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(offsets_.size() * sizeof(Offset) +
                                     columns_.size() * (sizeof(Index) + sizeof(Scalar)));
  }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  Vector<const Offset, Space> offsets_;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
};

}  // namespace lacuna
