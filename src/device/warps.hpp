// Kernels in which each warp works alone, with scratch of its own. A warp has `lanes_in_step` lanes, so on
// a CPU it is one thread, and a loop `for (i = lane_in_step(); i < n; i += lanes)` is a plain one.
#pragma once

#include "device/teams.hpp"
#include "device/warp_exchange.hpp"

#include <algorithm>

namespace lacuna::detail {

/// Hands out the arrays of a warp's scratch, one after another.
class ScratchArrays {
 public:
  static constexpr int alignment = 16;

  /// What `take` uses up.
  template <class Value>
  KOKKOS_FUNCTION static constexpr int bytes(int count) {
    return (count * static_cast<int>(sizeof(Value)) + alignment - 1) & -alignment;
  }

  KOKKOS_FORCEINLINE_FUNCTION explicit ScratchArrays(void* memory) : next_(static_cast<char*>(memory)) {}

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value* take(int count) {
    next_ += bytes<Value>(count);
    return reinterpret_cast<Value*>(next_ - bytes<Value>(count));
  }

 private:
  char* next_;
};

/// A warp's items are `first`, `first + step` and so on, up to `end`. There are fewer than 2^31 in all.
struct Share {
  unsigned first;
  unsigned end;
  unsigned step;
};

template <class Body>
struct WarpKernel {
  Body body;
  unsigned count;
  unsigned items_per_team;
  int scratch_bytes;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    char* const scratch = static_cast<char*>(
        team.team_shmem().get_shmem_aligned(team.team_size() * scratch_bytes, ScratchArrays::alignment));
    const unsigned first = team.league_rank() * items_per_team;
    const unsigned end = Kokkos::min(first + items_per_team, count);
    body(Share{first + team.team_rank(), end, static_cast<unsigned>(team.team_size())},
         ScratchArrays(scratch + team.team_rank() * scratch_bytes));
  }
};

/// Two such teams fit the 64 KB of the smallest multiprocessors.
inline constexpr int most_team_scratch = 31 << 10;

/// Kokkos refuses a launch whose scratch would not let the promised teams be resident. Two large ones ration registers
/// just as well.
template <int Registers>
inline constexpr int most_team_lanes = (1 << 15) / Registers / 128 * 128;

/// Teams of `warps` warps with `scratch_bytes` for each team, in which a GPU lane has at most `Registers`.
template <int Registers, class Exec>
auto warp_teams(const Exec& exec, std::int64_t count, int warps, int scratch_bytes) {
  Teams<Exec, Residency<most_team_lanes<Registers>, 2, most_team_scratch>> policy(
      launchable(exec), static_cast<int>(count), warps, lanes_in_step<Exec>);
  policy.set_chunk_size(1).set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + ScratchArrays::alignment));
  return policy;
}

/// Calls `body(share, scratch)` with all the lanes of a warp. The warps of a team take consecutive items in turn,
/// so that they meet in the cache, and at most `most_items` each.
template <int Registers, class Exec, class Body>
void for_each_share(const std::string& label, const Exec& exec, std::int64_t count, int most_items, int scratch_bytes,
                    const Body& body) {
  if (count == 0) return;
  const int warps = is_gpu<Exec> ? std::clamp(most_team_scratch / std::max(scratch_bytes, 1), 1, 4) : 1;
  // Shares are kept small enough to fill the device several times over.
  const std::int64_t fills = std::int64_t{is_gpu<Exec> ? 4 : 64} * exec.concurrency() / lanes_in_step<Exec>;
  const auto items_per_team = static_cast<unsigned>(warps * std::clamp<std::int64_t>(count / fills, 1, most_items));
  Kokkos::parallel_for(label,
                       warp_teams<Registers>(exec, divide_up(count, items_per_team), warps, warps * scratch_bytes),
                       WarpKernel<Body>{body, static_cast<unsigned>(count), items_per_team, scratch_bytes});
}

}  // namespace lacuna::detail
