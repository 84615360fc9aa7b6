// The variant `tiled`: teams draw tiles of consecutive rows from a counter and give each row a lane. Within a tile,
// values are handed on through scratch, which is ten times quicker than through a GPU's memory.
#include "device/instantiate.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/sweep/row_blocks.hpp"
#include "kernels/sweep/row_product.hpp"
#include "kernels/sweep/row_update.hpp"
#include "kernels/sweep/unknowns.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
struct TileSweep {
  struct Scratch {
    Scalar x[tile_rows + 1];  ///< The last is 0.
  };

  BlockOperands<Scalar, Space, Index, Offset> on;
  Part part;

  /// A lane never blocks, since it may need another lane of its warp. Those beyond the tile only join the votes.
  KOKKOS_FORCEINLINE_FUNCTION void solve_row(const RowBlock& tile, int lane, int warp, Scratch& scratch) const {
    bool done = lane >= tile.end - tile.begin;
    const Index row = on.parts.row_at(part, tile.begin + (done ? 0 : lane));
    const auto unknown = [&](Index i) { return &on.pass.x(i, warp); };
    auto left = done ? RowSpan<Index, Offset>{} : on.parts.span(part, row);

    // The entry that is next: its value, and the lane of the row that it needs, which is negative in an earlier tile.
    // After the last comes one that adds nothing.
    Scalar value;
    Index source;
    const auto fetch_next = [&] {
      source = left.count > 0 ? on.parts.row_at(part, on.parts.pattern.columns[left.first]) - tile.begin : tile_rows;
      value = left.count > 0 ? on.values[left.first] : Scalar(0);
    };
    fetch_next();
    const RowUpdate<Scalar> update(on.unit_diagonal ? Scalar(1) : on.values[on.parts.splits[row]], on.pass.relaxation,
                                   old_if_kept(on.pass.old, row, on.pass.relaxation));
    Scalar remainder = on.pass.b(row, warp);
    if (on.pass.old != nullptr) remainder -= row_product(on.parts, on.values, opposite(part), row, on.pass.old);

    for (Patience patience;; patience.back_off(tile_nap_nanoseconds)) {
      LACUNA_NO_UNROLL
      while (left.count > (source < 0 ? 0 : 1)) {
        const Scalar known =
            source < 0 ? peek(unknown(on.parts.row_at(part, tile.begin + source))) : peek(scratch.x + source);
        if (is_pending(known)) break;
        remainder -= value * known;
        left.first += left.step;
        --left.count;
        fetch_next();
      }
      // Most of the time goes to chains of rows that lack only one value from this tile, so they have a loop to
      // themselves.
      const bool in_chain = !done && source >= 0 && left.count <= 1;
      bool waits = in_chain;
      for (bool moved = true; any_lane(moved);) {
        const Scalar known = waits ? peek(scratch.x + source) : pending<Scalar>();
        moved = !is_pending(known);
        if (moved) publish(scratch.x + lane, update(remainder - value * known, on.pass.relaxation));
        waits = waits && !moved;
      }
      if (in_chain && !waits) {
        poke(unknown(row), scratch.x[lane]);
        done = true;
      }
      if (!any_lane(!done)) return;
      if (any_lane(in_chain && !waits)) patience = {};
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = scratch_of<Scratch>(team);
    for (;;) {
      const std::int64_t number = draw_ticket(team, on.counter);
      if (number * tile_rows >= on.parts.pattern.rows) return;
      for (int warp = 0; warp < on.pass.x.count; ++warp) {
        for_each_lane<tile_rows>(team, [&](int lane) {
          scratch.x[lane] = pending<Scalar>();
          if (lane == 0) scratch.x[tile_rows] = Scalar(0);
        });
        team.team_barrier();
        for_each_lane<tile_rows>(team, [&](int lane) { solve_row(on.tile(number), lane, warp, scratch); });
        team.team_barrier();
      }
    }
  }
};

template <class Scalar, class Space, class Index, class Offset>
void sweep_tiles(const ExecutionSpaceOf<Space>& exec, const BlockOperands<Scalar, Space, Index, Offset>& operands,
                 Part part, int team_count) {
  using Kernel = TileSweep<Scalar, Space, Index, Offset>;
  static const std::string label = "lacuna::sweep::tiled";
  const auto policy = teams<tile_rows, resident_tiles(sizeof(Scalar)), typename Kernel::Scratch>(exec, team_count);
  Kokkos::parallel_for(label, policy, Kernel{operands, part});
}

#define INSTANTIATE(Scalar, Space, Index, Offset) LACUNA_INSTANTIATE(sweep_tiles<Scalar, Space, Index, Offset>);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
