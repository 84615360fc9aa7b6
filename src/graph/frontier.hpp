// Gives each row the label that graph/wavefront.hpp would, with no thread waiting for another: Kahn's topological sort
// (Commun. ACM 5, 1962). A row joins a queue when the last of the rows that it needs has been labelled, so the queue
// holds one level after another. A wide level takes a launch, and a run of narrow ones a single team.
#pragma once

#include "device/backend/polling.hpp"
#include "device/fill.hpp"
#include "device/scan.hpp"
#include "device/teams.hpp"
#include "device/warp_exchange.hpp"
#include "graph/label_rules.hpp"
#include "graph/row_parts.hpp"

namespace lacuna::detail {

/// The rows of the queue that are ready and have no label yet.
template <class Index>
struct QueueRange {
  Index begin;
  Index end;
};

template <class Rule, class Index, class Offset>
struct Frontier {
  using Tally = typename Rule::Tally;

  RowParts<Index, Offset> parts;
  Part part;
  const Offset* dependent_starts;
  const Index* dependents;
  Index* unmet;  ///< For each row, how many of the rows that it needs have no label.
  Index* queue;
  QueueRange<Index>* ready;
  Index* labels;
  int shift;  ///< 2^shift lanes share a row.
  QueueRange<Index> level = {};

  /// All the lanes of a warp call this. Those without a row give -1.
  KOKKOS_FORCEINLINE_FUNCTION void label_row(Index row) const {
    const int member = lane_in_step() & ((1 << shift) - 1);
    const auto span = row < 0 ? RowSpan<Index, Offset>{} : parts.span(part, row);
    Index label = unlabelled;
    for (Index attempt = 0; any_lane(label == unlabelled); ++attempt) {
      Tally tally = 0;
      for (std::int64_t k = member; k < span.count && label == unlabelled; k += 1 << shift)
        tally = Rule::note(tally, labels[parts.pattern.columns[span[static_cast<Index>(k)]]], attempt);
      tally = merge_group(tally, shift, [](Tally a, Tally b) { return Rule::merge(a, b); });
      if (label == unlabelled) label = Rule::settle(tally, attempt);
    }
    if (row < 0) return;
    if (member == 0) labels[row] = label;
    for (auto k = std::int64_t{dependent_starts[row]} + member; k < dependent_starts[row + 1]; k += 1 << shift) {
      if (Kokkos::atomic_fetch_sub(unmet + dependents[k], Index{1}) == 1)
        queue[Kokkos::atomic_fetch_add(&ready->end, Index{1})] = dependents[k];
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int abreast = lanes_in_step<typename Team::execution_space> >> shift;
    const std::int64_t step = std::int64_t{team.league_size()} * team.team_size() * abreast;
    QueueRange<Index> rows = level;
    do {
      const std::int64_t warp = std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
      for (std::int64_t first = rows.begin + warp * abreast; first < rows.end; first += step) {
        const std::int64_t place = first + (lane_in_step() >> shift);
        label_row(place < rows.end ? queue[place] : -1);
      }
      rows.begin = rows.end;
      if (team.league_size() > 1) break;
      team.team_barrier();
      rows.end = load_fresh(&ready->end);
      team.team_barrier();
    } while (rows.end > rows.begin && rows.end - rows.begin <= frontier_rounds * step);
    if (team.league_rank() == 0) Kokkos::single(Kokkos::PerTeam(team), [&] { ready->begin = rows.begin; });
  }
};

/// Waits for `exec`.
template <class Rule, class Exec, class Index, class Offset>
static void label_by_frontier(const char* label, const Exec& exec, const RowParts<Index, Offset>& parts, Part part,
                              const TriangleProfile& profile, Index* labels) {
  using Space = typename Exec::memory_space;
  const Index rows = parts.pattern.rows;
  // Each row's count lies one place on, where the filling then moves its start to that of the next row.
  const auto starts = allocate_filled<Offset, Space>(exec, "lacuna::frontier::starts", std::int64_t{rows} + 2, 0);
  const auto dependents = allocate<Index>(exec, "lacuna::frontier::dependents", profile.entries);
  const auto unmet = allocate<Index>(exec, "lacuna::frontier::unmet", rows);
  const auto queue = allocate<Index>(exec, "lacuna::frontier::queue", rows);
  const auto ready = allocate_filled<QueueRange<Index>, Space>(exec, "lacuna::frontier::ready", 1, {0, 0});
  const auto pattern = parts.pattern;
  const int side = part == Part::lower ? 1 : -1;
  for_each_entry(
      "lacuna::frontier::count", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        if (side * (row - pattern.columns[k]) > 0) Kokkos::atomic_add(&starts(pattern.columns[k] + 1), Offset{1});
      });
  counts_to_offsets(exec, starts.data() + 1, rows);
  for_each_entry(
      "lacuna::frontier::fill", exec, pattern, KOKKOS_LAMBDA(Index row, std::int64_t k) {
        if (side * (row - pattern.columns[k]) > 0)
          dependents(Kokkos::atomic_fetch_add(&starts(pattern.columns[k] + 1), Offset{1})) = row;
      });
  for_each_index(
      "lacuna::frontier::sources", exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        unmet(row) = parts.span(part, static_cast<Index>(row)).count;
        if (unmet(row) == 0) queue(Kokkos::atomic_fetch_add(&ready(0).end, Index{1})) = static_cast<Index>(row);
      });

  const int shift = labelling_shift(profile, lanes_in_step<Exec>);
  Frontier<Rule, Index, Offset> kernel{
      parts, part, starts.data(), dependents.data(), unmet.data(), queue.data(), ready.data(), labels, shift};
  for (kernel.level = fetch(exec, ready.data()); kernel.level.begin < kernel.level.end;
       kernel.level = fetch(exec, ready.data())) {
    const int count = frontier_teams(kernel.level.end - kernel.level.begin, shift, is_gpu<Exec>, exec.concurrency());
    Kokkos::parallel_for(label, teams<frontier_lanes>(exec, count), kernel);
  }
}

}  // namespace lacuna::detail
