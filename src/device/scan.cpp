// Each team adds up its share of the counts, and in a second launch scans that share. Kokkos's scan would take a
// barrier for each few counts, and a copy of its own to hand back the total.
#include "device/scan.hpp"

#include "device/instantiate.hpp"
#include "device/pool.hpp"
#include "device/warps.hpp"

namespace lacuna::detail {

template <class Exec, class Integer>
struct ScanShares {
  using value_type = std::int64_t;
  static constexpr int lanes = lanes_in_step<Exec>;
  static constexpr int warps = lanes > 1 ? 256 / lanes : 1;
  /// A lane takes as many counts at a time as one memory transaction brings.
  static constexpr int group = lanes > 1 ? 8 : 1;
  static constexpr int round = warps * lanes * group;

  struct Scratch {
    std::int64_t of_warp[2][warps];
  };

  Integer* counts;
  std::int64_t count;
  std::int64_t share;
  std::int64_t* share_sums;

  struct Sums {
    std::int64_t before;
    std::int64_t all;
  };

  /// Over the lanes of the team. Two calls in a row must be given different `slots`.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Sums sum_lanes(const Team& team, std::int64_t own, std::int64_t* slots) {
    const std::int64_t in_warp = scan_lanes(own);
    if (lane_in_step() == lanes - 1) slots[team.team_rank()] = in_warp;
    if (warps > 1) team.team_barrier();
    Sums sums{in_warp - own, 0};
    LACUNA_UNROLL
    for (int warp = 0; warp < warps; ++warp) {
      sums.before += warp < team.team_rank() ? slots[warp] : 0;
      sums.all += slots[warp];
    }
    return sums;
  }

  template <class Team, class Term>
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t sum_range(const Team& team, const Term* terms, std::int64_t begin,
                                                            std::int64_t end, Scratch& scratch) {
    std::int64_t own = 0;
    for (std::int64_t i = begin + team.team_rank() * lanes + lane_in_step(); i < end; i += warps * lanes)
      own += terms[i];
    return sum_lanes(team, own, scratch.of_warp[1]).all;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t begin = team.league_rank() * share;
    const std::int64_t sum = sum_range(team, counts, begin, begin + share, scratch_of<Scratch>(team));
    Kokkos::single(Kokkos::PerTeam(team), [&] { share_sums[team.league_rank()] = sum; });
    team.team_barrier();
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::int64_t& total) const {
    Scratch& scratch = scratch_of<Scratch>(team);
    const std::int64_t begin = team.league_rank() * share;
    const std::int64_t end = Kokkos::min(begin + share, count + 1);
    std::int64_t before = sum_range(team, share_sums, 0, team.league_rank(), scratch);
    int side = 0;
    for (std::int64_t start = begin; start < end; start += round, side = 1 - side) {
      const std::int64_t first = start + (team.team_rank() * lanes + lane_in_step()) * group;
      Integer here[group];
      std::int64_t own = 0;
      LACUNA_UNROLL
      for (int k = 0; k < group; ++k) own += here[k] = first + k < count ? counts[first + k] : 0;
      const Sums sums = sum_lanes(team, own, scratch.of_warp[side]);
      own = before + sums.before;
      LACUNA_UNROLL
      for (int k = 0; k < group; ++k) {
        if (first + k <= count) counts[first + k] = static_cast<Integer>(own);
        own += here[k];
      }
      before += sums.all;
    }
    if (end > count) Kokkos::single(Kokkos::PerTeam(team), [&] { total += before; });
    team.team_barrier();
  }
};

template <class Exec, class Integer>
std::int64_t counts_to_offsets(const Exec& exec, Integer* counts, std::int64_t count) {
  using Kernel = ScanShares<Exec, Integer>;
  // Up to here a second team would not repay the second launch.
  constexpr std::int64_t most_for_one_team = 8192;
  const std::int64_t most_teams = count < most_for_one_team ? 1 : exec.concurrency() / (is_gpu<Exec> ? 512 : 1);
  const std::int64_t share =
      divide_up(count + 1, std::max<std::int64_t>(most_teams, 1) * Kernel::round) * Kernel::round;
  const std::int64_t shares = divide_up(count + 1, share);
  const auto policy = [&](std::int64_t teams) {
    return warp_teams<64>(exec, teams, Kernel::warps, sizeof(typename Kernel::Scratch));
  };
  const WorkspaceScope scope(exec);
  Vector<std::int64_t, typename Exec::memory_space> share_sums;
  if (shares > 1) share_sums = allocate<std::int64_t>(exec, "lacuna::counts_to_offsets", shares - 1);
  const Kernel kernel{counts, count, share, share_sums.data()};
  if (shares > 1) Kokkos::parallel_for("lacuna::counts_to_offsets::sum", policy(shares - 1), kernel);
  std::int64_t total = 0;
  Kokkos::parallel_reduce("lacuna::counts_to_offsets", policy(shares), kernel, total);
  return total;
}

#define INSTANTIATE(Space)                                                      \
  LACUNA_INSTANTIATE(counts_to_offsets<ExecutionSpaceOf<Space>, std::int32_t>); \
  LACUNA_INSTANTIATE(counts_to_offsets<ExecutionSpaceOf<Space>, std::int64_t>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::detail
