// Coordinate lists.
#pragma once

#include <lacuna/detail/matrix_base.hpp>

#include <cstdint>

namespace lacuna {

enum class CooOrder {
  any,
  sorted,  ///< By row and then by column, with no position twice. `validate` checks it.
};

/// Entry k adds `values[k]` to the element in row `row_indices[k]` and column `columns[k]`, both counted from 0.
/// Entries may come in any order and may repeat a position, unless `order()` promises more.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t>
class Coo : public detail::MatrixBase<Scalar, Space, Index> {
 public:
  Coo() = default;

  /// Wraps the arrays without copying or reading them.
  /// Throws ShapeError if the extents disagree, and OverflowError if the dimensions do not fit `Index`.
  Coo(std::int64_t rows, std::int64_t cols, const InputVector<Index, Space>& row_indices,
      const InputVector<Index, Space>& columns, const OutputVector<Scalar, Space>& values,
      CooOrder order = CooOrder::any)
      : Coo::MatrixBase("Coo", rows, cols),
        row_indices_(row_indices.view()),
        columns_(columns.view()),
        values_(values.view()),
        order_(order) {
    detail::require_extent("Coo", "row_indices", row_indices_.size(), nnz(), "the length of columns");
    detail::require_extent("Coo", "values", values_.size(), nnz(), "the length of columns");
  }

  /// The number of stored entries, repeats and stored zeros included.
  KOKKOS_FUNCTION std::int64_t nnz() const { return static_cast<std::int64_t>(columns_.extent(0)); }
  /// Fewer than two entries are always sorted.
  KOKKOS_FUNCTION CooOrder order() const { return nnz() < 2 ? CooOrder::sorted : order_; }

  KOKKOS_FUNCTION const Vector<const Index, Space>& row_indices() const { return row_indices_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }

  /// The size of the arrays.
  std::int64_t bytes() const { return detail::bytes_of(row_indices_, columns_, values_); }

 private:
  Vector<const Index, Space> row_indices_;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
  CooOrder order_ = CooOrder::any;
};

}  // namespace lacuna
