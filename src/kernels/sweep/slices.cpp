#include "kernels/sweep/slices.hpp"

#include "device/instantiate.hpp"
#include "kernels/sweep/slice_work.hpp"

namespace lacuna::detail {

template <class Scalar, class Space>
struct PolledSlices {
  SliceWork<Scalar, Space, true> work;
  std::int32_t* counter;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (;;) {
      const std::int64_t share = draw_ticket(team, counter);
      if (share * slices_per_team >= work.count) return;
      for_each_thread<slices_per_team>(team, share, work.count, [&](std::int64_t slice) { work(slice); });
    }
  }
};

/// One stage, or with one team, a run of stages that each fit it.
template <class Scalar, class Space>
struct StagedSlices {
  static constexpr int slices_per_team = 8;

  SliceWork<Scalar, Space, false> work;
  std::int32_t begin;
  std::int32_t end;
  const std::int32_t* stage_starts = nullptr;
  int first_stage = 0;
  int last_stage = 0;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    std::int32_t first = begin;
    std::int32_t count = end - begin;
    for (int stage = first_stage;;) {
      for_each_thread<slices_per_team>(team, team.league_rank(), count, [&](std::int64_t i) { work(first + i); });
      if (stage == last_stage) return;
      stage += stage < last_stage ? 1 : -1;
      first = stage_starts[stage];
      count = stage_starts[stage + 1] - first;
      team.team_barrier();
    }
  }

  void launch(const ExecutionSpaceOf<Space>& exec, const std::string& label) const {
    Kokkos::parallel_for(label,
                         teams<slices_per_team * Warp::lanes>(exec, divide_up(end - begin, slices_per_team),
                                                              lanes_in_step<ExecutionSpaceOf<Space>>),
                         *this);
  }
};

template <class Scalar, class Space>
void Slices<Scalar, Space>::solve(const Exec& exec, SweepVariant variant, const Pass& pass,
                                  std::int32_t* ticket) const {
  static const std::string label = "lacuna::sweep::polled";
  if (variant == SweepVariant::by_level) return take_stages(exec, 0, layout.stages() - 1, pass);
  if (strips.turns.size() > 0) return sweep_strips(exec, *this, pass, ticket);
  Kokkos::parallel_for(label, teams<slices_per_team * Warp::lanes>(exec, team_count, lanes_in_step<Exec>),
                       PolledSlices<Scalar, Space>{{*this, pass}, ticket});
}

template <class Scalar, class Space>
void Slices<Scalar, Space>::take_stages(const Exec& exec, int first, int last, const Pass& pass) const {
  using Kernel = StagedSlices<Scalar, Space>;
  static const std::string label = "lacuna::sweep::by_level";
  const auto& starts = layout.host_stage_starts;
  const auto narrow = [&](int stage) { return starts[stage + 1] - starts[stage] <= Kernel::slices_per_team; };
  const int step = first < last ? 1 : -1;
  for (int stage = first; stage != last + step; stage += step) {
    const int from = stage;
    while (stage != last && narrow(stage) && narrow(stage + step)) stage += step;
    Kernel{{*this, pass}, starts[from], starts[from + 1], layout.stage_starts.data(), from, stage}.launch(exec, label);
  }
}

template <class Scalar, class Space>
void Slices<Scalar, Space>::take_all(const Exec& exec, const Pass& pass) const {
  static const std::string label = "lacuna::sweep::all_rows";
  StagedSlices<Scalar, Space>{{*this, pass}, 0, layout.host_stage_starts.back()}.launch(exec, label);
}

#define INSTANTIATE(Scalar, Space) template struct Slices<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
