// Coordinate lists.
#pragma once

#include <lacuna/detail/arguments.hpp>
#include <lacuna/types.hpp>

#include <cstdint>

namespace lacuna {

/// Entry k adds `values[k]` to the element in row `row_indices[k]` and column `columns[k]`, both counted from 0.
/// Entries may come in any order and may repeat a position.
///
/// A Coo is a handle, like the Views in it: copies share the arrays. Lacuna never writes to the indices.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t>
class Coo {
  static_assert(detail::require_compiled<Scalar, Space, Index, detail::WidestOffset<Scalar, Index>>());

 public:
  using scalar_type = Scalar;
  using index_type = Index;
  using memory_space = Space;
  using execution_space = ExecutionSpaceOf<Space>;

  /// The 0 x 0 matrix.
  Coo() = default;

  /// Wraps the arrays without copying or reading them.
  /// Throws ShapeError if the extents disagree, and OverflowError if the dimensions do not fit `Index`.
  Coo(std::int64_t rows, std::int64_t cols, const InputVector<Index, Space>& row_indices,
      const InputVector<Index, Space>& columns, const OutputVector<Scalar, Space>& values)
      : rows_(static_cast<Index>(rows)),
        cols_(static_cast<Index>(cols)),
        row_indices_(row_indices.view()),
        columns_(columns.view()),
        values_(values.view()) {
    detail::require_dimensions("Coo", rows, cols);
    detail::require_extent("Coo", "row_indices", row_indices_.size(), nnz(), "the length of columns");
    detail::require_extent("Coo", "values", values_.size(), nnz(), "the length of columns");
  }

  KOKKOS_FUNCTION Index rows() const { return rows_; }
  KOKKOS_FUNCTION Index cols() const { return cols_; }
  /// The number of stored entries, repeats and stored zeros included.
  KOKKOS_FUNCTION std::int64_t nnz() const { return static_cast<std::int64_t>(columns_.extent(0)); }

  KOKKOS_FUNCTION const Vector<const Index, Space>& row_indices() const { return row_indices_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }

  /// The size of the three arrays.
  std::int64_t bytes() const { return nnz() * static_cast<std::int64_t>(2 * sizeof(Index) + sizeof(Scalar)); }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  Vector<const Index, Space> row_indices_;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
};

}  // namespace lacuna
