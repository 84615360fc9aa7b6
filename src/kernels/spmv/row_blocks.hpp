// The `row_blocks` variant: one thread walks each tile or piece. A CPU core cannot keep enough cache misses in flight
// by itself, least of all across the unpredictable ends of rows, so for large matrices the loop asks for them early.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/parallel.hpp"
#include "kernels/spmv/partition.hpp"
#include "kernels/spmv/product.hpp"

#include <cstdint>
#include <string>

namespace lacuna::detail {

template <class Operands>
struct RowBlockProduct {
  using Value = typename Operands::Value;
  using Scalar = typename Operands::Scalar;
  using Index = typename Operands::Index;
  using Offset = typename Operands::Offset;
  // In entries. On 16 Xeon cores, prefetching the matrix gains 15 to 30% on spmv/stencil*, and prefetching x halves the
  // time of spmv/chains.
  static constexpr int x_lead = 80;
  static constexpr int value_lead = 256;
  static constexpr int column_lead = 512;

  Operands operands;
  const Tile<Index, Offset>* tiles;
  std::int64_t tile_count;
  const Piece<Offset>* pieces;
  Scalar* piece_sums;
  std::int64_t prefetch_end;  ///< Work that ends by this entry prefetches, and stays inside the arrays in doing so.

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch_matrix(const Value* value, const Index* column) {
    prefetch(value + value_lead);
    prefetch(column + column_lead);
  }

  /// The order of the additions does not depend on `Prefetch`.
  template <bool Prefetch>
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_entries(std::int64_t k, std::int64_t end) const {
    const Index* const columns = operands.pattern.columns;
    const Value* const values = operands.values;
    const Scalar* const x = operands.x;
    const auto product = [&](std::int64_t entry) {
      if (Prefetch) prefetch(x + columns[entry + x_lead]);
      return Scalar(values[entry]) * x[columns[entry]];
    };
    // Two sums, so that the latency of an addition does not set the pace.
    Scalar first(0);
    Scalar second(0);
    for (; k + 4 <= end; k += 4) {
      if (Prefetch) prefetch_matrix(values + k, columns + k);
      first += product(k) + product(k + 1);
      second += product(k + 2) + product(k + 3);
    }
    if (Prefetch) prefetch_matrix(values + k, columns + k);
    for (; k < end; ++k) first += product(k);
    return first + second;
  }

  template <bool Prefetch>
  KOKKOS_FORCEINLINE_FUNCTION Dots<Scalar> finish_rows(const Tile<Index, Offset>& tile) const {
    Dots<Scalar> dots;
    const Offset* const offsets = operands.pattern.offsets;
    const auto finish = operands.finish;
    const std::int64_t end = std::int64_t{tile.first_row} + tile.rows;
    for (std::int64_t row = tile.first_row; row < end; ++row) {
      finish(row, sum_entries<Prefetch>(offsets[row], offsets[row + 1]), dots);
    }
    return dots;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    if (item >= tile_count) {
      const Piece<Offset> piece = pieces[item - tile_count];
      const std::int64_t end = piece.first_entry + piece.entries;
      piece_sums[piece.slot] =
          end <= prefetch_end ? sum_entries<true>(piece.first_entry, end) : sum_entries<false>(piece.first_entry, end);
    } else if (const Tile<Index, Offset> tile = tiles[item];
               std::int64_t{tile.first_entry} + tile.entries <= prefetch_end) {
      operands.finish.store(item, finish_rows<true>(tile));
    } else {
      operands.finish.store(item, finish_rows<false>(tile));
    }
  }
};

/// Finishes the rows in tiles and sums the pieces of the others.
template <class Exec, class Operands, class TilePartition>
void launch_row_blocks(const Exec& exec, const Operands& operands, const TilePartition& partition,
                       typename Operands::Scalar* piece_sums, bool streams_from_memory) {
  using Kernel = RowBlockProduct<Operands>;
  static const std::string label = "lacuna::spmv::row_blocks";
  const auto tiles = static_cast<std::int64_t>(partition.tiles.size());
  const auto items = tiles + static_cast<std::int64_t>(partition.pieces.size());
  const std::int64_t prefetch_end = streams_from_memory ? std::int64_t{operands.pattern.nnz} - Kernel::column_lead : -1;
  const Kernel kernel{operands, partition.tiles.data(), tiles, partition.pieces.data(), piece_sums, prefetch_end};
  // Work stealing gains 10 to 25% on the suite. Without it, a small matrix stays in the caches of the same cores.
  if (streams_from_memory) {
    for_each_uneven(label, exec, items, 4, kernel);
  } else {
    for_each_index(label, exec, items, kernel);
  }
}

}  // namespace lacuna::detail
