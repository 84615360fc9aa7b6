// The `tiled` variant. Neighbouring lanes read neighbouring entries whatever the row lengths, and each lane has several
// loads in flight, so the matrix streams at the speed of a copy.
#pragma once

#include "core/parallel.hpp"
#include "platform/cache_hints.hpp"
#include "spmv/partition.hpp"

#include <cstdint>
#include <string>

namespace lacuna::detail {

/// A range of entries, seen from the aligned entry at or before its first.
template <class Operands>
struct AlignedEntries {
  using Scalar = typename Operands::Scalar;
  using Index = typename Operands::Index;
  using Offset = typename Operands::Offset;

  int begin;
  int end;
  Offset base;
  const Index* columns;
  const Scalar* values;
  const Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION AlignedEntries(const Operands& operands, Offset first_entry, int entries)
      : begin(static_cast<int>(first_entry & (TiledSizes::alignment - 1))),
        end(begin + entries),
        base(first_entry - begin),
        columns(operands.pattern.columns + base),
        values(operands.values + base),
        x(operands.x) {}

  /// The products of the entries `first`, `first + Stride` and so on; zero for those outside the range.
  /// All loads of the matrix are issued before any of x, so that their latencies overlap.
  template <int Stride, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(int first, Scalar (&products)[Count]) const {
    Index wanted[Count];
    LACUNA_UNROLL
    for (int step = 0; step < Count; ++step) {
      const int k = first + step * Stride;
      const bool inside = k >= begin && k < end;
      wanted[step] = inside ? load_once(columns + k) : -1;
      products[step] = inside ? load_once(values + k) : Scalar(0);
    }
    // A multiplication under the same condition as its load would make each load wait for the one before.
    Scalar factors[Count];
    LACUNA_UNROLL
    for (int step = 0; step < Count; ++step)
      factors[step] = wanted[step] >= 0 ? load_shared(x + wanted[step]) : Scalar(0);
    LACUNA_UNROLL
    for (int step = 0; step < Count; ++step) products[step] *= factors[step];
  }
};

/// A team stages the products of one tile in scratch, and then each lane sums a row from there.
template <class Operands>
struct TileProduct {
  using Scalar = typename Operands::Scalar;
  using Index = typename Operands::Index;
  using Offset = typename Operands::Offset;
  static constexpr int lanes = TiledSizes::lanes;
  static constexpr int chunk = TiledSizes::chunk;
  static constexpr int entries_per_lane = TiledSizes::entries_per_lane(sizeof(Scalar));
  static constexpr int rows_per_lane = entries_per_lane / 2;
  static constexpr int capacity = lanes * entries_per_lane;

  struct Scratch {
    Scalar products[capacity];
    Scalar chunk_sums[capacity / chunk];
    std::uint16_t row_starts[lanes * rows_per_lane + 1];
  };

  Operands operands;
  const Tile<Index, Offset>* tiles;

  KOKKOS_FORCEINLINE_FUNCTION static Scalar add_range(Scalar sum, const Scalar* terms, int begin, int end) {
    for (int k = begin; k < end; ++k) sum += terms[k];
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(const Tile<Index, Offset>& tile, int lane, Scratch& scratch) const {
    const AlignedEntries<Operands> entries(operands, tile.first_entry, tile.entries);
    const int rows = tile.rows;
    const Offset* const offsets = operands.pattern.offsets + tile.first_row;
    // The low bits of an offset are enough to place it in the tile.
    std::uint32_t starts[rows_per_lane];
    LACUNA_UNROLL
    for (int step = 0; step < rows_per_lane; ++step) {
      const int row = lane + step * lanes;
      starts[step] = row < rows ? static_cast<std::uint32_t>(load_once(offsets + row)) : 0;
    }
    Scalar products[entries_per_lane];
    entries.template multiply<lanes>(lane, products);

    LACUNA_UNROLL
    for (int step = 0; step < rows_per_lane; ++step) {
      const int row = lane + step * lanes;
      if (row < rows) scratch.row_starts[row] = starts[step] - static_cast<std::uint32_t>(entries.base);
    }
    if (lane == 0) scratch.row_starts[rows] = entries.end;
    LACUNA_UNROLL
    for (int step = 0; step < entries_per_lane; ++step) scratch.products[lane + step * lanes] = products[step];
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Tile<Index, Offset> tile = tiles[team.league_rank()];
    const int rows = tile.rows;
    auto& scratch = *static_cast<Scratch*>(team.team_shmem().get_shmem_aligned(sizeof(Scratch), alignof(Scratch)));
    for_each_lane<lanes>(team, [&](int lane) { stage(tile, lane, scratch); });
    team.team_barrier();

    if (tile.has_wide_row == 0) {
      for_each_lane<lanes>(team, [&](int lane) {
        for (int row = lane; row < rows; row += lanes) {
          operands.finish(tile.first_row + row,
                          add_range(Scalar(0), scratch.products, scratch.row_starts[row], scratch.row_starts[row + 1]));
        }
      });
      return;
    }

    // One lane summing a wide row would hold up the whole team, so the team first sums fixed chunks.
    for_each_lane<lanes>(team, [&](int lane) {
      if (lane >= capacity / chunk) return;
      Scalar sum(0);
      // Each lane takes its chunk in another order, so that lanes read different banks of the scratch.
      LACUNA_UNROLL
      for (int k = 0; k < chunk; ++k) sum += scratch.products[lane * chunk + (k ^ (lane % chunk))];
      scratch.chunk_sums[lane] = sum;
    });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      for (int row = lane; row < rows; row += lanes) {
        const int begin = scratch.row_starts[row];
        const int end = scratch.row_starts[row + 1];
        const int head_end = Kokkos::min(end, (begin + chunk - 1) / chunk * chunk);
        const int tail_begin = Kokkos::max(head_end, end / chunk * chunk);
        Scalar sum = add_range(Scalar(0), scratch.products, begin, head_end);
        sum = add_range(sum, scratch.chunk_sums, head_end / chunk, tail_begin / chunk);
        operands.finish(tile.first_row + row, add_range(sum, scratch.products, tail_begin, end));
      }
    });
  }
};

/// A vector of lanes sums one piece of a split row. This is a launch of its own because it needs no scratch, which
/// leaves the whole L1 cache to x.
template <class Operands>
struct PieceProduct {
  using Scalar = typename Operands::Scalar;
  static constexpr int loads_in_flight = 4;

  Operands operands;
  const Piece<typename Operands::Offset>* pieces;
  std::int64_t count;
  Scalar* piece_sums;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = std::int64_t{team.league_rank()} * TiledSizes::pieces_per_team;
    const auto here = static_cast<int>(Kokkos::min<std::int64_t>(+TiledSizes::pieces_per_team, count - first));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, here), [&](int i) {
      const auto piece = pieces[first + i];
      const AlignedEntries<Operands> entries(operands, piece.first_entry, piece.entries);
      Scalar total(0);
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, +vector_lanes),
          [&](int lane, Scalar& sum) {
            for (int k = lane; k < entries.end; k += vector_lanes * loads_in_flight) {
              Scalar products[loads_in_flight];
              entries.template multiply<vector_lanes>(k, products);
              LACUNA_UNROLL
              for (const Scalar& product : products) sum += product;
            }
          },
          total);
      Kokkos::single(Kokkos::PerThread(team), [&] { piece_sums[piece.slot] = total; });
    });
  }
};

/// Finishes the rows in tiles and sums the pieces of the others.
template <class Exec, class Operands, class Partition>
void launch_tiled(const Exec& exec, const Operands& operands, const Partition& partition,
                  typename Operands::Scalar* piece_sums) {
  if (const auto tiles = static_cast<std::int64_t>(partition.tiles.size()); tiles > 0) {
    using Kernel = TileProduct<Operands>;
    using Scratch = typename Kernel::Scratch;
    using Bounds = Kokkos::LaunchBounds<TiledSizes::lanes, TiledSizes::resident_teams>;
    static const std::string label = "lacuna::spmv::tiled";
    auto policy = teams<Exec, Bounds>(exec, tiles, TiledSizes::lanes / vector_lanes, vector_lanes);
    policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(Scratch) + alignof(Scratch)));
    Kokkos::parallel_for(label, policy, Kernel{operands, partition.tiles.data()});
  }
  if (const auto pieces = static_cast<std::int64_t>(partition.pieces.size()); pieces > 0) {
    constexpr int threads = TiledSizes::pieces_per_team;
    using Bounds = Kokkos::LaunchBounds<threads * vector_lanes, sizeof(*piece_sums) <= sizeof(double) ? 4 : 2>;
    static const std::string label = "lacuna::spmv::tiled_pieces";
    Kokkos::parallel_for(label, teams<Exec, Bounds>(exec, divide_up(pieces, threads), threads, vector_lanes),
                         PieceProduct<Operands>{operands, partition.pieces.data(), pieces, piece_sums});
  }
}

}  // namespace lacuna::detail
