// What the kernels of a sparse product are given: the factors, the result, and the rows that are theirs.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/parallel.hpp"
#include "matrix/formats/pattern.hpp"

#include <cstdint>

namespace lacuna::detail {

/// The entries of B from `begin` up to `end`.
template <class Offset>
struct Stretch {
  Offset begin = 0;
  Offset end = 0;
};

/// The columns from `first` to `last`, both included.
template <class Index>
struct ColumnRange {
  Index first = INT32_MAX;
  Index last = -1;

  KOKKOS_FUNCTION void merge(const ColumnRange& other) {
    first = Kokkos::min(first, other.first);
    last = Kokkos::max(last, other.last);
  }
  KOKKOS_FUNCTION std::int64_t width() const { return last < first ? 0 : std::int64_t{last} - first + 1; }
  /// At most `columns` of them, from the first on.
  KOKKOS_FUNCTION ColumnRange head(std::int64_t columns) const {
    return {first, static_cast<Index>(Kokkos::min<std::int64_t>(last, first + columns - 1))};
  }
};

template <class Index, class Offset>
struct Factors {
  static constexpr int prefetched_entries = 4;

  Pattern<Index, Offset> A;
  Pattern<Index, Offset> B;

  /// The row of B that an entry of A multiplies.
  KOKKOS_FORCEINLINE_FUNCTION Stretch<Offset> row_for(std::int64_t entry) const {
    const Offset* const offsets = B.offsets + A.columns[entry];
    return {offsets[0], offsets[1]};
  }

  /// On a CPU, starts to fetch the rows of B for a few entries of A some way after this one. Where A's rows are short
  /// and scattered, each would otherwise wait for memory twice: for B's offsets, and then for its entries.
  template <class... Scalar>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_rows(std::int64_t entry, const Scalar*... b_values) const {
    constexpr int lead = 48;
    if (entry + 2 * lead + prefetched_entries > A.nnz) return;
    LACUNA_UNROLL
    for (int k = 0; k < prefetched_entries; ++k) {
      prefetch(B.offsets + A.columns[entry + 2 * lead + k]);
      const Offset begin = B.offsets[A.columns[entry + lead + k]];
      prefetch(B.columns + begin);
      (prefetch(b_values + begin), ...);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION ColumnRange<Index> range_of(const Stretch<Offset>& stretch) const {
    if (stretch.begin == stretch.end) return {};
    return {B.columns[stretch.begin], B.columns[stretch.end - 1]};
  }

  /// The part of a stretch within a range. The two bisections go in step, so that their loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION Stretch<Offset> clip(const Stretch<Offset>& stretch,
                                                   const ColumnRange<Index>& range) const {
    if (stretch.begin == stretch.end) return stretch;
    Offset low = stretch.begin;
    Offset high = stretch.begin;
    for (Offset left = stretch.end - stretch.begin; left > 1; left -= left / 2) {
      low += B.columns[low + left / 2 - 1] < range.first ? left / 2 : 0;
      high += B.columns[high + left / 2 - 1] <= range.last ? left / 2 : 0;
    }
    return {low + (B.columns[low] < range.first ? 1 : 0), high + (B.columns[high] <= range.last ? 1 : 0)};
  }

  /// The columns that an entry of A reaches after the column `done`.
  KOKKOS_FORCEINLINE_FUNCTION ColumnRange<Index> range_after(std::int64_t entry, Index done) const {
    const Stretch<Offset> row = row_for(entry);
    return range_of(done < 0 ? row : clip(row, {done + 1, B.cols}));
  }
};

/// The pattern of C in the making. While `columns` is null, a kernel leaves each row's length in `offsets`.
template <class Index, class Offset>
struct GrowingPattern {
  Offset* offsets;
  Index* columns;
};

template <class Scalar, class Index, class Offset>
struct ProductValues {
  Factors<Index, Offset> factors;
  Pattern<Index, Offset> C;
  const Scalar* a;
  const Scalar* b;
  Scalar* c;
};

/// The kernel that finds a row's columns, and later the one that computes its values.
enum class Bin : std::uint8_t {
  merge,
  dense,
  small_hash,
  large_hash,
  bitmap,
  stashed_hash,
  stashed_bitmap,
  short_row,
  long_row,
  shared_row,
  recorded,
  searched
};
inline constexpr int bin_count = 12;

KOKKOS_FORCEINLINE_FUNCTION bool is_stashed(Bin bin) { return bin == Bin::stashed_hash || bin == Bin::stashed_bitmap; }

struct alignas(2) RowTag {
  Bin bin;
  /// 0 unless the row's products fall as those of the row before do, but for a shift of all columns. Once the rows are
  /// counted, it is the distance back to the first row of that run, its leader.
  std::uint8_t follows;
};

/// How the rows of C are cut into equal pieces, which hold `capacity` entries if that is cheap. Each piece reads all of
/// A's row. Where that is long they are longer, so that the work stays within 32 times the longer of the two rows.
template <class Offset>
struct RowCuts {
  const Offset* a_offsets;
  const Offset* c_offsets;
  int capacity;

  KOKKOS_FORCEINLINE_FUNCTION int piece_length(std::int64_t row) const {
    const Offset shorter = Kokkos::min(a_offsets[row + 1] - a_offsets[row], c_offsets[row + 1] - c_offsets[row]);
    return Kokkos::max(capacity, static_cast<int>(shorter / 32));
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t pieces(std::int64_t row) const {
    return divide_up(c_offsets[row + 1] - c_offsets[row], piece_length(row));
  }
};

template <class Index>
struct RowPiece {
  Index row;
  Index piece;
};

/// The rows of one bin, as items: all rows, or those of a list.
template <class Index>
struct BinRows {
  RowTag* tags;
  Bin bin;
  bool leaders_only;
  std::int64_t items;
  const RowPiece<Index>* list = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool holds(std::int64_t row) const {
    const RowTag tag = tags[row];
    return tag.bin == bin && !(leaders_only && tag.follows != 0);
  }

  /// -1 if the item is not in the bin.
  KOKKOS_FORCEINLINE_FUNCTION Index row(std::int64_t item) const {
    const Index candidate = list != nullptr ? list[item].row : static_cast<Index>(item);
    return holds(candidate) ? candidate : -1;
  }
};

}  // namespace lacuna::detail
