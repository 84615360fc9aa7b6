// The `tiled` variant. Neighbouring lanes read neighbouring entries whatever the row lengths, and each lane has several
// loads in flight, so the matrix streams at the speed of a copy.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/spmv/pieces.hpp"
#include "kernels/spmv/short_columns.hpp"

#include <cstdint>
#include <string>

namespace lacuna::detail {

/// A team stages the products of one tile in scratch, and then a lane or a few sum each row from there.
template <class Operands>
struct Tiles {
  using Value = typename Operands::Value;
  using Scalar = typename Operands::Scalar;
  using Index = typename Operands::Index;
  using Offset = typename Operands::Offset;
  static constexpr int lanes = TiledSizes::lanes;
  static constexpr int chunk = TiledSizes::chunk;

  static constexpr int entries_per_lane = TiledSizes::entries_per_lane(is_complex<Value>);
  static constexpr int rows_per_lane = entries_per_lane / 2;
  static constexpr int capacity = lanes * entries_per_lane;
  static_assert(lanes >= pages_per_tile, "a lane loads one page");

  struct Scratch {
    Scalar products[capacity];
    union {
      Index pages[pages_per_tile];
      Scalar chunk_sums[capacity / chunk];
    };
    std::uint16_t row_starts[lanes * rows_per_lane + 1];
  };

  /// Outside the tile, a column is 0 and its product is never summed.
  struct Entries {
    Index columns[entries_per_lane];
    Value values[entries_per_lane];
  };

  const Tile<Index, Offset>* tiles;
  ColumnCodes<Index> short_columns;

  /// Everything that depends on the tile alone is asked for at once, so that the latencies overlap.
  template <class Start, class Column>
  KOKKOS_FORCEINLINE_FUNCTION static void load(const Tile<Index, Offset>& tile, const Start* starts,
                                               const Column* columns, const Value* values, int lane, Entries& entries,
                                               Scratch& scratch) {
    const auto begin = static_cast<int>(tile.first_entry & (TiledSizes::alignment - 1));
    const int end = begin + static_cast<int>(tile.entries);
    const Offset base = tile.first_entry - begin;
    const int rows = tile.rows;
    starts += tile.first_row + lane;
    columns += base + lane;
    values += base + lane;
    // The low bits of an offset are enough to place it in the tile.
    std::uint32_t loaded[rows_per_lane];
    LACUNA_UNROLL
    for (int step = 0; step < rows_per_lane; ++step) {
      loaded[step] = static_cast<std::uint32_t>(load_once_if(lane + step * lanes < rows, starts, step * lanes));
    }
    LACUNA_UNROLL
    for (int step = 0; step < entries_per_lane; ++step) {
      const bool inside = (step > 0 || lane >= begin) && lane + step * lanes < end;
      entries.columns[step] = load_once_if(inside, columns, step * lanes);
      entries.values[step] = load_once_if(inside, values, step * lanes);
    }
    const auto origin = static_cast<std::uint32_t>(std::is_same_v<Start, Offset> ? base : 0);
    LACUNA_UNROLL
    for (int step = 0; step < rows_per_lane; ++step) {
      if (lane + step * lanes < rows) scratch.row_starts[lane + step * lanes] = loaded[step] - origin;
    }
    if (lane == 0) scratch.row_starts[rows] = end;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void stage(const Entries& entries, const Scalar* x, int lane, Scratch& scratch) {
    Scalar factors[entries_per_lane];
    LACUNA_UNROLL
    for (int step = 0; step < entries_per_lane; ++step) factors[step] = x[entries.columns[step]];
    LACUNA_UNROLL
    for (int step = 0; step < entries_per_lane; ++step) {
      scratch.products[lane + step * lanes] = Scalar(entries.values[step]) * factors[step];
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, std::int64_t t, const Tile<Index, Offset>& tile,
                                         const Operands& operands, Scratch& scratch) const {
    const int pages = short_columns.page_counts == nullptr ? 0 : short_columns.page_counts[t];
    PerLane<Entries, lanes, Team> entries;
    if (pages == 0) {
      for_each_lane<lanes>(team, [&](int lane) {
        load(tile, operands.pattern.offsets, operands.pattern.columns, operands.values, lane, entries[lane], scratch);
        stage(entries[lane], operands.x, lane, scratch);
      });
      return;
    }
    if (pages == 1) {
      for_each_lane<lanes>(team, [&](int lane) {
        const Scalar* const x = operands.x + short_columns.pages[t * pages_per_tile];
        load(tile, short_columns.row_starts, short_columns.codes, operands.values, lane, entries[lane], scratch);
        stage(entries[lane], x, lane, scratch);
      });
      return;
    }
    for_each_lane<lanes>(team, [&](int lane) {
      const Index page = load_once_if(lane < pages, short_columns.pages, t * pages_per_tile + lane);
      load(tile, short_columns.row_starts, short_columns.codes, operands.values, lane, entries[lane], scratch);
      if (lane < pages) scratch.pages[lane] = page;
    });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      LACUNA_UNROLL
      for (Index& code : entries[lane].columns) code += scratch.pages[code >> page_bits];
      stage(entries[lane], operands.x, lane, scratch);
    });
  }

  /// Four terms at a time, so that a lane waits for the scratch a quarter as often.
  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_range(const Scalar* terms, int begin, int end, int step = 1) {
    const auto term = [&](int k) { return k < end ? terms[k] : Scalar(0); };
    Scalar sum(0);
    LACUNA_NO_UNROLL
    for (int k = begin; k < end; k += 4 * step) {
      sum += (terms[k] + term(k + step)) + (term(k + 2 * step) + term(k + 3 * step));
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_chunk(const Scratch& scratch, int lane) {
    Scalar sum(0);
    // Each lane takes its chunk in another order, so that lanes read different banks of the scratch.
    LACUNA_UNROLL
    for (int k = 0; k < chunk; ++k) sum += scratch.products[lane * chunk + (k ^ (lane % chunk))];
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_by_chunks(const Scratch& scratch, int begin, int end) {
    const int head_end = Kokkos::min(end, (begin + chunk - 1) / chunk * chunk);
    const int tail_begin = Kokkos::max(head_end, end / chunk * chunk);
    return sum_range(scratch.products, begin, head_end) +
           sum_range(scratch.chunk_sums, head_end / chunk, tail_begin / chunk) +
           sum_range(scratch.products, tail_begin, end);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish_tile(const Team& team, std::int64_t t, const Operands& operands) const {
    auto& scratch = scratch_of<Scratch>(team);
    const Tile<Index, Offset> tile = tiles[t];
    stage(team, t, tile, operands, scratch);
    team.team_barrier();

    // One lane summing a wide row would hold up the whole team, so the team first sums fixed chunks.
    if (tile.has_wide_row != 0) {
      for_each_lane<lanes>(team, [&](int lane) {
        if (lane < capacity / chunk) scratch.chunk_sums[lane] = sum_chunk(scratch, lane);
      });
      team.team_barrier();
    }
    Dots<Scalar> dots;
    GroupSum<Scalar> group;
    const int shift = tile.has_wide_row == 0 ? tile.row_shift() : 0;
    for_each_lane<lanes>(team, [&](int lane) {
      if (shift > 0) {
        const int row = Kokkos::min<int>(lane >> shift, tile.rows);
        const int member = lane & ((1 << shift) - 1);
        const bool exists = row < static_cast<int>(tile.rows);
        const Scalar part = sum_range(scratch.products, scratch.row_starts[row] + member,
                                      exists ? scratch.row_starts[row + 1] : 0, 1 << shift);
        const Scalar sum = group.add(part, lane, shift);
        if (exists && member + 1 == 1 << shift) operands.finish(tile.first_row + row, sum, dots);
        return;
      }
      LACUNA_NO_UNROLL
      for (int row = lane; row < static_cast<int>(tile.rows); row += lanes) {
        const int begin = scratch.row_starts[row];
        const int end = scratch.row_starts[row + 1];
        const Scalar sum =
            tile.has_wide_row != 0 ? sum_by_chunks(scratch, begin, end) : sum_range(scratch.products, begin, end);
        operands.finish(tile.first_row + row, sum, dots);
      }
    });
    operands.finish.template store<lanes>(team, t, dots);
  }
};

/// The teams that sum pieces are spread evenly among those of the tiles. Pieces are sorted by column, so in a matrix
/// whose short rows keep near the diagonal both kinds read the same part of x at the same time.
template <class Operands>
struct TiledProduct {
  static constexpr int pieces_per_team = TiledSizes::lanes / Warp::lanes;

  Operands operands;
  Tiles<Operands> tiles;
  Pieces<Operands> pieces;
  TileOrder order;
  std::uint64_t piece_share = 0;  ///< Of the teams, in units of 2^-32 and rounded up.

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const auto rank = static_cast<std::uint32_t>(order.place_of(team));
    const auto piece_teams_before = static_cast<std::uint32_t>(rank * piece_share >> 32U);
    if (((rank + 1) * piece_share >> 32U) == piece_teams_before) {
      tiles.finish_tile(team, rank - piece_teams_before, operands);
    } else {
      for_each_thread<pieces_per_team>(team, piece_teams_before, pieces.count,
                                       [&](std::int64_t i) { pieces.sum_piece(team, i, operands); });
    }
  }

  template <class Exec>
  void launch(const Exec& exec, std::int64_t tile_teams, std::int64_t piece_teams) {
    static const std::string label = "lacuna::spmv::tiled";
    const std::int64_t count = tile_teams + piece_teams;
    if (count == 0) return;
    piece_share = divide_up(piece_teams << 32, count);
    constexpr int resident = TiledSizes::resident_teams(sizeof(typename Operands::Scalar));
    auto policy = teams<TiledSizes::lanes, resident, typename Tiles<Operands>::Scratch>(exec, count);
    // Pieces alone leave that memory to the cache.
    if (tile_teams == 0) policy.set_scratch_size(0, Kokkos::PerTeam(0));
    Kokkos::parallel_for(label, policy, *this);
  }
};

}  // namespace lacuna::detail
