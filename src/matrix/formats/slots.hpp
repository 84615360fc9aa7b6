// The padded formats as kernels see them. In each, a row is a list of slots, and a slot has a position in the values
// and a column, which is -1 if the slot holds nothing. One product kernel and one conversion kernel serve them all.
//
// A `Slots` type has `rows`, `places` and `at(place)`. The places below `rows` hold each row once, and the rest are
// padding. Those with strided rows also have `row_at(place)` and `side_by_side(n)`: whether each n places have adjacent
// slots.
//
// The one-shot product takes arrays that nothing has checked, so a row's slots lie within the arrays whatever the
// offsets hold. A row with bad offsets has a count of -1. A column other than -1 may be out of range, and so may a row.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/scalar.hpp"
#include "matrix/formats/pattern.hpp"
#include "matrix/formats/sliced_dia.hpp"

#include <lacuna/formats.hpp>

#include <cstdint>

namespace lacuna::detail {

/// Whether 0 <= index < count, in one comparison.
template <class Integer, class Count>
KOKKOS_FORCEINLINE_FUNCTION bool in_range(Integer index, Count count) {
  using Unsigned = std::make_unsigned_t<Integer>;
  return static_cast<Unsigned>(index) < static_cast<Unsigned>(count);
}

/// The entries of a row, or a length of -1 if its offsets do not lie in order within the arrays.
struct CheckedRow {
  std::int64_t begin;
  std::int64_t length;

  KOKKOS_FORCEINLINE_FUNCTION static CheckedRow between(std::int64_t begin, std::int64_t end, std::int64_t total) {
    const bool valid = 0 <= begin && begin <= end && end <= total;
    return {valid ? begin : 0, valid ? end - begin : -1};
  }

  template <class Index, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION static CheckedRow of(const Pattern<Index, Offset>& pattern, std::int64_t row) {
    return between(pattern.offsets[row], pattern.offsets[row + 1], pattern.nnz);
  }
};

/// Formats that store no column for an entry are filled with a negative zero for padding, and a positive one for a
/// stored zero.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_padding_mark(const Scalar& value) {
  return is_zero(value) && bits_of(Kokkos::real(value)) != 0;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar padding_mark() {
  return Scalar(-RealOf<Scalar>(0));
}

/// Slots that lie at equal distances.
template <class Index>
struct StridedRow {
  std::int64_t row;
  Index count;
  std::int64_t first;
  std::int64_t stride;
  std::int64_t ahead;  ///< The position of values that a CPU will want soon.
  bool in_slice;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position(Index slot) const { return first + slot * stride; }

  /// What a group of rows from this one on should prefetch at a slot. Together the groups of a slice ask for a later
  /// slice in the order of its addresses, so that the hardware's prefetcher follows.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t to_prefetch(Index slot, int group) const {
    return ahead + slot * (in_slice ? group : stride);
  }
};

template <class Index>
struct ListedRow : StridedRow<Index> {
  static constexpr bool marks_padding = false;
  const Index* columns;
  Index cols;

  KOKKOS_FORCEINLINE_FUNCTION Index column(Index slot) const { return column_if(true, slot, this->position(slot)); }
  KOKKOS_FORCEINLINE_FUNCTION Index column_if(bool wanted, std::int64_t /*slot*/, std::int64_t position) const {
    return load_once_if(wanted, columns, position, -1);
  }
};

template <class Index>
struct DiagonalRow : StridedRow<Index> {
  static constexpr bool marks_padding = true;
  using Unsigned = std::make_unsigned_t<Index>;
  const Index* offsets;
  Unsigned anchor;
  Unsigned cols;
  const std::uint8_t* entry_bits = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION Index column(Index slot) const { return column_if(true, slot, 0); }
  KOKKOS_FORCEINLINE_FUNCTION Index column_if(bool wanted, std::int64_t slot, std::int64_t /*position*/) const {
    const Unsigned wrapped = anchor + static_cast<Unsigned>(load_if(wanted, offsets, slot));
    return wanted && wrapped < cols ? static_cast<Index>(wrapped) : -1;
  }
};

template <class Index>
struct BlockedRow {
  static constexpr bool marks_padding = true;
  std::int64_t row;
  Index count;
  std::int64_t first;
  const Index* block_columns;
  int size;
  Index cols;
  const std::uint8_t* entry_bits;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position(Index slot) const {
    return first + std::int64_t{slot / size} * size * size + slot % size;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index column(Index slot) const {
    const std::int64_t start = std::int64_t{block_columns[slot / size]} * size;
    if (!in_range(start, cols)) return cols;
    return start + slot % size < cols ? static_cast<Index>(start + slot % size) : -1;
  }
};

/// In values. Along one of many arrays that are read side by side, and along a single array.
inline constexpr std::int64_t short_lead = 64;
inline constexpr std::int64_t long_lead = 512;

/// For the formats that keep the rows in their order.
struct RowsInOrder {
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t row_at(std::int64_t place) { return place; }
  KOKKOS_FORCEINLINE_FUNCTION static bool side_by_side(int count) { return dia_slice_height % count == 0; }
};

template <class Index>
struct EllSlots : RowsInOrder {
  Index rows;
  std::int64_t places;
  Index cols;
  Index width;
  const Index* columns;

  KOKKOS_FORCEINLINE_FUNCTION ListedRow<Index> at(std::int64_t place) const {
    return {{place, width, place, places, place + short_lead, false}, columns, cols};
  }
};

template <class Index>
struct DiaSlots : RowsInOrder {
  Index rows;
  std::int64_t places;
  Index cols;
  Index diagonals;
  const Index* offsets;
  const std::uint8_t* entry_bits;
  static constexpr int period = 1;

  KOKKOS_FORCEINLINE_FUNCTION DiagonalRow<Index> at(std::int64_t place) const {
    using Unsigned = typename DiagonalRow<Index>::Unsigned;
    return {{place, diagonals, place, places, place + short_lead, false},
            offsets,
            static_cast<Unsigned>(place),
            static_cast<Unsigned>(cols),
            entry_bits};
  }
};

/// The slots of the row at `lane` in a slice whose slots are numbered from `begin` to `end`.
template <class Index>
KOKKOS_FORCEINLINE_FUNCTION StridedRow<Index> row_in_slice(std::int64_t row, std::int64_t begin, std::int64_t end,
                                                           int height, std::uint32_t lane) {
  return {row,
          static_cast<Index>(end - begin),
          begin * height + lane,
          height,
          end * height + lane * (end - begin) + long_lead,
          true};
}

template <class Index>
struct SellSlots {
  Index rows;
  std::int64_t places;
  Index cols;
  int height;
  std::int64_t last_offset;
  const std::int64_t* slice_offsets;
  const Index* row_order;
  const Index* columns;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t row_at(std::int64_t place) const {
    return row_order != nullptr && place < rows ? row_order[place] : place;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool side_by_side(int count) const { return height % count == 0; }

  KOKKOS_FORCEINLINE_FUNCTION ListedRow<Index> at(std::int64_t place) const {
    // 32-bit division is several times faster.
    const auto slice = static_cast<std::uint32_t>(place) / height;
    const auto lane = static_cast<std::uint32_t>(place) % height;
    const auto [begin, length] = CheckedRow::between(slice_offsets[slice], slice_offsets[slice + 1], last_offset);
    return {row_in_slice<Index>(row_at(place), begin, begin + length, height, lane), columns, cols};
  }
};

template <class Index>
struct SlicedDiaSlots : RowsInOrder {
  Index rows;
  std::int64_t places;
  Index cols;
  int period;
  const std::int64_t* slice_offsets;
  const Index* offsets;

  KOKKOS_FORCEINLINE_FUNCTION DiagonalRow<Index> at(std::int64_t place) const {
    using Unsigned = typename DiagonalRow<Index>::Unsigned;
    const auto row = static_cast<Unsigned>(place);
    const std::int64_t begin = slice_offsets[row / dia_slice_height];
    const std::int64_t end = slice_offsets[row / dia_slice_height + 1];
    return {row_in_slice<Index>(place, begin, end, dia_slice_height, row % dia_slice_height), offsets + begin,
            period == 1 ? row : row - row % period, static_cast<Unsigned>(cols)};
  }
};

template <class Index, class Offset>
struct BsrSlots {
  Index rows;
  std::int64_t places;
  Index cols;
  int size;
  Pattern<Index, Offset> blocks;
  const std::uint8_t* entry_bits;

  KOKKOS_FORCEINLINE_FUNCTION BlockedRow<Index> at(std::int64_t place) const {
    const auto block_row = static_cast<std::uint32_t>(place) / size;
    const auto inner_row = static_cast<std::uint32_t>(place) % size;
    const auto [begin, length] = CheckedRow::of(blocks, block_row);
    return {place,
            static_cast<Index>(length < 0 ? -1 : length * size),
            (begin * size + inner_row) * size,
            blocks.columns + begin,
            size,
            cols,
            entry_bits};
  }
};

template <class Scalar, class Space, class Index>
EllSlots<Index> slots_of(const Ell<Scalar, Space, Index>& A) {
  return {{}, A.rows(), A.pitch(), A.cols(), A.width(), A.columns().data()};
}

template <class Scalar, class Space, class Index>
DiaSlots<Index> slots_of(const Dia<Scalar, Space, Index>& A) {
  return {{}, A.rows(), A.pitch(), A.cols(), A.diagonals(), A.offsets().data(), A.entry_bits().data()};
}

template <class Scalar, class Space, class Index>
SellSlots<Index> slots_of(const Sell<Scalar, Space, Index>& A) {
  return {A.rows(),
          std::int64_t{A.slices()} * A.slice_height(),
          A.cols(),
          A.slice_height(),
          static_cast<std::int64_t>(A.values().size()) / A.slice_height(),
          A.slice_offsets().data(),
          A.row_order().data(),
          A.columns().data()};
}

template <class Scalar, class Space, class Index>
SlicedDiaSlots<Index> slots_of(const SlicedDia<Scalar, Space, Index>& A) {
  return {{},
          A.rows(),
          divide_up(A.rows(), dia_slice_height) * dia_slice_height,
          A.cols(),
          A.period(),
          A.slice_offsets().data(),
          A.offsets().data()};
}

template <class Scalar, class Space, class Index, class Offset>
BsrSlots<Index, Offset> slots_of(const Bsr<Scalar, Space, Index, Offset>& A) {
  return {A.rows(),
          std::int64_t{A.block_rows()} * A.block_size(),
          A.cols(),
          A.block_size(),
          {A.block_rows(), A.block_cols(), A.blocks(), A.offsets().data(), A.columns().data()},
          A.entry_bits().data()};
}

/// Calls `visit(column, value)` for each of a row's slots that is not padding.
template <class Row, class Value, class Visit>
KOKKOS_FUNCTION void visit_entries(const Row& row, const Value* values, const Visit& visit) {
  LACUNA_NO_UNROLL
  for (decltype(row.count) slot = 0; slot < row.count; ++slot) {
    const auto column = row.column(slot);
    if (column == -1) continue;
    const std::int64_t position = row.position(slot);
    const Value value = values[position];
    if constexpr (Row::marks_padding) {
      const bool padding = row.entry_bits == nullptr
                               ? is_padding_mark(value)
                               : is_zero(value) && (row.entry_bits[position / 8] >> position % 8 & 1) == 0;
      if (padding) continue;
    }
    visit(column, value);
  }
}

}  // namespace lacuna::detail
