// ELLPACK, or ITPACK: every row padded to one width.
#pragma once

#include <lacuna/detail/matrix_base.hpp>

#include <cstdint>

namespace lacuna {

/// Each row has `width()` slots. Slot k of row i is element `k * pitch() + i` of both arrays, so that neighbouring rows
/// read neighbouring memory. A slot whose column is -1 is padding: its value never counts, whatever it or x holds.
/// A row's slots may come in any order, and those of one column add up.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t>
class Ell : public detail::MatrixBase<Scalar, Space, Index> {
 public:
  Ell() = default;

  /// Wraps the arrays without copying or reading them. Their length sets the pitch, which is at least `rows`.
  /// Throws ShapeError if the extents disagree, and OverflowError if the dimensions do not fit `Index`.
  Ell(std::int64_t rows, std::int64_t cols, Index width, const InputVector<Index, Space>& columns,
      const OutputVector<Scalar, Space>& values)
      : Ell::MatrixBase("Ell", rows, cols),
        width_(width),
        pitch_(detail::checked_pitch("Ell", "columns", columns.view().size(), width, rows)),
        columns_(columns.view()),
        values_(values.view()) {
    detail::require_extent("Ell", "values", values_.size(), width * pitch_, "the length of columns");
  }

  KOKKOS_FUNCTION Index width() const { return width_; }
  KOKKOS_FUNCTION std::int64_t pitch() const { return pitch_; }

  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }
  KOKKOS_FUNCTION Index column(Index row, Index slot) const { return columns_(slot * pitch_ + row); }
  KOKKOS_FUNCTION Scalar& value(Index row, Index slot) const { return values_(slot * pitch_ + row); }

  /// The size of the arrays.
  std::int64_t bytes() const { return detail::bytes_of(columns_, values_); }

 private:
  Index width_ = 0;
  std::int64_t pitch_ = 0;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
};

}  // namespace lacuna
