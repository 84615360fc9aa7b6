#include "device/backend/cache_hints.hpp"
#include "device/instantiate.hpp"
#include "device/teams.hpp"
#include "device/warp_exchange.hpp"
#include "kernels/sweep/slices.hpp"

namespace lacuna::detail {

template <class Scalar, class Index, class Offset>
struct SliceFiller {
  static constexpr int slices_per_team = 8;

  RowParts<Index, Offset> parts;
  Part part;
  const Scalar* source;
  const Slice* slices;
  std::int64_t count;
  const Index* rows;
  const Index* positions;  ///< Null if the columns keep their numbers.
  Index* columns;          ///< Null if they are already there.
  Scalar* values;
  Scalar* diagonal;
  RowPlace* places;
  Change change;

  KOKKOS_FORCEINLINE_FUNCTION void fill(const Slice& slice, int lane) const {
    const Index position = slice.position_of(lane);
    const Index row = rows[position];
    const int member = slice.member(lane);
    if (diagonal != nullptr && member == 0 && slice.piece == 0) diagonal[position] = source[parts.splits[row]];

    const RowSpan<Index, Offset> none;
    const auto lower = part == Part::upper ? none : parts.span(Part::lower, row);
    const auto upper = part == Part::lower ? none : parts.span(Part::upper, row);
    if (places != nullptr && member == 0 && slice.piece == 0) {
      const auto own = parts.span(part, row);
      places[position] = {own.first, own.count, parts.count(opposite(part), row)};
    }
    const Index left = lower.count + upper.count - slice.piece * slice_entries;
    Index column[slice_depth];
    Scalar value[slice_depth];
    LACUNA_UNROLL
    for (int step = 0; step < slice_depth; ++step) {
      const bool stored = (step << slice.shift) + member < left;
      const Index entry = stored ? slice.piece * slice_entries + (step << slice.shift) + member : 0;
      const Offset k = entry < lower.count ? lower[entry] : upper[entry - lower.count];
      column[step] = load_if(stored && columns != nullptr, parts.pattern.columns, k, Index{-1});
      value[step] = load_if(stored && values != nullptr, source, k);
    }
    LACUNA_UNROLL
    for (Index& each : column) each = load_if(each >= 0 && positions != nullptr, positions, each, each);
    LACUNA_UNROLL
    for (int step = 0; step < slice_depth; ++step) {
      if (step >= slice.depth) break;
      const std::int64_t slot = slice.first_slot + (step * slice.lanes() + lane);
      if (columns != nullptr) columns[slot] = column[step];
      if (values != nullptr) values[slot] = value[step];
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (!change.happened()) return;
    for (std::int64_t share = team.league_rank(); share * slices_per_team < count; share += team.league_size()) {
      for_each_thread<slices_per_team>(team, share, count, [&](std::int64_t i) {
        const Slice slice = slices[i];
        play_lanes(slice.lanes(), [&](int lane) {
          if (lane < slice.lanes()) fill(slice, lane);
        });
      });
    }
  }
};

template <class Scalar, class Space, class Index, class Offset>
void fill_slices(const ExecutionSpaceOf<Space>& exec, const SplitMatrix<Scalar, Space, Index, Offset>& A,
                 const Slices<Scalar, Space>& copy, Index* columns, const Index* positions, Change change) {
  using Filler = SliceFiller<Scalar, Index, Offset>;
  const auto count = static_cast<std::int64_t>(copy.layout.slices.size());
  if (count == 0) return;
  static const std::string label = "lacuna::slices::fill";
  constexpr int lanes = Filler::slices_per_team * Warp::lanes;
  // Mostly nothing has changed, and then a GPU should have few teams to start and end.
  const std::int64_t most_teams = is_gpu<ExecutionSpaceOf<Space>> ? exec.concurrency() / lanes : count;
  Kokkos::parallel_for(label,
                       teams<lanes>(exec, std::min(divide_up(count, Filler::slices_per_team), most_teams),
                                    lanes_in_step<ExecutionSpaceOf<Space>>),
                       Filler{A.parts(), copy.part, A.matrix.values().data(), copy.layout.slices.data(), count,
                              copy.layout.rows.data(), positions, columns, copy.values.data(),
                              A.unit_diagonal ? nullptr : copy.diagonal.data(), copy.places.data(), change});
}

template <class Scalar, class Space>
template <class Index, class Offset>
Slices<Scalar, Space> Slices<Scalar, Space>::build(const Exec& exec, const SplitMatrix<Scalar, Space, Index, Offset>& A,
                                                   Part part, const Stages<Space, Index>& stages, int vectors,
                                                   bool in_place, std::span<const StripProfile> strips) {
  const Index rows = A.matrix.rows();
  const std::int64_t longest =
      part == Part::both ? A.split.lower.longest + A.split.upper.longest : A.split.profile(part).longest;
  Slices copy;
  copy.part = part;
  copy.layout = strips.empty() ? lay_out_slices(exec, A.parts(), part, longest, stages)
                               : lay_out_strips(exec, A.parts(), part, longest, stages, strips,
                                                strip_team(sizeof(Scalar), is_gpu<Exec>), copy.strips);
  copy.columns = allocate<Index>(exec, "lacuna::slices::columns", copy.layout.slots);
  copy.unit_diagonal = A.unit_diagonal;
  if (in_place) {
    copy.places = allocate<RowPlace>(exec, "lacuna::slices::places", rows);
    copy.refill(exec, A);
  } else {
    copy.values = allocate<Scalar>(exec, "lacuna::slices::values", copy.layout.slots);
    if (!A.unit_diagonal) copy.diagonal = allocate<Scalar>(exec, "lacuna::slices::diagonal", rows);
  }
  if (copy.layout.has_pieces) {
    const auto count = static_cast<std::int64_t>(copy.layout.slices.size());
    copy.piece_sums = allocate<Scalar>(exec, "lacuna::slices::piece_sums", count * vectors);
    copy.arrivals = allocate_zeros<std::int32_t, Space>(exec, "lacuna::slices::arrivals", count * vectors);
  }
  if (strips.empty()) copy.team_count = polled_teams(copy.layout.host_stage_starts, sweep_device(exec));
  fill_slices<Scalar, Space, Index, Offset>(exec, A, copy, copy.columns.data(),
                                            part == Part::both ? nullptr : stages.of_row.data(), {});
  exec.fence("lacuna::slices::fill");
  return copy;
}

template <class Scalar, class Space>
template <class Index, class Offset>
void Slices<Scalar, Space>::refill(const Exec& exec, const SplitMatrix<Scalar, Space, Index, Offset>& A,
                                   Change change) {
  matrix_values = A.matrix.values().data();
  matrix_columns = A.matrix.columns().data();
  if (places.size() == 0) fill_slices<Scalar, Space, Index, Offset>(exec, A, *this, nullptr, nullptr, change);
}

#define INSTANTIATE(Scalar, Space, Index, Offset)                                             \
  template Slices<Scalar, Space> Slices<Scalar, Space>::build(                                \
      const ExecutionSpaceOf<Space>&, const SplitMatrix<Scalar, Space, Index, Offset>&, Part, \
      const Stages<Space, Index>&, int, bool, std::span<const StripProfile>);                 \
  template void Slices<Scalar, Space>::refill(const ExecutionSpaceOf<Space>&,                 \
                                              const SplitMatrix<Scalar, Space, Index, Offset>&, Change);
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
