// The rows are counting-sorted by a key of stage and kind, with a counter for each key in each chunk of rows. That
// keeps neighbours together. Their exact order depends on timing, but no row's arithmetic depends on its position.
#include "kernels/sweep/slice_layout.hpp"

#include "device/backend/polling.hpp"
#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "device/teams.hpp"

namespace lacuna::detail {

template <class Index, class Offset>
struct RowSorter {
  static constexpr int lanes = 128;

  RowParts<Index, Offset> parts;
  Part part;
  Index* stages;
  int kinds;
  std::int64_t keys;
  Index strip_rows;
  Index chunk_rows;
  std::int64_t chunks;  ///< Of a strip.
  Index* cursors;       ///< For each key, one for each chunk of its strip.
  Index* first_rows;    ///< For each key, and one more.
  Index* first_slices;  ///< The same. For rows in pieces it is a cursor.
  Index* rows = nullptr;
  Slice* slices = nullptr;

  KOKKOS_FUNCTION void count(Index row) const {
    const Index entries = parts.count(part, row);
    const int kind = kind_of_row(entries);
    const std::int64_t key = std::int64_t{stages[row]} * kinds + kind;
    Kokkos::atomic_inc(cursors + key * chunks + row % strip_rows / chunk_rows);
    if (kind == in_pieces)
      Kokkos::atomic_add(first_slices + key, static_cast<Index>(divide_up(entries, slice_entries)));
  }

  /// Once the cursors are offsets.
  KOKKOS_FUNCTION void count_slices(std::int64_t key) const {
    first_rows[key] = cursors[key * chunks];
    const auto kind = static_cast<int>(key % kinds);
    if (key == keys || kind == in_pieces) return;
    first_slices[key] =
        static_cast<Index>(divide_up(cursors[(key + 1) * chunks] - first_rows[key], Warp::lanes >> kind));
  }

  /// The position that is the same share of the way through an earlier stage.
  KOKKOS_FUNCTION Index gate_of(Index stage, Index position) const {
    if (stage < gate_lag) return -1;
    const auto start = [&](std::int64_t i) -> std::int64_t { return first_rows[i * kinds]; };
    const std::int64_t earlier = start(stage - gate_lag);
    return static_cast<Index>(earlier + (position - start(stage)) * (start(stage - gate_lag + 1) - earlier) /
                                            (start(stage + 1) - start(stage)));
  }

  KOKKOS_FUNCTION void place(Index row, std::int64_t chunk) const {
    const Index entries = parts.count(part, row);
    const int kind = kind_of_row(entries);
    const Index stage = stages[row];
    const std::int64_t key = std::int64_t{stage} * kinds + kind;
    const Index position = Kokkos::atomic_fetch_add(cursors + key * chunks + chunk, Index{1});
    rows[position] = row;
    if (part != Part::both) stages[row] = position;

    const int shift = Kokkos::min(kind, +Warp::shift);
    const Index rank = position - first_rows[key];
    const Index pieces = kind == in_pieces ? static_cast<Index>(divide_up(entries, slice_entries)) : 1;
    Slice* const first = slices + (kind == in_pieces ? Kokkos::atomic_fetch_add(first_slices + key, pieces)
                                                     : first_slices[key] + (rank >> (Warp::shift - shift)));
    for (Index piece = 0; piece < pieces; ++piece) {
      Slice& slice = first[piece];
      const int depth = (Kokkos::min(entries - piece * slice_entries, +slice_entries) + (1 << shift) - 1) >> shift;
      if (load_fresh(&slice.depth) < depth) Kokkos::atomic_max(&slice.depth, depth);
      if ((rank & ((Warp::lanes >> shift) - 1)) != 0) return;
      slice.position = position;
      slice.rows = static_cast<std::uint16_t>(Kokkos::min(Warp::lanes >> shift, first_rows[key + 1] - position));
      slice.shift = static_cast<std::uint16_t>(shift);
      slice.piece = piece;
      slice.pieces = pieces;
      slice.gate = gate_of(stage, position);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t chunk = team.league_rank() % chunks;
    const std::int64_t strip_start = team.league_rank() / chunks * strip_rows;
    const auto end = Kokkos::min<std::int64_t>(
        parts.pattern.rows, strip_start + Kokkos::min<std::int64_t>(strip_rows, (chunk + 1) * chunk_rows));
    for (std::int64_t first = strip_start + chunk * chunk_rows; first < end; first += lanes) {
      for_each_lane<lanes>(team, [&](int lane) {
        if (first + lane < end) place(static_cast<Index>(first + lane), chunk);
      });
      team.team_barrier();
    }
  }
};

/// Returns the number of slices.
template <class Exec, class Index, class Offset>
std::int64_t count_keys(const Exec& exec, const RowSorter<Index, Offset>& sorter) {
  for_each_index(
      "lacuna::slices::count", exec, sorter.parts.pattern.rows,
      KOKKOS_LAMBDA(std::int64_t row) { sorter.count(static_cast<Index>(row)); });
  counts_to_offsets(exec, sorter.cursors, sorter.keys * sorter.chunks);
  for_each_index(
      "lacuna::slices::count_slices", exec, sorter.keys + 1,
      KOKKOS_LAMBDA(std::int64_t key) { sorter.count_slices(key); });
  return counts_to_offsets(exec, sorter.first_slices, sorter.keys);
}

template <class Exec>
std::int64_t allot_slots(const Exec& exec, Slice* slices, std::int64_t count) {
  std::int64_t slots = 0;
  Kokkos::parallel_scan(
      "lacuna::slices::allot", Range<Exec>(exec, 0, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & before, bool last_pass) {
        if (last_pass) slices[i].first_slot = before;
        before += std::int64_t{slices[i].lanes()} * slices[i].depth;
      },
      slots);
  return slots;
}

template <class Exec, class Index, class Offset>
SliceLayout<typename Exec::memory_space> lay_out_slices(const Exec& exec, const RowParts<Index, Offset>& parts,
                                                        Part part, std::int64_t longest,
                                                        const Stages<typename Exec::memory_space, Index>& stages,
                                                        const StripCut& strips) {
  using Space = typename Exec::memory_space;
  const std::int64_t rows = parts.pattern.rows;
  SliceLayout<Space> layout;
  if (rows == 0) return layout;
  layout.has_pieces = longest > slice_entries;

  // Enough chunks to fill the device, unless their counters would outnumber the rows.
  const int kinds = kind_of_row(longest) + 1;
  const std::int64_t keys = std::int64_t{stages.count} * kinds;
  const Index strip_rows = std::min(strips.rows, parts.pattern.rows);
  const std::int64_t strip_count = divide_up(rows, strip_rows);
  const auto chunk_rows = static_cast<Index>(
      std::min<std::int64_t>(strip_rows, std::max({keys / strip_count, rows / 2048, std::int64_t{1024}})));
  const std::int64_t chunks = divide_up(strip_rows, chunk_rows);
  const auto counters = allocate_zeros<Index, Space>(exec, "lacuna::slices::counters", (keys + 1) * (chunks + 2));
  Index* const first_rows = counters.data() + (keys + 1) * chunks;
  RowSorter<Index, Offset> sorter{
      parts,           part,       stages.of_row.data(), kinds, keys, strip_rows, chunk_rows, chunks,
      counters.data(), first_rows, first_rows + keys + 1};
  const std::int64_t count = count_keys(exec, sorter);
  require_dimensions("the slices of a sweep", count, 1);

  layout.rows = allocate<Index>(exec, "lacuna::slices::rows", rows);
  layout.slices = allocate<Slice>(exec, "lacuna::slices::slices", count);
  layout.stage_starts = allocate<Index>(exec, "lacuna::slices::stage_starts", stages.count + 1);
  sorter.rows = layout.rows.data();
  sorter.slices = layout.slices.data();
  Index* const starts = layout.stage_starts.data();
  for_each_index(
      "lacuna::slices::start", exec, std::max<std::int64_t>(count, stages.count) + 1, KOKKOS_LAMBDA(std::int64_t i) {
        if (i < count) sorter.slices[i] = Slice{};
        if (i * kinds > keys) return;
        starts[i] = sorter.first_slices[i * kinds];
        if (strips.first_positions != nullptr) strips.first_positions[i] = sorter.first_rows[i * kinds];
      });
  Kokkos::parallel_for("lacuna::slices::place", teams<RowSorter<Index, Offset>::lanes>(exec, strip_count * chunks),
                       sorter);
  layout.slots = allot_slots(exec, sorter.slices, count);
  layout.host_stage_starts.resize(layout.stage_starts.size());
  copy_bytes<Kokkos::HostSpace, Space>(exec, layout.host_stage_starts.data(), starts, bytes_of(layout.stage_starts));
  return layout;
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(lay_out_slices<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
