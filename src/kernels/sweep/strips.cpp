#include "kernels/sweep/strips.hpp"

#include "device/backend/polling.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"

namespace lacuna::detail {

template <class Exec, class Value>
Vector<Value, typename Exec::memory_space> upload_strips(const Exec& exec, const std::vector<Value>& values) {
  using Space = typename Exec::memory_space;
  const auto copy = allocate<Value>(exec, "lacuna::strips", std::ssize(values));
  copy_bytes<Space, Kokkos::HostSpace>(exec, copy.data(), values.data(), bytes_of(copy));
  return copy;
}

template <class Exec, class Index, class Offset>
std::vector<StripProfile> survey_strips(const Exec& exec, const RowParts<Index, Offset>& parts, Part part,
                                        const Stages<typename Exec::memory_space, Index>& levels, int strips) {
  const std::int64_t rows = parts.pattern.rows;
  if (rows == 0) return {};
  const std::int64_t strip_rows = divide_up(rows, strips);
  std::vector<StripProfile> profiles(divide_up(rows, strip_rows));
  const auto tallies = upload_strips(exec, profiles);
  const Index* const level_of = levels.of_row.data();
  constexpr int abreast = is_gpu<Exec> ? 1024 : 1;
  for_each_index(
      "lacuna::strips::survey", exec, std::ssize(profiles) * abreast, KOKKOS_LAMBDA(std::int64_t item) {
        const std::int64_t strip = item / abreast;
        const std::int64_t end = Kokkos::min(rows, (strip + 1) * strip_rows);
        StripProfile own;
        for (std::int64_t row = strip * strip_rows + item % abreast; row < end; row += abreast) {
          own.first_level = Kokkos::min(own.first_level, level_of[row]);
          own.last_level = Kokkos::max(own.last_level, level_of[row]);
          own.lanes += lanes_of_row(parts.count(part, static_cast<Index>(row)));
        }
        if (own.lanes == 0) return;
        StripProfile& all = tallies(strip);
        if (own.first_level < load_fresh(&all.first_level)) Kokkos::atomic_min(&all.first_level, own.first_level);
        if (own.last_level > load_fresh(&all.last_level)) Kokkos::atomic_max(&all.last_level, own.last_level);
        Kokkos::atomic_add(&all.lanes, own.lanes);
      });
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, profiles.data(), tallies.data(), bytes_of(tallies));
  return profiles;
}

struct StripStages {
  std::int32_t first_stage;  ///< Of the strip with this number in the order of the sweep.
  std::int32_t level_shift;  ///< From level to stage, in the strip with this number in the order of the rows.
};

/// Has one more element, whose first stage is the number of stages.
inline std::vector<StripStages> number_stages(std::span<const StripProfile> strips, Part part) {
  std::vector<StripStages> numbers(strips.size() + 1);
  std::int64_t stages = 0;
  for (std::size_t place = 0; place < strips.size(); ++place) {
    const std::size_t strip = part == Part::upper ? strips.size() - 1 - place : place;
    numbers[strip].level_shift = static_cast<std::int32_t>(stages - strips[strip].first_level);
    stages += strips[strip].levels();
    require_dimensions("the stages of a sweep", stages, 1);
    numbers[place + 1].first_stage = static_cast<std::int32_t>(stages);
  }
  return numbers;
}

struct TurnMaker {
  StripTeam team;
  std::int32_t strips;
  std::int32_t stages;
  const StripStages* numbers;
  const std::int32_t* first_slices;     ///< For each stage, and one more.
  const std::int32_t* first_positions;  ///< The same.
  std::int32_t* earlier_stages;         ///< The same. It counts those that have rows.

  KOKKOS_FUNCTION Turn turn_of(std::int32_t slice) const {
    const auto stage = partition_point(0, stages, [&](std::int32_t i) { return first_slices[i + 1] <= slice; });
    const auto strip = partition_point(0, strips, [&](std::int32_t i) { return numbers[i + 1].first_stage <= stage; });
    const std::int32_t opening = numbers[strip].first_stage;
    // The warps take slices in rotation, so the last slices of a stage are the last of each warp that has any.
    const int warps = Kokkos::min(first_slices[stage + 1] - first_slices[stage], team.warps);
    const std::int32_t later = first_slices[stage + 1] - 1 - slice;
    const int share = later == 0 ? gate_shares - (warps - 1) : (later < warps ? 1 : 0);
    return {
        Kokkos::max(first_positions[opening], first_positions[stage + 1] - team.window),
        static_cast<std::uint16_t>(static_cast<unsigned>(earlier_stages[stage] - earlier_stages[opening]) + far_lag),
        static_cast<std::uint16_t>(share)};
  }
};

template <class Exec>
StripSchedule<typename Exec::memory_space> schedule_strips(const Exec& exec, const TurnMaker& maker,
                                                           std::int64_t slices) {
  for_each_index(
      "lacuna::strips::find_stages", exec, maker.stages, KOKKOS_LAMBDA(std::int64_t stage) {
        maker.earlier_stages[stage] = maker.first_slices[stage + 1] > maker.first_slices[stage] ? 1 : 0;
      });
  counts_to_offsets(exec, maker.earlier_stages, maker.stages);
  const auto turns = allocate<Turn>(exec, "lacuna::strips::turns", slices);
  const auto first_slices = allocate<std::int32_t>(exec, "lacuna::strips::first_slices", maker.strips + 1);
  for_each_index(
      "lacuna::strips::turns", exec, slices + 1, KOKKOS_LAMBDA(std::int64_t i) {
        if (i < slices) turns(i) = maker.turn_of(static_cast<std::int32_t>(i));
        if (i <= maker.strips) first_slices(i) = maker.first_slices[maker.numbers[i].first_stage];
      });
  exec.fence("lacuna::strips::turns");
  return {turns, first_slices};
}

template <class Exec, class Index, class Offset>
SliceLayout<typename Exec::memory_space> lay_out_strips(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                        Part part, std::int64_t longest,
                                                        const Stages<typename Exec::memory_space, Index>& levels,
                                                        std::span<const StripProfile> strips, const StripTeam& team,
                                                        StripSchedule<typename Exec::memory_space>& schedule) {
  using Space = typename Exec::memory_space;
  const std::vector<StripStages> host_numbers = number_stages(strips, part);
  const auto numbers = upload_strips(exec, host_numbers);
  const Stages<Space, Index> stages = {levels.of_row, host_numbers.back().first_stage};
  const auto strip_rows = static_cast<Index>(divide_up(parts.pattern.rows, std::ssize(strips)));
  for_each_index(
      "lacuna::strips::stages", exec, parts.pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        stages.of_row(row) += numbers(static_cast<Index>(row) / strip_rows).level_shift;
      });

  const auto workspace = allocate<Index>(exec, "lacuna::strips::stages", 2 * (stages.count + std::int64_t{1}));
  auto layout = lay_out_slices(exec, parts, part, longest, stages, {strip_rows, workspace.data()});
  schedule =
      schedule_strips(exec,
                      TurnMaker{team, static_cast<std::int32_t>(strips.size()), stages.count, numbers.data(),
                                layout.stage_starts.data(), workspace.data(), workspace.data() + stages.count + 1},
                      std::ssize(layout.slices));
  return layout;
}

#define INSTANTIATE(Space, Index, Offset)                                    \
  LACUNA_INSTANTIATE(survey_strips<ExecutionSpaceOf<Space>, Index, Offset>); \
  LACUNA_INSTANTIATE(lay_out_strips<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
