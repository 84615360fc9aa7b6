#include "kernels/spmv/partition.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"

namespace lacuna::detail {

// Filling each tile to the brim is sequential, so the matrix is first cut into stretches of equal work (entries plus
// rows), and one thread fills the tiles of a stretch. Only the last tile of each is left part empty.
template <class Index, class Offset>
struct Stretches {
  Pattern<Index, Offset> pattern;
  TileShape shape;

  KOKKOS_FUNCTION std::int64_t work() const { return std::int64_t{shape.stretch} * shape.entries; }
  KOKKOS_FUNCTION std::int64_t count() const { return divide_up(std::int64_t{pattern.nnz} + pattern.rows, work()); }
  KOKKOS_FUNCTION std::int64_t aligned(std::int64_t entry) const { return entry & -std::int64_t{shape.alignment}; }

  KOKKOS_FUNCTION Index first_row(std::int64_t stretch) const {
    return partition_point<Index>(
        0, pattern.rows, [&](Index row) { return std::int64_t{pattern.offsets[row]} + row < stretch * work(); });
  }

  /// Calls `on_tile(first_row, end_row)` and `on_split_row(row, pieces)` in row order.
  template <class OnTile, class OnSplitRow>
  KOKKOS_FUNCTION void walk(std::int64_t stretch, const OnTile& on_tile, const OnSplitRow& on_split_row) const {
    const Index end = first_row(stretch + 1);
    for (Index row = first_row(stretch); row < end;) {
      const std::int64_t base = aligned(pattern.offsets[row]);
      if (pattern.length(row) > shape.long_row) {
        on_split_row(row, static_cast<std::int32_t>(divide_up(pattern.offsets[row + 1] - base, shape.piece)));
        ++row;
        continue;
      }
      const Index next = partition_point<Index>(row + 1, row + Kokkos::min<Index>(shape.rows, end - row), [&](Index i) {
        return pattern.offsets[i + 1] <= base + shape.entries;
      });
      on_tile(row, next);
      row = next;
    }
  }

  KOKKOS_FUNCTION Piece<Offset> piece(const SplitRow<Index>* split_rows, std::int32_t count, std::int32_t slot) const {
    const auto place =
        partition_point<std::int32_t>(0, count, [&](int i) { return split_rows[i].first_slot <= slot; }) - 1;
    const SplitRow<Index> split = split_rows[place];
    const std::int64_t row_begin = pattern.offsets[split.row];
    const std::int64_t base = aligned(row_begin) + std::int64_t{slot - split.first_slot} * shape.piece;
    const auto begin = Kokkos::max(base, row_begin);
    const auto end = Kokkos::min<std::int64_t>(base + shape.piece, pattern.offsets[split.row + 1]);
    return {static_cast<Offset>(begin), static_cast<std::int32_t>(end - begin), slot, place};
  }
};

/// A counting sort of the pieces into bins of columns.
template <class Space, class Index, class Offset>
Vector<Piece<Offset>, Space> list_pieces(const ExecutionSpaceOf<Space>& exec, const Stretches<Index, Offset>& stretches,
                                         const Vector<SplitRow<Index>, Space>& split_rows, std::int64_t count) {
  if (count == 0) return {};
  const auto pieces = allocate<Piece<Offset>>(exec, "lacuna::spmv::pieces", count);
  const std::int64_t bins = divide_up(count, 2);
  const auto cursors = allocate_zeros<std::int32_t, Space>(exec, "lacuna::spmv::piece_bins", bins + 1);
  for (const bool place : {false, true}) {
    for_each_index(
        "lacuna::spmv::sort_pieces", exec, count, KOKKOS_LAMBDA(std::int64_t slot) {
          const auto piece = stretches.piece(split_rows.data(), static_cast<std::int32_t>(split_rows.extent(0)),
                                             static_cast<std::int32_t>(slot));
          const std::int64_t bin = stretches.pattern.columns[piece.first_entry] * bins / stretches.pattern.cols;
          const std::int32_t position = Kokkos::atomic_fetch_add(&cursors(bin), 1);
          if (place) pieces(position) = piece;
        });
    if (!place) counts_to_offsets(exec, cursors.data(), bins);
  }
  exec.fence("lacuna::spmv::partition");
  return pieces;
}

template <class Space, class Index, class Offset>
TilePartition<Space, Index, Offset> partition_rows(const ExecutionSpaceOf<Space>& exec,
                                                   const Pattern<Index, Offset>& pattern, const TileShape& shape) {
  const Stretches<Index, Offset> stretches{pattern, shape};
  const std::int64_t count = stretches.count();
  const auto counts = allocate<std::int32_t>(exec, "lacuna::spmv::stretches", 3 * (count + 1));
  std::int32_t* const tiles_before = counts.data();
  std::int32_t* const splits_before = tiles_before + count + 1;
  std::int32_t* const pieces_before = splits_before + count + 1;
  for_each_index(
      "lacuna::spmv::count_tiles", exec, count, KOKKOS_LAMBDA(std::int64_t stretch) {
        std::int32_t tile_count = 0;
        std::int32_t split_count = 0;
        std::int32_t piece_count = 0;
        stretches.walk(
            stretch, [&](Index, Index) { ++tile_count; },
            [&](Index, std::int32_t pieces) {
              ++split_count;
              piece_count += pieces;
            });
        tiles_before[stretch] = tile_count;
        splits_before[stretch] = split_count;
        pieces_before[stretch] = piece_count;
      });

  const std::int64_t tile_total = counts_to_offsets(exec, tiles_before, count);
  const std::int64_t split_total = counts_to_offsets(exec, splits_before, count);
  const std::int64_t piece_total = split_total == 0 ? 0 : counts_to_offsets(exec, pieces_before, count);
  const auto tiles = allocate<Tile<Index, Offset>>(exec, "lacuna::spmv::tiles", tile_total);
  const auto split_rows = allocate<SplitRow<Index>>(exec, "lacuna::spmv::split_rows", split_total);
  for_each_index(
      "lacuna::spmv::list_tiles", exec, count, KOKKOS_LAMBDA(std::int64_t stretch) {
        std::int32_t tile = tiles_before[stretch];
        std::int32_t split = splits_before[stretch];
        std::int32_t slot = pieces_before[stretch];
        stretches.walk(
            stretch,
            [&](Index first, Index end) {
              tiles(tile++) = {pattern.offsets[first], first,
                               static_cast<std::uint16_t>(pattern.offsets[end] - pattern.offsets[first]),
                               static_cast<std::uint16_t>(end - first), 0};
            },
            [&](Index row, std::int32_t pieces) {
              split_rows(split++) = {row, slot, pieces};
              slot += pieces;
            });
      });
  for_each_index(
      "lacuna::spmv::mark_wide_tiles", exec, tile_total, KOKKOS_LAMBDA(std::int64_t t) {
        const Offset* const offsets = pattern.offsets + tiles(t).first_row;
        const int rows = tiles(t).rows;
        const int longest = TiledSizes::serial_row << tiles(t).row_shift();
        // Eight rows that are short together are short apart, which spares most of the loads.
        for (int group = 0; group < rows; group += 8) {
          const int end = Kokkos::min(group + 8, rows);
          if (offsets[end] - offsets[group] <= longest) continue;
          for (int row = group; row < end; ++row) {
            if (offsets[row + 1] - offsets[row] > longest) tiles(t).has_wide_row = 1;
          }
        }
      });
  const auto pieces = list_pieces<Space>(exec, stretches, split_rows, piece_total);
  exec.fence("lacuna::spmv::partition");
  return {tiles, split_rows, pieces};
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(partition_rows<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
