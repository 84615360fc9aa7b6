// The variant `pipelined`: a team takes a strip of rows stage by stage, and hands the latest unknowns on through
// scratch. Only a step from one strip to the next goes through memory, and no chain of rows takes more such steps than
// there are strips.
#include "device/backend/stage_gates.hpp"
#include "device/instantiate.hpp"
#include "kernels/sweep/slice_work.hpp"

namespace lacuna::detail {

/// A kernel for rows in pieces is never chosen for its speed, so it finds out at run time where the values are.
template <class Scalar, class Space, bool HasPieces, bool InPlace>
struct StripSweep {
  using Work = SliceWork<Scalar, Space, true>;
  using Gates = StageGates<gate_shares>;
  static constexpr StripTeam shape = strip_team(sizeof(Scalar), is_gpu<ExecutionSpaceOf<Space>>);
  static constexpr int warps = shape.warps;
  static constexpr int window = shape.window;
  // A warp's next slice is at most as many stages ahead as the team has warps.
  static_assert(warps + far_lag < Gates::gates && warps <= gate_shares);

  struct Scratch {
    Scalar latest[window];  ///< By position, with wrap-around.
    Gates gates;
  };

  Work work;
  const Turn* turns;
  const std::int32_t* first_slices;
  int strips;
  std::int32_t* counter;

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Slice& slice, const Turn& turn, std::int32_t number, int warp,
                                        Scalar* unknowns, Scratch& scratch) const {
    GroupSum<Scalar> group;
    play_lanes(slice.lanes(), [&](int lane) {
      const bool last_lane = slice.ends_row(lane);
      const std::int32_t position = slice.position_of(lane);
      const std::int32_t index = load_once_if(last_lane, work.rows, position);
      const bool in_place = HasPieces ? work.places != nullptr : InPlace;
      const RowPlace place = in_place ? work.place_of(slice, lane) : RowPlace{};
      const auto entries = in_place ? work.template load_entries<Depth>(slice, lane, place)
                                    : work.template load_entries<Depth>(slice, lane);
      auto row = work.load_row(position, index, last_lane, warp);
      if (in_place) work.load_pivot(slice, lane, place, row);
      const RowUpdate<Scalar> update = work.update_of(row);
      const Scalar remainder = row.b - row.other_sum;

      const auto slot = [&](std::int32_t at) {
        return ScratchSlot<Scalar>(at >= turn.near_from, scratch.latest + (at & (window - 1)), at);
      };
      ScratchSlot<Scalar> sources[Depth];
      LACUNA_UNROLL
      for (int step = 0; step < Depth; ++step) sources[step] = slot(entries.column[step]);
      const ScratchSlot<Scalar> target = slot(last_lane ? position : -1);
      const typename Gates::Arrival arrive(scratch.gates, turn.stage, turn.share);

      Scalar known[Depth];
      scratch.gates.wait(turn.stage - far_lag);
      Work::poll(
          unknowns, [&](int step) { return sources[step].number(); }, known);

      // From this wait to the arrival is the time of a level.
      scratch.gates.wait(turn.stage - 1);
      LACUNA_UNROLL
      for (int step = 0; step < Depth; ++step) sources[step].load_into(known[step]);
      Scalar sum = group.add(Work::multiply(entries, known), lane, slice.shift);
      const bool completes = HasPieces ? work.completes_row(slice, number, warp, last_lane, sum) : last_lane;
      const Scalar value = update(remainder - sum, work.pass.relaxation);
      if (target && (completes || !HasPieces)) *target = value;
      arrive();

      if (!completes) return;
      publish(unknowns + position, value);
      work.hand_out(row, warp, value, sum);
    });
  }

  /// Half of a lane's instructions go to its entries, stored or not. Leaving some out gains up to a fifth.
  KOKKOS_FORCEINLINE_FUNCTION void take(std::int32_t number, int warp, Scalar* unknowns, Scratch& scratch) const {
    const Slice slice = work.slices[number];
    const Turn turn = turns[number];
    if constexpr (is_gpu<ExecutionSpaceOf<Space>> && !HasPieces) {
      if (slice.depth <= slice_depth / 2) return take<slice_depth / 2>(slice, turn, number, warp, unknowns, scratch);
      if (slice.depth <= slice_depth - 2) return take<slice_depth - 2>(slice, turn, number, warp, unknowns, scratch);
    }
    take<slice_depth>(slice, turn, number, warp, unknowns, scratch);
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    for_each_lane<warps * Warp::lanes>(team, [&](int lane) {
      if (lane < Gates::gates) scratch.gates.close(lane);
    });
    team.team_barrier();
    for (int stage = team.team_rank(); stage < far_lag; stage += team.team_size()) {
      typename Gates::Arrival(scratch.gates, stage, gate_shares)();
    }
    const auto ticket = static_cast<int>(draw_ticket(team, counter));
    const int warp = ticket / strips;
    auto* const unknowns = const_cast<Scalar*>(computed(&work.pass.unknowns(0, warp)));
    const unsigned end = first_slices[ticket % strips + 1];
    for (unsigned number = first_slices[ticket % strips] + team.team_rank(); number < end; number += team.team_size()) {
      take(static_cast<std::int32_t>(number), warp, unknowns, scratch);
    }
    // Kokkos may give the same team and scratch another turn.
    team.team_barrier();
    for_each_lane<warps * Warp::lanes>(team, [&](int lane) {
      if (lane < Gates::gates) scratch.gates.remove(lane);
    });
  }
};

template <bool HasPieces, bool InPlace, class Scalar, class Space>
void launch_strips(const ExecutionSpaceOf<Space>& exec, const Slices<Scalar, Space>& copy,
                   const SlicePass<Scalar, Space>& pass, std::int32_t* ticket) {
  using Kernel = StripSweep<Scalar, Space, HasPieces, InPlace>;
  static const std::string label = "lacuna::sweep::pipelined";
  const auto strips = static_cast<int>(copy.strips.first_slices.size() - 1);
  auto policy = teams<Kernel::warps * Warp::lanes, 1, typename Kernel::Scratch>(exec, strips * pass.unknowns.count,
                                                                                lanes_in_step<ExecutionSpaceOf<Space>>);
  Kokkos::parallel_for(label, policy.set_chunk_size(1),
                       Kernel{{copy, pass}, copy.strips.turns.data(), copy.strips.first_slices.data(), strips, ticket});
}

template <class Scalar, class Space>
void sweep_strips(const ExecutionSpaceOf<Space>& exec, const Slices<Scalar, Space>& copy,
                  const SlicePass<Scalar, Space>& pass, std::int32_t* ticket) {
  if (copy.layout.has_pieces) return launch_strips<true, false>(exec, copy, pass, ticket);
  if (copy.places.size() > 0) return launch_strips<false, true>(exec, copy, pass, ticket);
  launch_strips<false, false>(exec, copy, pass, ticket);
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(sweep_strips<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
