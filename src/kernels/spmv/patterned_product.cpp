// The products on Format::row_patterns.
#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "kernels/spmv/product.hpp"
#include "kernels/spmv/row_patterns.hpp"

#include <string>

namespace lacuna::detail {

template <class Operands, class Space>
struct PatternedOperands : Operands {
  const std::uint32_t* codes;
  const std::int32_t* distances;
  PatternTiles tiles;

  KOKKOS_FORCEINLINE_FUNCTION const std::int32_t* pattern_of(std::uint32_t code) const {
    return distances + (code >> RowPatterns<Space>::start_bits) * static_cast<std::uint32_t>(tiles.width);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int start_of(std::uint32_t code) {
    return static_cast<int>(code % RowPatterns<Space>::repeats_columns);
  }
};

/// The variant `tiled`. The values are coalesced if neighbouring lanes take neighbouring entries, and x is if they take
/// neighbouring rows. So a lane loads each in the order that suits it, and the values change lanes through scratch.
/// A product without a fusion has a kernel of its own, which is 4% faster on spmv/stencil27.
template <class Operands, class Space, bool Fused>
struct PatternedTiles {
  using Value = typename Operands::Value;
  using Scalar = typename Operands::Scalar;
  static constexpr int lanes = PatternTiles::lanes_for(is_complex<Value>);
  static constexpr int depth = PatternTiles::depth_for(is_complex<Value>);

  struct Scratch {
    Value values[lanes * depth + lanes * depth / 16];
    Scalar partial_sums[lanes];
  };

  struct alignas(16) Distances {
    std::int32_t of[depth];
  };

  /// A lane's part of a row: up to `depth` consecutive entries.
  struct RowShare {
    Scalar factors[depth];
    int start;
    int count;
  };

  PatternedOperands<Operands, Space> on;
  int dot_slots_per_tile;
  TileOrder order;
  std::uint32_t inverse_rows = (1U << 16U) / on.tiles.rows + 1;  ///< Divides a lane's number by the rows of a tile.
  /// Rows of an even length would meet in a few banks of the scratch, so they get a gap after every 16 values.
  int gap_shift = on.tiles.longest_row % 2 == 0 ? 4 : 31;

  KOKKOS_FORCEINLINE_FUNCTION int place_of(int entry) const { return entry + (entry >> gap_shift); }

  KOKKOS_FORCEINLINE_FUNCTION void load(int first_row, int rows, int lane, RowShare& share, Scratch& scratch) const {
    if (Fused && lane < rows) on.finish.prefetch_row(first_row + lane);
    const auto member = static_cast<int>(lane * inverse_rows >> 16U);
    const int row = lane - member * on.tiles.rows;
    const bool works = member < on.tiles.lanes_per_row && row < rows;
    const auto begin = on.pattern.offsets[first_row];
    const auto entries = static_cast<int>(on.pattern.offsets[first_row + rows] - begin);
    const std::uint32_t code = load_if(works, on.codes + first_row, row);

    Value values[depth];
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      values[step] = load_once_if(lane + step * lanes < entries, on.values + begin + lane, step * lanes);
    }
    const Distances distances = reinterpret_cast<const Distances*>(on.pattern_of(code))[works ? member : 0];
    share.start = on.start_of(code) + member * depth;
    share.count = 0;
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      const bool stored = works && distances.of[step] != no_distance;
      share.factors[step] = load_if(stored, on.x, std::int64_t{first_row} + row + distances.of[step]);
      share.count += stored ? 1 : 0;
    }
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) scratch.values[place_of(lane + step * lanes)] = values[step];
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar sum(const RowShare& share, const Scratch& scratch) const {
    Scalar total(0);
    LACUNA_UNROLL
    for (int step = 0; step < depth; ++step) {
      const Value value = step < share.count ? scratch.values[place_of(share.start + step)] : Value(0);
      total += Scalar(value) * share.factors[step];
    }
    return total;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    const int first_row = order.place_of(team) * on.tiles.rows;
    const int rows = Kokkos::min(on.tiles.rows, on.pattern.rows - first_row);
    PerLane<RowShare, lanes, Team> shares;
    for_each_lane<lanes>(team, [&](int lane) { load(first_row, rows, lane, shares[lane], scratch); });
    team.team_barrier();

    PerLane<Scalar, lanes, Team> sums;
    for_each_lane<lanes>(team, [&](int lane) {
      sums[lane] = sum(shares[lane], scratch);
      if (lane >= on.tiles.rows) scratch.partial_sums[lane] = sums[lane];
    });
    if (on.tiles.lanes_per_row > 1) team.team_barrier();
    Dots<Scalar> dots;
    for_each_lane<lanes>(team, [&](int lane) {
      if (lane >= rows) return;
      for (int member = 1; member < on.tiles.lanes_per_row; ++member) {
        sums[lane] += scratch.partial_sums[lane + member * on.tiles.rows];
      }
      Fused ? on.finish(first_row + lane, sums[lane], dots) : on.finish.without_fusion(first_row + lane, sums[lane]);
    });
    if constexpr (Fused) on.finish.store_by_vector(team, order.place_of(team), dot_slots_per_tile, dots);
  }
};

/// The variant `row_blocks`: a thread walks the rows of a tile. Neighbours with one pattern go together, since they
/// read neighbouring elements of x, and so do the rows of a node, which read the same ones.
template <class Operands, class Space>
struct PatternedRows {
  using Scalar = typename Operands::Scalar;
  static constexpr int value_lead = 512;
  static constexpr int group = 4;

  PatternedOperands<Operands, Space> operands;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_one_pattern(const std::uint32_t* codes) {
    std::uint32_t differences = 0;
    for (int i = 1; i < group; ++i) differences |= codes[i] ^ codes[0];
    return differences >> RowPatterns<Space>::start_bits == 0;
  }

  template <int Rows, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void sum_node(const Value* values, std::int64_t length, const Scalar* x,
                                                   const std::int32_t* distances, Scalar (&sums)[Rows]) {
    std::int64_t k = 0;
    for (; k + 2 <= length; k += 2) {
      prefetch(values, Rows * k + value_lead);
      const Scalar first = x[distances[k]];
      const Scalar second = x[distances[k + 1]];
      LACUNA_UNROLL
      for (int i = 0; i < Rows; ++i) {
        sums[i] += Scalar(values[i * length + k]) * first + Scalar(values[i * length + k + 1]) * second;
      }
    }
    if (k == length) return;
    LACUNA_UNROLL
    for (int i = 0; i < Rows; ++i) sums[i] += Scalar(values[i * length + k]) * x[distances[k]];
  }

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    // A copy can stay in registers across the stores.
    const auto on = operands;
    Dots<Scalar> dots;
    const auto end = Kokkos::min<std::int64_t>((tile + 1) * on.tiles.rows, on.pattern.rows);
    for (std::int64_t row = tile * on.tiles.rows; row < end; ++row) {
      const std::int32_t* const distances = on.pattern_of(on.codes[row]);
      const auto* const values = on.values + on.pattern.offsets[row];
      const auto length = static_cast<int>(on.pattern.length(row));
      if (row + group <= end && is_one_pattern(on.codes + row)) {
        Scalar sums[group] = {};
        for (std::int64_t k = 0; k < length; ++k) {
          const Scalar* const x = on.x + row + distances[k];
          prefetch(values, group * k + value_lead);
          LACUNA_UNROLL
          for (int i = 0; i < group; ++i) sums[i] += Scalar(values[i * std::int64_t{length} + k]) * x[i];
        }
        on.finish(row, sums, dots);
        row += group - 1;
        continue;
      }
      const auto repeats = [&](int i) {
        return row + i < end && (on.codes[row + i] & RowPatterns<Space>::repeats_columns) != 0;
      };
      const auto take_node = [&](auto rows) {
        Scalar sums[decltype(rows)::value] = {};
        sum_node(values, length, on.x + row, distances, sums);
        on.finish(row, sums, dots);
        row += decltype(rows)::value - 1;
      };
      if (repeats(1)) {
        repeats(2) ? take_node(std::integral_constant<int, 3>()) : take_node(std::integral_constant<int, 2>());
        continue;
      }
      const auto product = [&](int k) { return Scalar(values[k]) * on.x[row + distances[k]]; };
      Scalar first(0);
      Scalar second(0);
      int k = 0;
      for (; k + 4 <= length; k += 4) {
        prefetch(values, k + value_lead);
        first += product(k) + product(k + 1);
        second += product(k + 2) + product(k + 3);
      }
      prefetch(values, k + value_lead);
      for (; k < length; ++k) first += product(k);
      on.finish(row, first + second, dots);
    }
    on.finish.store(tile, dots);
  }
};

template <class Value, class Scalar, class Space, class Index, class Offset>
void multiply_values(const ExecutionSpaceOf<Space>& exec, const RowPatterns<Space>& patterns,
                     const Pattern<Index, Offset>& pattern, const Value* values,
                     const Product<Scalar, Space>& product) {
  using Operands = CsrOperands<Value, Scalar, Index, Offset>;
  static const std::string label = "lacuna::spmv::row_patterns";
  const auto& [tiles, codes, distances] = patterns;
  const PatternedOperands<Operands, Space> operands{
      {pattern, values, product.x, product.finish}, codes.data(), distances.data(), tiles};
  const std::int64_t count = divide_up(pattern.rows, tiles.rows);
  const bool by_rows = product.variant == SpmvVariant::row_blocks;
  const int slots_per_tile = is_gpu<ExecutionSpaceOf<Space>> && !by_rows ? (tiles.rows - 1) / Warp::lanes + 1 : 1;
  product.run(exec, count * slots_per_tile, [&](const Finish<Scalar>& finish) {
    auto on = operands;
    on.finish = finish;
    if (by_rows) return for_each_uneven(label, exec, count, 32, PatternedRows<Operands, Space>{on});
    const auto launch = [&]<class Tiles>(const Tiles& kernel) {
      constexpr int resident = PatternTiles::resident_lanes(sizeof(Scalar)) / Tiles::lanes;
      Kokkos::parallel_for(label, teams<Tiles::lanes, resident, typename Tiles::Scratch>(exec, count), kernel);
    };
    if (finish.fused) return launch(PatternedTiles<Operands, Space, true>{on, slots_per_tile, product.order});
    launch(PatternedTiles<Operands, Space, false>{on, slots_per_tile, product.order});
  });
}

#define INSTANTIATE(Value, Scalar, Space, Index, Offset)                                   \
  template void multiply_values(const ExecutionSpaceOf<Space>&, const RowPatterns<Space>&, \
                                const Pattern<Index, Offset>&, const Value*, const Product<Scalar, Space>&);
LACUNA_FOR_EACH_CSR_KERNEL(INSTANTIATE)

}  // namespace lacuna::detail
