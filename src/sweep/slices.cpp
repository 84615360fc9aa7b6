// A solve is bound by the time from one level's store to the next level's load. So a lane holds all its entries in
// registers before it waits, and then has nothing left to do but a few multiplications.
#include "sweep/slices.hpp"

#include "core/instantiate.hpp"
#include "platform/cache_hints.hpp"
#include "platform/lock_step.hpp"
#include "sweep/row_update.hpp"
#include "sweep/unknowns.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, bool Polls>
struct SliceWork {
  SlicePass<Scalar, Space> pass;
  bool fills_unknowns;
  std::int32_t count;
  std::int64_t slots;
  const Slice* slices;
  const std::int32_t* rows;
  const std::int32_t* columns;
  const Scalar* values;
  const Scalar* diagonal;
  Scalar* piece_sums;
  std::int32_t* arrivals;

  SliceWork(const Slices<Scalar, Space>& from, const SlicePass<Scalar, Space>& asked)
      : pass(asked),
        fills_unknowns(from.part != Part::both),
        count(static_cast<std::int32_t>(from.layout.slices.size())),
        slots(from.layout.slots),
        slices(from.layout.slices.data()),
        rows(from.layout.rows.data()),
        columns(from.columns.data()),
        values(from.values.data()),
        diagonal(from.diagonal.size() > 0 ? from.diagonal.data() : nullptr),
        piece_sums(from.piece_sums.data()),
        arrivals(from.arrivals.data()) {}

  struct Entries {
    std::int32_t column[slice_depth];
    Scalar value[slice_depth];
  };

  KOKKOS_FORCEINLINE_FUNCTION Entries load_entries(const Slice& slice, int lane) const {
    Entries entries;
    const int depth = lane < slice.lanes() ? slice.depth : 0;
    LACUNA_UNROLL
    for (int step = 0; step < slice_depth; ++step) {
      entries.column[step] = load_once_if(step < depth, columns + slice.first_slot, step * slice.lanes() + lane, -1);
      entries.value[step] = load_once_if(step < depth, values + slice.first_slot, step * slice.lanes() + lane);
    }
    return entries;
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_entries(const Entries& entries, const Scalar* unknowns, int gate) const {
    Scalar known[slice_depth];
    if constexpr (Polls) {
      if (gate >= 0) wait_for(unknowns + gate);
      LACUNA_UNROLL
      for (int step = 0; step < slice_depth; ++step) {
        known[step] = entries.column[step] < 0 ? Scalar(0) : pending<Scalar>();
      }
      for (Patience patience;; patience.pause()) {
        LACUNA_UNROLL
        for (int step = 0; step < slice_depth; ++step) {
          if (is_pending(known[step])) known[step] = peek(unknowns + entries.column[step]);
        }
        bool waits = false;
        LACUNA_UNROLL
        for (const Scalar& each : known) waits |= is_pending(each);
        if (!any_lane(waits)) break;
      }
    } else {
      LACUNA_UNROLL
      for (int step = 0; step < slice_depth; ++step) {
        known[step] = entries.column[step] < 0 ? Scalar(0) : unknowns[entries.column[step]];
      }
    }
    Scalar sums[2] = {Scalar(0), Scalar(0)};
    LACUNA_UNROLL
    for (int step = 0; step < slice_depth; ++step) sums[step % 2] += entries.value[step] * known[step];
    return sums[0] + sums[1];
  }

  /// For a CPU that waits for nothing. The rows of a colour lie far apart, so it prefetches their unknowns too.
  KOKKOS_FORCEINLINE_FUNCTION Scalar stream_entries(const Slice& slice, int lane, const Scalar* unknowns) const {
    prefetch(values, slice.first_slot + entries_ahead + lane * slice.depth);
    prefetch(columns, slice.first_slot + entries_ahead + lane * slice.depth);
    const std::int64_t ahead = slice.first_slot + 2 * slice_entries <= slots ? slice_entries : 0;
    const std::int64_t stride = slice.lanes();
    const std::int32_t* const column = columns + slice.first_slot + lane;
    const Scalar* const value = values + slice.first_slot + lane;
    Scalar sum(0);
    for (std::int64_t k = 0; k < slice.depth * stride; k += stride) {
      prefetch(unknowns, column[k + ahead]);
      if (column[k] >= 0) sum += value[k] * unknowns[column[k]];
    }
    return sum;
  }

  /// Takes the sum of one piece from the last lane. If this piece is the last of its row to be done, gives that lane
  /// the sum of all of them, added in a fixed order, and returns true.
  KOKKOS_FORCEINLINE_FUNCTION bool join_pieces(const Slice& slice, std::int64_t first, bool last_lane,
                                               Scalar& sum) const {
    bool completes = false;
    if (last_lane) {
      publish(piece_sums + first + slice.piece, sum);
      Kokkos::memory_fence();
      completes = Kokkos::atomic_fetch_add(arrivals + first, 1) == slice.pieces - 1;
      if (completes) store_fresh(arrivals + first, 0);
    }
    if (!any_lane(completes)) return false;
    Kokkos::memory_fence();
    constexpr int stride = lanes_in_step<ExecutionSpaceOf<Space>>;
    Scalar part(0);
    LACUNA_NO_UNROLL
    for (int piece = lane_in_step(); piece < slice.pieces; piece += stride) part += peek(piece_sums + first + piece);
    sum = merge_group(part, slice.shift, [](const Scalar& a, const Scalar& b) { return a + b; });
    return true;
  }

  /// What the last lane of a row needs beside the sum.
  struct Row {
    std::int32_t position;
    std::int32_t index;
    Scalar pivot;
    Scalar b;
    Scalar other_sum;
    Scalar old;
  };

  KOKKOS_FORCEINLINE_FUNCTION Row load_row(std::int32_t position, std::int32_t row, bool last_lane, int vector) const {
    const bool updates = last_lane && pass.b.data != nullptr;
    return {position,
            row,
            load_once_if(updates && diagonal != nullptr, diagonal, position, Scalar(1)),
            updates ? pass.b(row, vector) : Scalar(0),
            updates && pass.other_sums != nullptr ? pass.other_sums[row] : Scalar(0),
            old_if_kept(updates ? pass.old : nullptr, row, pass.relaxation)};
  }

  KOKKOS_FORCEINLINE_FUNCTION RowUpdate<Scalar> update_of(const Row& row) const {
    return {row.pivot, pass.relaxation, row.old};
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Row& row, const RowUpdate<Scalar>& update, const Scalar& sum,
                                          Scalar* unknowns, int vector) const {
    if (pass.b.data != nullptr) {
      const Scalar value = update(row.b - row.other_sum - sum, pass.relaxation);
      if (fills_unknowns) publish(unknowns + row.position, value);
      if (pass.x.data != nullptr) pass.x(row.index, vector) = value;
    }
    if (pass.sums != nullptr) pass.sums[row.index] = sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(std::int32_t number, int vector) const {
    const Slice slice = slices[number];
    auto* const unknowns = const_cast<Scalar*>(computed(&pass.unknowns(0, vector)));
    GroupSum<Scalar> group;
    play_lanes(slice.lanes(), [&](int lane) {
      const bool last_lane = lane < slice.lanes() && ((lane + 1) & ((1 << slice.shift) - 1)) == 0;
      const std::int32_t position = slice.position + (lane >> slice.shift);
      const auto completes_row = [&](Scalar& sum) {
        sum = group.add(sum, lane, slice.shift);
        const std::int64_t first_piece = std::int64_t{vector} * count + number - slice.piece;
        return (slice.pieces == 1 || join_pieces(slice, first_piece, last_lane, sum)) && last_lane;
      };
      if constexpr (Polls || is_gpu<ExecutionSpaceOf<Space>>) {
        const std::int32_t index = load_once_if(last_lane, rows, position);
        const Entries entries = load_entries(slice, lane);
        const Row row = load_row(position, index, last_lane, vector);
        if constexpr (Polls) {
          const RowUpdate<Scalar> before_wait = update_of(row);
          Scalar sum = sum_entries(entries, unknowns, slice.gate);
          if (completes_row(sum)) finish(row, before_wait, sum, unknowns, vector);
        } else {
          Scalar sum = sum_entries(entries, unknowns, slice.gate);
          if (completes_row(sum)) finish(row, update_of(row), sum, unknowns, vector);
        }
      } else {
        if (last_lane && pass.b.data != nullptr && position + slice_lanes < pass.b.length) {
          prefetch(&pass.b(rows[position + slice_lanes], vector));
        }
        Scalar sum = stream_entries(slice, lane, unknowns);
        if (!completes_row(sum)) return;
        const Row row = load_row(position, rows[position], true, vector);
        finish(row, update_of(row), sum, unknowns, vector);
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t slice) const {
    LACUNA_NO_UNROLL
    for (int vector = 0; vector < pass.unknowns.count; ++vector) take(static_cast<std::int32_t>(slice), vector);
  }
};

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
                         teams<slices_per_team * slice_lanes>(exec, divide_up(end - begin, slices_per_team),
                                                              lanes_in_step<ExecutionSpaceOf<Space>>),
                         *this);
  }
};

template <class Scalar, class Space>
void Slices<Scalar, Space>::solve(const Exec& exec, SweepVariant variant, const Pass& pass) const {
  static const std::string label = "lacuna::sweep::polled";
  if (variant == SweepVariant::by_level) return take_stages(exec, 0, layout.stages() - 1, pass);
  mark_pending(exec, pass.unknowns, ticket.data());
  Kokkos::parallel_for(label, teams<slices_per_team * slice_lanes>(exec, team_count, lanes_in_step<Exec>),
                       PolledSlices<Scalar, Space>{{*this, pass}, ticket.data()});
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
