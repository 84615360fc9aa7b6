// Block sparse rows: CSR whose entries are dense square blocks.
#pragma once

#include <lacuna/detail/matrix_base.hpp>
#include <lacuna/detail/memory.hpp>

#include <cstdint>

namespace lacuna {

/// With b = `block_size()`, block row I holds the blocks k from `offsets[I]` up to `offsets[I + 1]`, whose block
/// columns ascend and do not repeat. `values[(k * b + i) * b + j]` is the element in row `I * b + i` and column
/// `columns[k] * b + j`. The dimensions need not be multiples of b.
///
/// Padding lies outside the matrix, or is a zero that `entry_bits` does not mark, as in Dia. The bits may be left out.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class Bsr : public detail::MatrixBase<Scalar, Space, Index, Offset> {
 public:
  using offset_type = Offset;

  Bsr() = default;

  /// Wraps the arrays without copying or reading them. `rows` and `cols` count elements, not blocks. A matrix with no
  /// blocks may leave all three arrays empty. Throws ShapeError if the extents disagree, ArgumentError for a block size
  /// outside 1 to 1024, and OverflowError if the counts do not fit `Index` and `Offset`.
  Bsr(std::int64_t rows, std::int64_t cols, int block_size, const InputVector<Offset, Space>& offsets,
      const InputVector<Index, Space>& columns, const OutputVector<Scalar, Space>& values,
      const OutputVector<std::uint8_t, Space>& entry_bits = {})
      : Bsr::MatrixBase("Bsr", rows, cols),
        block_size_(detail::checked_group_size("Bsr", "block_size", block_size)),
        offsets_(offsets.view()),
        columns_(columns.view()),
        values_(values.view()),
        entry_bits_(entry_bits.view()) {
    const auto count = static_cast<std::int64_t>(columns_.size());
    detail::require_extent("Bsr", "values", values_.size(), count * block_size * block_size, "a block for each column");
    detail::require_entry_bits("Bsr", entry_bits_.size(), values_.size());
    detail::require_offsets_hold("Bsr", count, sizeof(Offset));
    if (count == 0 && offsets_.size() == 0) {
      offsets_ =
          detail::allocate_zeros<Offset, Space>(ExecutionSpaceOf<Space>(), "lacuna::bsr::offsets", block_rows() + 1);
    }
    detail::require_extent("Bsr", "offsets", offsets_.size(), block_rows() + 1, "one more than the block rows");
  }

  KOKKOS_FUNCTION int block_size() const { return block_size_; }
  KOKKOS_FUNCTION Index block_rows() const { return static_cast<Index>(detail::divide_up(this->rows(), block_size_)); }
  KOKKOS_FUNCTION Index block_cols() const { return static_cast<Index>(detail::divide_up(this->cols(), block_size_)); }
  KOKKOS_FUNCTION Offset blocks() const { return static_cast<Offset>(columns_.extent(0)); }

  KOKKOS_FUNCTION const Vector<const Offset, Space>& offsets() const { return offsets_; }
  KOKKOS_FUNCTION const Vector<const Index, Space>& columns() const { return columns_; }
  KOKKOS_FUNCTION const Vector<Scalar, Space>& values() const { return values_; }
  KOKKOS_FUNCTION const Vector<std::uint8_t, Space>& entry_bits() const { return entry_bits_; }

  /// The size of the arrays.
  std::int64_t bytes() const { return detail::bytes_of(offsets_, columns_, values_, entry_bits_); }

 private:
  int block_size_ = 1;
  Vector<const Offset, Space> offsets_;
  Vector<const Index, Space> columns_;
  Vector<Scalar, Space> values_;
  Vector<std::uint8_t, Space> entry_bits_;
};

}  // namespace lacuna
