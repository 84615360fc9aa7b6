// What one warp does with a slice.
//
// A solve is bound by the time from one level's store to the next level's load. So a lane holds all its entries in
// registers before it waits, and then has nothing left to do but a few multiplications.
#pragma once

#include "device/backend/cache_hints.hpp"
#include "device/sum_products.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/sweep/row_update.hpp"
#include "kernels/sweep/slices.hpp"
#include "kernels/sweep/unknowns.hpp"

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
  const RowPlace* places;
  const Scalar* matrix_values;
  const std::int32_t* matrix_columns;
  int direction;
  bool unit_diagonal;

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
        arrivals(from.arrivals.data()),
        places(from.places.size() > 0 ? from.places.data() : nullptr),
        matrix_values(from.matrix_values),
        matrix_columns(from.matrix_columns),
        direction(from.part == Part::upper ? -1 : 1),
        unit_diagonal(from.unit_diagonal) {}

  /// `Depth` is at least that of the slice. No sum depends on it.
  template <int Depth>
  struct Entries {
    std::int32_t column[Depth];
    Scalar value[Depth];
  };

  template <int Depth = slice_depth>
  KOKKOS_FORCEINLINE_FUNCTION Entries<Depth> load_entries(const Slice& slice, int lane) const {
    Entries<Depth> entries;
    const int depth = lane < slice.lanes() ? slice.depth : 0;
    LACUNA_UNROLL
    for (int step = 0; step < Depth; ++step) {
      entries.column[step] = load_once_if(step < depth, columns + slice.first_slot, step * slice.lanes() + lane, -1);
      entries.value[step] = load_once_if(step < depth, values + slice.first_slot, step * slice.lanes() + lane);
    }
    return entries;
  }

  KOKKOS_FORCEINLINE_FUNCTION RowPlace place_of(const Slice& slice, int lane) const {
    return lane < slice.lanes() ? places[slice.position_of(lane)] : RowPlace{0, 0, 0};
  }

  template <int Depth = slice_depth>
  KOKKOS_FORCEINLINE_FUNCTION Entries<Depth> load_entries(const Slice& slice, int lane, const RowPlace& place) const {
    Entries<Depth> entries;
    const int depth = lane < slice.lanes() ? slice.depth : 0;
    const int first = slice.piece * slice_entries + slice.member(lane);
    const Scalar* const own = matrix_values + (first < place.count ? place.first + direction * first : 0);
    LACUNA_UNROLL
    for (int step = 0; step < Depth; ++step) {
      entries.column[step] = load_once_if(step < depth, columns + slice.first_slot, step * slice.lanes() + lane, -1);
    }
    LACUNA_UNROLL
    for (int step = 0; step < Depth; ++step) {
      const int distance = step << slice.shift;
      entries.value[step] = load_if(distance < place.count - first, own, direction * distance);
    }
    return entries;
  }

  /// A lane's share of the row's other triangle times `pass.multiplied`.
  KOKKOS_FORCEINLINE_FUNCTION Scalar multiply_others(const Slice& slice, int lane, const RowPlace& place) const {
    constexpr int batch = 4;
    const std::int64_t begin = direction > 0 ? place.first + place.count + 1 : place.first - place.count - place.others;
    Scalar sum(0);
    LACUNA_NO_UNROLL
    for (int first = slice.member(lane); first < place.others; first += batch << slice.shift) {
      std::int32_t wanted[batch];
      Scalar stored[batch];
      LACUNA_UNROLL
      for (int step = 0; step < batch; ++step) {
        const int entry = first + (step << slice.shift);
        wanted[step] = load_if(entry < place.others, matrix_columns + begin, entry, -1);
        stored[step] = load_if(entry < place.others, matrix_values + begin, entry);
      }
      sum += sum_products(stored, wanted, pass.multiplied);
    }
    return sum;
  }

  /// Waits for the unknown at `column(step)`, for each step. A negative column gives 0.
  template <int Depth, class Column>
  KOKKOS_FORCEINLINE_FUNCTION static void poll(const Scalar* unknowns, const Column& column, Scalar (&known)[Depth]) {
    LACUNA_UNROLL
    for (int step = 0; step < Depth; ++step) {
      known[step] = column(step) < 0 ? Scalar(0) : pending<Scalar>();
    }
    for (Patience patience;; patience.pause()) {
      LACUNA_UNROLL
      for (int step = 0; step < Depth; ++step) {
        if (is_pending(known[step])) known[step] = peek(unknowns + column(step));
      }
      bool waits = false;
      LACUNA_UNROLL
      for (const Scalar& each : known) waits |= is_pending(each);
      if (!any_lane(waits)) break;
    }
  }

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar multiply(const Entries<Depth>& entries, const Scalar (&known)[Depth]) {
    Scalar sums[2] = {Scalar(0), Scalar(0)};
    LACUNA_UNROLL
    for (int step = 0; step < Depth; ++step)
      sums[step % 2] = multiply_add(entries.value[step], known[step], sums[step % 2]);
    return sums[0] + sums[1];
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar sum_entries(const Entries<slice_depth>& entries, const Scalar* unknowns,
                                                 int gate) const {
    Scalar known[slice_depth];
    if constexpr (Polls) {
      if (gate >= 0) wait_for(unknowns + gate);
      poll(
          unknowns, [&](int step) { return entries.column[step]; }, known);
    } else {
      LACUNA_UNROLL
      for (int step = 0; step < slice_depth; ++step) {
        known[step] = entries.column[step] < 0 ? Scalar(0) : unknowns[entries.column[step]];
      }
    }
    return multiply(entries, known);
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

  /// Takes the sum over a row's lanes in this slice. Returns whether this lane now has that of the whole row.
  KOKKOS_FORCEINLINE_FUNCTION bool completes_row(const Slice& slice, std::int32_t number, int vector, bool last_lane,
                                                 Scalar& sum) const {
    const std::int64_t first_piece = std::int64_t{vector} * count + number - slice.piece;
    return (slice.pieces == 1 || join_pieces(slice, first_piece, last_lane, sum)) && last_lane;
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

  KOKKOS_FORCEINLINE_FUNCTION void load_pivot(const Slice& slice, int lane, const RowPlace& place, Row& row) const {
    const bool stored = slice.ends_row(lane) && !unit_diagonal;
    row.pivot = load_if(stored, matrix_values + (stored ? place.first : 0), direction * place.count, Scalar(1));
  }

  KOKKOS_FORCEINLINE_FUNCTION RowUpdate<Scalar> update_of(const Row& row) const {
    return {row.pivot, pass.relaxation, row.old};
  }

  KOKKOS_FORCEINLINE_FUNCTION void hand_out(const Row& row, int vector, const Scalar& value, const Scalar& sum) const {
    if (pass.x.data != nullptr) pass.x(row.index, vector) = value;
    if (pass.sums != nullptr) pass.sums[row.index] = pass.subtracts ? row.b - sum : sum;
    if (pass.next_unknowns == nullptr) return;
    pass.next_unknowns[row.position] = pending<Scalar>();
    if (row.position == 0) *pass.next_ticket = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Row& row, const RowUpdate<Scalar>& update, const Scalar& sum,
                                          Scalar* unknowns, int vector) const {
    Scalar value(0);
    if (pass.b.data != nullptr) {
      value = update(row.b - row.other_sum - sum, pass.relaxation);
      if (fills_unknowns) publish(unknowns + row.position, value);
    }
    hand_out(row, vector, value, sum);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take(std::int32_t number, int vector) const {
    const Slice slice = slices[number];
    auto* const unknowns = const_cast<Scalar*>(computed(&pass.unknowns(0, vector)));
    GroupSum<Scalar> group;
    GroupSum<Scalar> others;
    play_lanes(slice.lanes(), [&](int lane) {
      const bool last_lane = slice.ends_row(lane);
      const std::int32_t position = slice.position_of(lane);
      const auto completes = [&](Scalar& sum) {
        sum = group.add(sum, lane, slice.shift);
        return completes_row(slice, number, vector, last_lane, sum);
      };
      if (Polls || is_gpu<ExecutionSpaceOf<Space>> || places != nullptr) {
        const std::int32_t index = load_once_if(last_lane, rows, position);
        const RowPlace place = places != nullptr ? place_of(slice, lane) : RowPlace{};
        const auto entries = places != nullptr ? load_entries(slice, lane, place) : load_entries(slice, lane);
        Row row = load_row(position, index, last_lane, vector);
        if (places != nullptr) load_pivot(slice, lane, place, row);
        if (Polls && pass.multiplied != nullptr)
          row.other_sum = others.add(multiply_others(slice, lane, place), lane, slice.shift);
        if constexpr (Polls) {
          const RowUpdate<Scalar> before_wait = update_of(row);
          Scalar sum = sum_entries(entries, unknowns, slice.gate);
          if (completes(sum)) finish(row, before_wait, sum, unknowns, vector);
        } else {
          Scalar sum = sum_entries(entries, unknowns, slice.gate);
          if (completes(sum)) finish(row, update_of(row), sum, unknowns, vector);
        }
      } else {
        if (last_lane && pass.b.data != nullptr && position + Warp::lanes < pass.b.length) {
          prefetch(&pass.b(rows[position + Warp::lanes], vector));
        }
        Scalar sum = stream_entries(slice, lane, unknowns);
        if (!completes(sum)) return;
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

}  // namespace lacuna::detail
