#include "solve/precondition/factor_rows.hpp"

#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "device/teams.hpp"
#include "device/warp_exchange.hpp"
#include "graph/stages.hpp"
#include "matrix/assemble/assembly.hpp"

namespace lacuna::detail {

inline constexpr int factor_team_lanes = 512;
/// On a GPU one to each warp. On a CPU enough to repay a launch.
template <class Exec>
inline constexpr int factor_team_rows = is_gpu<Exec> ? factor_team_lanes / Warp::lanes : 64;

template <class Space, class Index, class Offset>
auto FactorSchedule<Space, Index, Offset>::of(const ExecutionSpaceOf<Space>& exec, const RowParts<Index, Offset>& parts,
                                              const TriangleProfile& lower) -> FactorSchedule {
  const auto levels = find_levels(exec, parts, Part::lower, lower);
  const auto grouped = Assembly<Space, Index, Offset>::from_keys(exec, levels.count, levels.of_row);

  FactorSchedule schedule{grouped.offsets, grouped.columns, {}};
  std::vector<Offset> starts(levels.count + std::size_t{1});
  copy_bytes<Kokkos::HostSpace, Space>(exec, starts.data(), grouped.offsets.data(), starts.size() * sizeof(Offset));
  for (Index level = 0; level < levels.count; ++level) {
    const std::int64_t teams = divide_up(starts[level + 1] - starts[level], factor_team_rows<ExecutionSpaceOf<Space>>);
    if (teams > 1 || level == 0 || schedule.launches.back().teams > 1)
      schedule.launches.push_back({level, level, teams});
    ++schedule.launches.back().end_level;
  }
  return schedule;
}

/// A warp takes a row, and its entries left of the diagonal one after another.
template <class Exec, class Scalar, class Index, class Offset>
struct FactorRows {
  using Real = RealOf<Scalar>;

  Factorization kind;
  RowParts<Index, Offset> parts;
  Scalar* values;
  const Offset* level_starts;
  const Index* rows;
  Index first_level;
  Index end_level;

  struct Entries {
    Offset begin;
    Offset end;
  };

  /// Calls `visit(own, other)` for the entries of the two that share a column. It walks the shorter and searches the
  /// longer, so that a dense row costs those that meet it little.
  template <class Visit>
  KOKKOS_FUNCTION void match(Entries own, Entries other, const Visit& visit) const {
    const Index* const columns = parts.pattern.columns;
    const bool walks_own = own.end - own.begin <= other.end - other.begin;
    const Entries walked = walks_own ? own : other;
    Entries searched = walks_own ? other : own;
    for (std::int64_t k = std::int64_t{walked.begin} + lane_in_step(); k < walked.end; k += lanes_in_step<Exec>) {
      const Index column = columns[k];
      searched.begin = partition_point(searched.begin, searched.end, [&](Offset at) { return columns[at] < column; });
      if (searched.begin == searched.end) break;
      if (columns[searched.begin] != column) continue;
      visit(walks_own ? k : searched.begin, walks_own ? searched.begin : k);
    }
  }

  /// Returns the pivot.
  KOKKOS_FUNCTION Scalar eliminate(Index row) const {
    const Offset* const offsets = parts.pattern.offsets;
    for (Offset k = offsets[row]; k < parts.splits[row]; ++k) {
      const Index earlier = parts.pattern.columns[k];
      const Scalar factor = values[k] / values[parts.splits[earlier]];
      match({k + 1, offsets[row + 1]}, {parts.splits[earlier] + 1, offsets[earlier + 1]},
            [&](std::int64_t own, std::int64_t other) { values[own] -= factor * values[other]; });
      sync_lanes();
      if (lane_in_step() == 0) values[k] = factor;
    }
    return values[parts.splits[row]];
  }

  /// Returns the square of the diagonal entry.
  KOKKOS_FUNCTION Real cholesky(Index row) const {
    const Offset* const offsets = parts.pattern.offsets;
    Real left = Kokkos::real(values[parts.splits[row]]);
    for (Offset k = offsets[row]; k < parts.splits[row]; ++k) {
      const Index earlier = parts.pattern.columns[k];
      Scalar sum(0);
      match({offsets[row], k}, {offsets[earlier], parts.splits[earlier]},
            [&](std::int64_t own, std::int64_t other) { sum += values[own] * conjugate(values[other]); });
      sum = sum_of_lanes(sum);
      if (lane_in_step() == 0) {
        values[k] = (values[k] - sum) / Kokkos::real(values[parts.splits[earlier]]);
        left -= squared(values[k]);
      }
      sync_lanes();
    }
    return left;
  }

  KOKKOS_FUNCTION void factor(Index row) const {
    Scalar& diagonal = values[parts.splits[row]];
    const Real noise = Kokkos::Experimental::epsilon_v<Real> * Kokkos::abs(diagonal);
    sync_lanes();
    Scalar pivot = kind == Factorization::lu ? eliminate(row) : Scalar(cholesky(row));
    if (is_finite(pivot) && Kokkos::abs(pivot) <= noise) pivot = 0;
    if (kind == Factorization::cholesky && Kokkos::real(pivot) > 0) pivot = Kokkos::sqrt(Kokkos::real(pivot));
    sync_lanes();
    if (lane_in_step() == 0) diagonal = pivot;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (Index level = first_level; level < end_level; ++level) {
      const Offset start = level_starts[level];
      for_each_thread<factor_team_rows<Exec>>(team, team.league_rank(), level_starts[level + 1] - start,
                                              [&](std::int64_t place) { factor(rows[start + place]); });
      team.team_barrier();
    }
  }
};

template <class Scalar, class Space, class Index, class Offset>
void factor_rows(const ExecutionSpaceOf<Space>& exec, Factorization kind,
                 const FactorSchedule<Space, Index, Offset>& schedule, const RowParts<Index, Offset>& parts,
                 Scalar* values) {
  using Exec = ExecutionSpaceOf<Space>;
  static const std::string label = "lacuna::incomplete::factor";
  for (const auto& launch : schedule.launches) {
    Kokkos::parallel_for(
        label, teams<factor_team_lanes>(exec, launch.teams, lanes_in_step<Exec>),
        FactorRows<Exec, Scalar, Index, Offset>{kind, parts, values, schedule.level_starts.data(), schedule.rows.data(),
                                                launch.first_level, launch.end_level});
  }
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) template struct FactorSchedule<Space, Index, Offset>;
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

#define INSTANTIATE(Scalar, Space, Index, Offset)                          \
  template void factor_rows(const ExecutionSpaceOf<Space>&, Factorization, \
                            const FactorSchedule<Space, Index, Offset>&, const RowParts<Index, Offset>&, Scalar*);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
