// Gives each row a label that depends on the labels of the rows that it needs, as a sequential sweep would.
//
// The rows are cut into runs in which each row needs the one before it, so that walking a run in order adds no wait. A
// group of lanes walks a run and polls the labels. Warps draw their runs in order from a counter, so whatever one
// waits for belongs to a warp that has started. No lane ever blocks, since it may need another lane of its warp.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/backend/polling.hpp"
#include "device/teams.hpp"
#include "device/warp_exchange.hpp"
#include "graph/label_rules.hpp"
#include "graph/row_parts.hpp"

namespace lacuna::detail {

template <class Rule, class Index, class Offset>
struct Wavefront {
  using Tally = typename Rule::Tally;

  RowParts<Index, Offset> parts;
  Part part;
  const Index* run_starts;
  Index runs;
  int shift;
  Index* labels;
  Index* ticket;

  /// Notes a batch of the entries from `next` on, one in each 2^shift, and returns whether all had labels.
  KOKKOS_FORCEINLINE_FUNCTION bool note_batch(const RowSpan<Index, Offset>& span, Index next, Index attempt,
                                              Tally& tally) const {
    Index needed[wavefront_batch];
    LACUNA_UNROLL
    for (int i = 0; i < wavefront_batch; ++i) {
      const bool wanted = (i << shift) < span.count - next;
      needed[i] = load_if(wanted, parts.pattern.columns, span[wanted ? next + (i << shift) : 0], Index{-1});
    }
    Index found[wavefront_batch];
    LACUNA_UNROLL
    for (int i = 0; i < wavefront_batch; ++i) found[i] = needed[i] < 0 ? unlabelled : load_fresh(labels + needed[i]);
    bool complete = true;
    LACUNA_UNROLL
    for (int i = 0; i < wavefront_batch; ++i) {
      complete = complete && (needed[i] < 0 || found[i] != unlabelled);
      tally = Rule::note(tally, found[i], attempt);
    }
    return complete;
  }

  KOKKOS_FORCEINLINE_FUNCTION void walk(Index place, Index end) const {
    const int member = lane_in_step() & ((1 << shift) - 1);
    const auto span_at = [&](Index i) {
      return i < end ? parts.span(part, parts.row_at(part, i)) : RowSpan<Index, Offset>{};
    };
    auto span = span_at(place);
    auto following = span_at(place + 1);
    Index next = member;
    Index attempt = 0;
    Tally tally = 0;
    Patience patience;
    while (any_lane(place < end)) {
      const bool moved = next < span.count && note_batch(span, next, attempt, tally);
      if (moved) next += Kokkos::min(wavefront_batch << shift, span.count - next);
      const bool read = all_in_group(next >= span.count, shift) && place < end;
      if (!any_lane(read || moved)) {
        patience.back_off(wavefront_nap_nanoseconds);
        continue;
      }
      patience = {};
      if (!any_lane(read)) continue;
      tally = merge_group(tally, shift, [](Tally a, Tally b) { return Rule::merge(a, b); });
      if (!read) continue;

      const Index label = Rule::settle(tally, attempt++);
      next = member;
      tally = 0;
      if (label == unlabelled) continue;
      if (member == 0) store_fresh(labels + parts.row_at(part, place), label);
      attempt = 0;
      span = following;
      following = span_at(++place + 1);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int abreast = lanes_in_step<typename Team::execution_space> >> shift;
    for (;;) {
      Index drawn = 0;
      Kokkos::single(
          Kokkos::PerThread(team), [&](Index& number) { number = Kokkos::atomic_fetch_add(ticket, Index{1}); }, drawn);
      // The last draws may wrap.
      const std::int64_t first = std::int64_t{static_cast<std::uint32_t>(drawn)} * abreast;
      if (first >= runs) return;
      const std::int64_t run = first + (lane_in_step() >> shift);
      walk(run < runs ? run_starts[run] : 0, run < runs ? run_starts[run + 1] : 0);
    }
  }
};

/// Fills `starts`, which has room for rows + 1, clears the labels and the ticket, and returns the number of runs.
template <class Exec, class Index, class Offset>
Index find_runs(const Exec& exec, const RowParts<Index, Offset>& parts, Part part, Index* starts, Index* labels,
                Index* ticket) {
  Index runs = 0;
  Kokkos::parallel_scan(
      "lacuna::wavefront::runs", Range<Exec>(launchable(exec), 0, parts.pattern.rows),
      KOKKOS_LAMBDA(std::int64_t i, Index & before, bool last_pass) {
        const auto place = static_cast<Index>(i);
        const auto span = parts.span(part, parts.row_at(part, place));
        if (span.count == 0 || parts.pattern.columns[span[span.count - 1]] != parts.row_at(part, place - 1)) {
          if (last_pass) starts[before] = place;
          ++before;
        }
        if (!last_pass) return;
        labels[place] = unlabelled;
        if (place + 1 < parts.pattern.rows) return;
        starts[before] = parts.pattern.rows;
        *ticket = 0;
      },
      runs);
  return runs;
}

/// Waits for `exec`.
template <class Rule, class Exec, class Index, class Offset>
void label_by_wavefront(const char* label, const Exec& exec, const RowParts<Index, Offset>& parts, Part part,
                        const TriangleProfile& profile, Index* labels) {
  const Index rows = parts.pattern.rows;
  const auto starts = allocate<Index>(exec, "lacuna::wavefront::runs", std::int64_t{rows} + 2);
  Index* const ticket = starts.data() + rows + 1;
  const Index runs = find_runs(exec, parts, part, starts.data(), labels, ticket);

  // On a CPU one thread walks all the runs, and so never waits.
  constexpr int lanes = lanes_in_step<Exec> == 1 ? 1 : wavefront_lanes;
  const WavefrontShape shape = shape_wavefront(profile, runs, lanes_in_step<Exec>, exec.concurrency());
  Kokkos::parallel_for(label, teams<lanes, resident_wavefront_teams>(exec, shape.teams, lanes_in_step<Exec>),
                       Wavefront<Rule, Index, Offset>{parts, part, starts.data(), runs, shape.shift, labels, ticket});
  exec.fence(label);
}

}  // namespace lacuna::detail
