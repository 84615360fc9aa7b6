// Team kernels that suit both kinds of backend. On a GPU a team is many lanes in lock step. On a CPU one thread stands
// in for the whole team, so a kernel must spread its work with `for_each_lane` or Kokkos's nested ranges, and keep what
// crosses a barrier in scratch or in a `PerLane`.
#pragma once

#include "device/backend/gpu.hpp"
#include "device/backend/lanes.hpp"
#include "device/parallel.hpp"

namespace lacuna::detail {

// The hint passes a kernel of any size as an argument. Constant memory would make a launch wait for the one before.
template <class Exec, class LaunchBounds>
using Teams = Kokkos::TeamPolicy<Exec, LaunchBounds, Kokkos::Schedule<Kokkos::Dynamic>,
                                 Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

template <class Scratch>
inline constexpr int scratch_bytes_for = sizeof(Scratch) + alignof(Scratch);
template <>
inline constexpr int scratch_bytes_for<void> = 0;

/// Teams of `Lanes` lanes, in warps of `lanes_per_thread`, each with a `Scratch` that `scratch_of` finds. `Resident` is
/// as for `Residency`; 0 leaves the registers to the compiler. CPU threads start from equal consecutive shares, and
/// then steal from each other.
template <int Lanes, int Resident = 0, class Scratch = void, class Exec>
auto teams(const Exec& exec, std::int64_t count, int lanes_per_thread = Warp::lanes) {
  constexpr int bytes = scratch_bytes_for<Scratch>;
  static_assert(Lanes <= 1024 && bytes + scratch_overhead <= 48 << 10, "more than every GPU gives one team");
  Teams<Exec, Residency<Lanes, Resident, bytes>> policy(launchable(exec), static_cast<int>(count),
                                                        is_gpu<Exec> ? Lanes / lanes_per_thread : 1,
                                                        is_gpu<Exec> ? lanes_per_thread : 1);
  if (bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(bytes));
  return policy;
}

template <class Scratch, class Team>
KOKKOS_FORCEINLINE_FUNCTION Scratch& scratch_of(const Team& team) {
  return *static_cast<Scratch*>(team.team_shmem().get_shmem_aligned(sizeof(Scratch), alignof(Scratch)));
}

/// Calls `body(lane)` for each lane of a team that `teams<Lanes>` made.
template <int Lanes, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_lane([[maybe_unused]] const Team& team, const Body& body) {
  // Kokkos offers a lane its place only inside a loop, which costs a large kernel registers.
  if constexpr (WarpLanes::count > 1) {
    body(WarpLanes::index_in_team());
  } else {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, Lanes), body);
  }
}

/// Calls `body(item)` for each of the `Items` items that a team takes as its `share` of `count`, one to a warp of
/// lanes.
template <int Items, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_thread(const Team& team, std::int64_t share, std::int64_t count,
                                                 const Body& body) {
  const std::int64_t first = share * Items;
  const auto here = static_cast<int>(Kokkos::min<std::int64_t>(Items, count - first));
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, here), [&](int i) { body(first + i); });
}

/// A value for each lane that lasts from one `for_each_lane` to the next. On a GPU it stays in registers.
template <class Value, int Lanes, class Team>
class PerLane {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Value& operator[](int lane) { return values_[in_registers ? 0 : lane]; }

 private:
  static constexpr bool in_registers = is_gpu<typename Team::execution_space>;
  Value values_[in_registers ? 1 : Lanes];
};

/// The sum of `part` over the lanes of a team, in a fixed order. On a CPU, `part` is already the whole team's.
template <int Lanes, class Team, class Value>
KOKKOS_FORCEINLINE_FUNCTION Value sum_over_lanes(const Team& team, const Value& part) {
  Value total(0);
  Kokkos::parallel_reduce(
      Kokkos::TeamVectorRange(team, is_gpu<typename Team::execution_space> ? Lanes : 1),
      [&](int, Value& sum) { sum += part; }, total);
  return total;
}

/// The same over the lanes of the caller's warp alone.
template <class Team, class Value>
KOKKOS_FORCEINLINE_FUNCTION Value sum_over_warp(const Team& team, const Value& part) {
  Value total(0);
  Kokkos::parallel_reduce(
      Kokkos::ThreadVectorRange(team, is_gpu<typename Team::execution_space> ? Warp::lanes : 1),
      [&](int, Value& sum) { sum += part; }, total);
  return total;
}

}  // namespace lacuna::detail
