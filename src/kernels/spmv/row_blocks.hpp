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
  // time of spmv/chains. On an EPYC, a lead for x of 80 takes half as long again there.
  static constexpr int x_lead = 256;
  static constexpr int value_lead = 512;
  static constexpr int column_lead = 1024;
  static constexpr int step = 4;

  /// How far beyond its own entries a piece of work may look. The order of the additions does not depend on it.
  enum class Reach { none, tail, leads };

  Operands operands;
  const Tile<Index, Offset>* tiles;
  std::int64_t tile_count;
  const Piece<Offset>* pieces;
  Scalar* piece_sums;
  bool prefetches;

  template <Reach reach>
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_entries(std::int64_t k, std::int64_t end) const {
    const Index* const columns = operands.pattern.columns;
    const Value* const values = operands.values;
    const Scalar* const x = operands.x;
    const auto product = [&](std::int64_t entry) {
      if (reach == Reach::leads) prefetch(x + columns[entry + x_lead]);
      return Scalar(values[entry]) * x[columns[entry]];
    };
    const auto prefetch_matrix = [&] {
      if (reach != Reach::leads) return;
      prefetch(values + k + value_lead);
      prefetch(columns + k + column_lead);
    };
    // Two sums, so that the latency of an addition does not set the pace.
    Scalar first(0);
    Scalar second(0);
    for (; k + step <= end; k += step) {
      prefetch_matrix();
      first += product(k) + product(k + 1);
      second += product(k + 2) + product(k + 3);
    }
    prefetch_matrix();
    if constexpr (reach == Reach::none) {
      for (; k < end; ++k) first += product(k);
      return first + second;
    } else {
      // A loop over the last entries would end in a mispredicted branch in most rows of a mesh or a graph. So the sum
      // runs on into the next rows, and the one that has stopped in time is picked.
      Scalar sums[step] = {first};
      LACUNA_UNROLL
      for (int i = 1; i < step; ++i) sums[i] = sums[i - 1] + product(k + i - 1);
      return sums[end - k] + second;
    }
  }

  template <Reach reach>
  KOKKOS_FORCEINLINE_FUNCTION void take(std::int64_t item) const {
    if (item >= tile_count) {
      const Piece<Offset> piece = pieces[item - tile_count];
      piece_sums[piece.slot] = sum_entries<reach>(piece.first_entry, piece.first_entry + piece.entries);
      return;
    }
    Dots<Scalar> dots;
    const Offset* const offsets = operands.pattern.offsets;
    const auto finish = operands.finish;
    const std::int64_t end = std::int64_t{tiles[item].first_row} + tiles[item].rows;
    for (std::int64_t row = tiles[item].first_row; row < end; ++row) {
      finish(row, sum_entries<reach>(offsets[row], offsets[row + 1]), dots);
    }
    finish.store(item, dots);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto end_of = [](const auto& work) { return std::int64_t{work.first_entry} + work.entries; };
    const std::int64_t beyond =
        operands.pattern.nnz - (item < tile_count ? end_of(tiles[item]) : end_of(pieces[item - tile_count]));
    if (prefetches && beyond >= column_lead) return take<Reach::leads>(item);
    beyond >= step ? take<Reach::tail>(item) : take<Reach::none>(item);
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
  const Kernel kernel{operands,   partition.tiles.data(), tiles, partition.pieces.data(),
                      piece_sums, streams_from_memory};
  // Work stealing gains 10 to 25% on the suite. Without it, a small matrix stays in the caches of the same cores.
  if (streams_from_memory) {
    for_each_uneven(label, exec, items, 4, kernel);
  } else {
    for_each_index(label, exec, items, kernel);
  }
}

}  // namespace lacuna::detail
