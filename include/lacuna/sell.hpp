// Sliced ELL, or SELL-C-sigma: each slice of rows padded to its own width.
#pragma once

#include <lacuna/detail/matrix_base.hpp>
#include <lacuna/detail/memory.hpp>

#include <cstdint>

namespace lacuna {

/// Place p holds the row `row_order[p]`, or row p if that array is empty. With C = `slice_height()`, it lies in slice
/// s = p / C and has `slice_offsets[s + 1] - slice_offsets[s]` slots, of which slot k is element
/// `(slice_offsets[s] + k) * C + p % C` of `columns` and `values`. The last slice is stored at full height.
/// Slots and their padding follow the rules of Ell.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t>
class Sell : public detail::MatrixBase<Scalar, Space, Index> {
 public:
  Sell() = default;

  /// Wraps the arrays without copying or reading them. A matrix with no entries may leave all of them empty.
  /// Throws ShapeError if the extents disagree, ArgumentError for a height outside 1 to 1024, and OverflowError if the
  /// dimensions do not fit `Index`.
  Sell(std::int64_t rows, std::int64_t cols, int slice_height, const InputVector<std::int64_t, Space>& slice_offsets,
       const InputVector<Index, Space>& row_order, const InputVector<Index, Space>& columns,
       const OutputVector<Scalar, Space>& values)
      : Sell::MatrixBase("Sell", rows, cols),
        slice_height_(detail::checked_group_size("Sell", "slice_height", slice_height)),
        slice_offsets_(slice_offsets.view()),
        row_order_(row_order.view()),
        columns_(columns.view()),
        values_(values.view()) {
    const auto stored = static_cast<std::int64_t>(columns_.size());
    detail::require_extent("Sell", "values", values_.size(), stored, "the length of columns");
    detail::require_extent("Sell", "columns", stored, stored - stored % slice_height, "a multiple of the height");
    if (row_order_.size() > 0) detail::require_extent("Sell", "row_order", row_order_.size(), rows, "one for each row");
    if (stored == 0 && slice_offsets_.size() == 0) {
      slice_offsets_ = detail::allocate_zeros<std::int64_t, Space>(ExecutionSpaceOf<Space>(),
                                                                   "lacuna::sell::slice_offsets", slices() + 1);
    }
    detail::require_extent("Sell", "slice_offsets", slice_offsets_.size(), slices() + 1, "one more than the slices");
  }

  KOKKOS_FUNCTION int slice_height() const { return slice_height_; }
  KOKKOS_FUNCTION Index slices() const { return static_cast<Index>(detail::divide_up(this->rows(), slice_height_)); }

  KOKKOS_FUNCTION const Vector<const std::int64_t, Space>& slice_offsets() const { return slice_offsets_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& row_order() const { return row_order_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }

  /// The size of the arrays.
  std::int64_t bytes() const { return detail::bytes_of(slice_offsets_, row_order_, columns_, values_); }

 private:
  int slice_height_ = 1;
  Vector<const std::int64_t, Space> slice_offsets_;
  Vector<const Index, Space> row_order_;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
};

}  // namespace lacuna
