#include "matrix/convert/row_groups.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "device/teams.hpp"

#include <algorithm>
#include <bit>

namespace lacuna::detail {

/// A many-way merge. A warp holds one cursor in each row of a group, and takes the least key at each step.
template <class Index, class Offset>
struct MergeRows {
  static constexpr int team_lanes = 128;
  static constexpr Index past_end = INT32_MAX;

  struct alignas(2 * sizeof(Index)) Cursor {
    Index taken;
    Index head;  ///< The next column, less the row's anchor.
  };

  Pattern<Index, Offset> pattern;
  Grouping grouping;
  std::int64_t items;
  std::int64_t stride;  ///< An item is one group out of this many.
  std::int64_t limit;
  std::int64_t* counts;  ///< Written if there are no `keys`, and otherwise read as their offsets.
  Index* keys;
  Cursor* cursors = nullptr;
  int items_per_team = 0;

  KOKKOS_FUNCTION Cursor advance(Index row, Index taken, std::int64_t threshold) const {
    const Index anchor = grouping.period > 1 ? row - row % grouping.period : row * grouping.period;
    const Index* const columns = pattern.columns + pattern.offsets[row];
    for (const Offset length = pattern.length(row); taken < length; ++taken) {
      if (const Index head = columns[taken] - anchor; head >= threshold) return {taken, head};
    }
    return {taken, past_end};
  }

  template <class Team>
  KOKKOS_FUNCTION void merge(const Team& team, std::int64_t item) const {
    // The pick within a stride is scattered, so that a sample cannot fall in step with a grid.
    const auto first = static_cast<Index>((item * stride + scramble(item) % stride) * grouping.height);
    const int height = Kokkos::min(grouping.height, pattern.rows - first);
    Cursor* const own = cursors + item * grouping.height;
    Index* const out = keys == nullptr ? nullptr : keys + counts[item];
    std::int64_t threshold = INT64_MIN;
    std::int64_t count = 0;
    for (; count < limit; ++count) {
      Index least = past_end;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, height),
          [&](int i, Index& smallest) {
            Cursor cursor = count == 0 ? Cursor{-1, 0} : own[i];
            if (count == 0 || (cursor.head < threshold && cursor.head != past_end)) {
              own[i] = cursor = advance(first + i, cursor.taken + 1, threshold);
            }
            smallest = Kokkos::min(smallest, cursor.head);
          },
          Kokkos::Min<Index>(least));
      if (least == past_end) break;
      const Index key = grouping.divisor == 1 ? least : least / grouping.divisor;
      if (out != nullptr) Kokkos::single(Kokkos::PerThread(team), [&] { out[count] = key; });
      threshold = (std::int64_t{key} + 1) * grouping.divisor;
    }
    if (out == nullptr) Kokkos::single(Kokkos::PerThread(team), [&] { counts[item] = count; });
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = std::int64_t{team.league_rank()} * items_per_team;
    const auto here = static_cast<int>(Kokkos::min<std::int64_t>(items_per_team, items - first));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, here), [&](int i) { merge(team, first + i); });
  }

  template <class Exec>
  void run(const Exec& exec) {
    const auto workspace = allocate<Cursor>(exec, "lacuna::merge_rows::cursors", items * grouping.height);
    const auto lanes = static_cast<int>(std::bit_ceil<unsigned>(std::min(grouping.height, Warp::lanes)));
    cursors = workspace.data();
    items_per_team = team_lanes / lanes;
    Kokkos::parallel_for("lacuna::merge_rows", teams<team_lanes>(exec, divide_up(items, items_per_team), lanes), *this);
    exec.fence("lacuna::merge_rows");
  }
};

template <class Space, class Index, class Offset>
typename RowGroups<Space, Index, Offset>::Counts RowGroups<Space, Index, Offset>::count() const {
  const std::int64_t groups = divide_up(pattern.rows, grouping.height);
  const auto offsets = allocate<std::int64_t>(exec, "lacuna::merge_rows::offsets", groups + 1);
  MergeRows<Index, Offset>{pattern, grouping, groups, 1, INT64_MAX, offsets.data(), nullptr}.run(exec);
  return {offsets, counts_to_offsets(exec, offsets.data(), groups)};
}

template <class Space, class Index, class Offset>
Vector<Index, Space> RowGroups<Space, Index, Offset>::list(const char* label, const Counts& counts) const {
  if (counts.total == 0) return {};
  const auto keys = allocate<Index>(exec, label, counts.total);
  const std::int64_t groups = divide_up(pattern.rows, grouping.height);
  MergeRows<Index, Offset>{pattern, grouping, groups, 1, INT64_MAX, counts.offsets.data(), keys.data()}.run(exec);
  return keys;
}

template <class Space, class Index, class Offset>
std::int64_t RowGroups<Space, Index, Offset>::estimate(std::int64_t limit) const {
  constexpr std::int64_t wanted_samples = 1024;
  const std::int64_t groups = divide_up(pattern.rows, grouping.height);
  if (groups == 0) return 0;
  const std::int64_t stride = std::max<std::int64_t>(1, groups / wanted_samples);
  const std::int64_t samples = groups / stride;
  const auto counts = allocate<std::int64_t>(exec, "lacuna::merge_rows::samples", samples + 1);
  MergeRows<Index, Offset>{pattern, grouping, samples, stride, limit, counts.data(), nullptr}.run(exec);
  const auto sampled = static_cast<double>(counts_to_offsets(exec, counts.data(), samples));
  return static_cast<std::int64_t>(sampled * (static_cast<double>(groups) / static_cast<double>(samples)));
}

template <class Space, class Index, class Offset>
BlockEstimate estimate_blocks(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                              std::size_t scalar_bytes) {
  // A merge is sequential, and one huge block row should not decide for the whole matrix anyway.
  constexpr std::int64_t most_blocks = 1024;
  const auto bytes = [&](const BlockEstimate& estimate) {
    return estimate.blocks * (estimate.size * estimate.size * scalar_bytes + sizeof(Index));
  };
  BlockEstimate best{};
  for (int size = 2; size <= 6; ++size) {
    const RowGroups<Space, Index, Offset> groups{exec, pattern, Grouping::blocks(size)};
    const BlockEstimate estimate{size, groups.estimate(most_blocks)};
    if (size == 2 || bytes(estimate) < bytes(best)) best = estimate;
  }
  return best;
}

#define INSTANTIATE(Space, Index, Offset)          \
  template struct RowGroups<Space, Index, Offset>; \
  LACUNA_INSTANTIATE(estimate_blocks<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
