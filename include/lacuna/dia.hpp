// Diagonals, with no index for an entry.
#pragma once

#include <lacuna/detail/matrix_base.hpp>

#include <cstdint>

namespace lacuna {

/// `values[d * pitch() + i]` is the element in row i and column `i + offsets[d]`. The offsets ascend and do not repeat.
///
/// A value is padding if its column is outside the matrix, or if it is zero and its bit in `entry_bits` is not set.
/// That of `values[k]` is bit k % 8 of byte k / 8. Padding never makes a NaN, whatever x holds, and `to_csr` leaves it
/// out. A conversion sets the bits, so the values may be scaled in place. Without bits, `to_csr` leaves out every zero,
/// and only a negative zero is sure not to make a NaN.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t>
class Dia : public detail::MatrixBase<Scalar, Space, Index> {
 public:
  Dia() = default;

  /// Wraps the arrays without copying or reading them. The length of `values` sets the pitch, which is at least `rows`.
  /// `entry_bits` may be empty. Throws ShapeError if the extents disagree, and OverflowError if the dimensions do not
  /// fit `Index`.
  Dia(std::int64_t rows, std::int64_t cols, const InputVector<Index, Space>& offsets,
      const OutputVector<Scalar, Space>& values, const OutputVector<std::uint8_t, Space>& entry_bits = {})
      : Dia::MatrixBase("Dia", rows, cols),
        pitch_(detail::checked_pitch("Dia", "values", values.view().size(), offsets.view().size(), rows)),
        offsets_(offsets.view()),
        values_(values.view()),
        entry_bits_(entry_bits.view()) {
    detail::require_entry_bits("Dia", entry_bits_.size(), values_.size());
  }

  KOKKOS_FUNCTION Index diagonals() const { return static_cast<Index>(offsets_.extent(0)); }
  KOKKOS_FUNCTION std::int64_t pitch() const { return pitch_; }

  KOKKOS_FUNCTION const Vector<const Index, Space>& offsets() const { return offsets_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }
  KOKKOS_FUNCTION const Vector<std::uint8_t, Space>& entry_bits() const { return entry_bits_; }
  KOKKOS_FUNCTION Scalar& value(Index row, Index diagonal) const { return values_(diagonal * pitch_ + row); }

  /// The size of the arrays.
  std::int64_t bytes() const { return detail::bytes_of(offsets_, values_, entry_bits_); }

 private:
  std::int64_t pitch_ = 0;
  Vector<const Index, Space> offsets_;
  Vector<Scalar, Space> values_;
  Vector<std::uint8_t, Space> entry_bits_;
};

}  // namespace lacuna
