// The padded formats as kernels see them. In each, a row is a list of slots, and a slot has a position in the values
// and a column, which is -1 if the slot holds nothing. One product kernel and one conversion kernel serve them all.
//
// A `Slots` type has `rows`, `places` and `at(place)`. The places below `rows` hold each row once, and the rest are
// padding. Those with strided rows also have `row_at(place)` and `side_by_side(n)`: whether each n places have adjacent
// slots.
#pragma once

#include "formats/pattern.hpp"
#include "formats/sliced_dia.hpp"
#include "platform/cache_hints.hpp"

#include <lacuna/formats.hpp>

#include <cstdint>

namespace lacuna::detail {

/// Formats that store no column for an entry tell padding from stored zeros by the sign of the zero.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_padding_mark(const Scalar& value) {
  return value == Scalar(0) && Kokkos::signbit(Kokkos::real(value));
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

  KOKKOS_FORCEINLINE_FUNCTION Index column(Index slot) const { return column_if(true, slot, 0); }
  KOKKOS_FORCEINLINE_FUNCTION Index column_if(bool wanted, std::int64_t slot, std::int64_t /*position*/) const {
    const Unsigned wrapped = anchor + static_cast<Unsigned>(load_shared_if(wanted, offsets, slot));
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

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position(Index slot) const {
    return first + std::int64_t{slot / size} * size * size + slot % size;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index column(Index slot) const {
    const std::int64_t column = std::int64_t{block_columns[slot / size]} * size + slot % size;
    return column < cols ? static_cast<Index>(column) : -1;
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
  Index width;
  const Index* columns;

  KOKKOS_FORCEINLINE_FUNCTION ListedRow<Index> at(std::int64_t place) const {
    return {{place, width, place, places, place + short_lead, false}, columns};
  }
};

template <class Index>
struct DiaSlots : RowsInOrder {
  Index rows;
  std::int64_t places;
  Index cols;
  Index diagonals;
  const Index* offsets;
  static constexpr int period = 1;

  KOKKOS_FORCEINLINE_FUNCTION DiagonalRow<Index> at(std::int64_t place) const {
    using Unsigned = typename DiagonalRow<Index>::Unsigned;
    return {{place, diagonals, place, places, place + short_lead, false},
            offsets,
            static_cast<Unsigned>(place),
            static_cast<Unsigned>(cols)};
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
  int height;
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
    return {row_in_slice<Index>(row_at(place), slice_offsets[slice], slice_offsets[slice + 1], height, lane), columns};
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
    const std::int64_t begin = load_shared(slice_offsets + row / dia_slice_height);
    const std::int64_t end = load_shared(slice_offsets + row / dia_slice_height + 1);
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

  KOKKOS_FORCEINLINE_FUNCTION BlockedRow<Index> at(std::int64_t place) const {
    const auto block_row = static_cast<std::uint32_t>(place) / size;
    const auto inner_row = static_cast<std::uint32_t>(place) % size;
    const std::int64_t begin = blocks.offsets[block_row];
    return {place,
            static_cast<Index>(blocks.length(block_row) * size),
            (begin * size + inner_row) * size,
            blocks.columns + begin,
            size,
            cols};
  }
};

template <class Scalar, class Space, class Index>
EllSlots<Index> slots_of(const Ell<Scalar, Space, Index>& A) {
  return {{}, A.rows(), A.pitch(), A.width(), A.columns().data()};
}

template <class Scalar, class Space, class Index>
DiaSlots<Index> slots_of(const Dia<Scalar, Space, Index>& A) {
  return {{}, A.rows(), A.pitch(), A.cols(), A.diagonals(), A.offsets().data()};
}

template <class Scalar, class Space, class Index>
SellSlots<Index> slots_of(const Sell<Scalar, Space, Index>& A) {
  return {A.rows(),
          std::int64_t{A.slices()} * A.slice_height(),
          A.slice_height(),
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
          {A.block_rows(), A.block_cols(), A.blocks(), A.offsets().data(), A.columns().data()}};
}

/// Calls `visit(column, value)` for each of a row's slots that is not padding.
template <class Row, class Value, class Visit>
KOKKOS_FUNCTION void visit_entries(const Row& row, const Value* values, const Visit& visit) {
  LACUNA_NO_UNROLL
  for (decltype(row.count) slot = 0; slot < row.count; ++slot) {
    const auto column = row.column(slot);
    if (column < 0) continue;
    const Value value = values[row.position(slot)];
    if (!Row::marks_padding || !is_padding_mark(value)) visit(column, value);
  }
}

}  // namespace lacuna::detail
