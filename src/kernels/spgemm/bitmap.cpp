// A team to a row, with a bit for each column in scratch, so that the columns come out sorted. A row that is wider than
// the bitmap is taken in sections, each of which starts at the first column that is still to come. A very long
// row of A has a wider bitmap in workspace.
#include "device/instantiate.hpp"
#include "device/scratch_updates.hpp"
#include "kernels/spgemm/batch.hpp"
#include "kernels/spgemm/kernels.hpp"

namespace lacuna::detail {

template <int Lanes, class Index, class Offset>
struct BitmapPattern {
  Factors<Index, Offset> factors;
  BinRows<Index> rows;
  GrowingPattern<Index, Offset> C;
  Stash<Index> stash;
  int words;
  int warps;
  unsigned* wide_bitmaps;

  using Products = Batch<Lanes, Offset>;

  KOKKOS_FUNCTION int scratch_bytes() const {
    return warps * Products::scratch_bytes + ScratchArrays::bytes<unsigned>(words) + ScratchArrays::bytes<int>(warps) +
           ScratchArrays::bytes<ColumnRange<Index>>(warps);
  }

  /// The columns of a row that come after `done`.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION ColumnRange<Index> columns_after(const Team& team, Index row, Index done,
                                                               ColumnRange<Index>* parts) const {
    ColumnRange<Index> range;
    const std::int64_t end = factors.A.offsets[row + 1];
    const std::int64_t first = factors.A.offsets[row];
    for (std::int64_t k = first + team.team_rank() * Lanes + lane_in_step(); k < end; k += team.team_size() * Lanes) {
      range.merge(factors.range_after(k, done));
    }
    range = merge_lanes<Lanes>(range);
    if (lane_in_step() == 0) parts[team.team_rank()] = range;
    team.team_barrier();
    for (int part = 0; part < team.team_size(); ++part) range.merge(parts[part]);
    return range;
  }

  // The warps divide a long row of A among them. A short one they all read, and divide its products.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void mark(const Team& team, Index row, const ColumnRange<Index>& section, bool whole,
                                        Products& batch, unsigned* bits) const {
    const std::int64_t begin = factors.A.offsets[row];
    const std::int64_t end = factors.A.offsets[row + 1];
    const bool by_entries = end - begin > Lanes * team.team_size();
    const int stride = by_entries ? team.team_size() * Lanes : Lanes;
    for (std::int64_t first = begin + (by_entries ? team.team_rank() * Lanes : 0); first < end; first += stride) {
      const std::int64_t k = first + lane_in_step();
      const Stretch<Offset> stretch = k < end ? factors.row_for(k) : Stretch<Offset>{};
      batch.load(whole ? stretch : factors.clip(stretch, section));
      const auto set = [&](bool exists, Index column) {
        const auto place = static_cast<unsigned>(column - section.first);
        if (exists) set_bits(bits + place / 32, 1U << place % 32);
        return true;
      };
      batch.visit_columns(factors.B.columns, set, by_entries ? 0 : team.team_rank(), by_entries ? 1 : team.team_size());
    }
  }

  /// Returns the number of columns, and writes them if there is an array.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int collect(const Team& team, const unsigned* bits, int used, Index base, int* counts,
                                          Index* columns) const {
    const int share = static_cast<int>(divide_up(used, team.team_size() * Lanes)) * Lanes;
    const int begin = team.team_rank() * share;
    const int end = Kokkos::min(begin + share, used);
    int count = 0;
    for (int word = begin + lane_in_step(); word < end; word += Lanes) {
      count += Kokkos::Experimental::popcount_builtin(bits[word]);
    }
    count = scan_lanes(count);
    if (lane_in_step() == Lanes - 1) counts[team.team_rank()] = count;
    team.team_barrier();
    int before = 0;
    int total = 0;
    for (int warp = 0; warp < team.team_size(); ++warp) {
      before += warp < team.team_rank() ? counts[warp] : 0;
      total += counts[warp];
    }
    if (columns == nullptr) return total;
    columns += before;
    for (int first = begin; first < end; first += Lanes) {
      const int word = Kokkos::min(first + lane_in_step(), end - 1);
      columns = write_columns<Lanes>(first + lane_in_step() < end ? bits[word] : 0, base + 32 * word, columns);
    }
    return total;
  }

  /// Returns the length of the row.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Offset walk(const Team& team, Index row, Products& batch, ScratchArrays shared,
                                          unsigned* bits, std::int64_t room) const {
    int* const counts = shared.take<int>(warps);
    auto* const parts = shared.take<ColumnRange<Index>>(warps);
    Offset length = 0;
    for (Index done = -1;;) {
      const ColumnRange<Index> left = columns_after(team, row, done, parts);
      if (left.width() == 0) return length;
      const ColumnRange<Index> section = left.head(32 * room);
      const auto used = static_cast<int>(divide_up(section.width(), 32));
      for (int word = team.team_rank() * Lanes + lane_in_step(); word < used; word += team.team_size() * Lanes) {
        bits[word] = 0;
      }
      team.team_barrier();
      mark(team, row, section, done < 0 && section.last == left.last, batch, bits);
      team.team_barrier();
      length += collect(team, bits, used, section.first, counts,
                        C.columns != nullptr ? C.columns + C.offsets[row] + length : nullptr);
      if (section.last == left.last && done < 0 && stash.used != nullptr) {
        Index start = -1;
        Kokkos::single(
            Kokkos::PerTeam(team), [&](Index& reserved) { reserved = stash.reserve(rows, row, length); }, start);
        if (start >= 0) collect(team, bits, used, section.first, counts, stash.columns + start);
      }
      if (section.last == left.last) return length;
      done = section.last;
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Index row = rows.row(team.league_rank());
    if (row < 0) return;
    auto* const memory =
        static_cast<char*>(team.team_shmem().get_shmem_aligned(scratch_bytes(), ScratchArrays::alignment));
    ScratchArrays own(memory + team.team_rank() * Products::scratch_bytes);
    ScratchArrays shared(memory + warps * Products::scratch_bytes);
    Products batch(own);
    auto* const bits = shared.take<unsigned>(words);
    const Offset first_wide = factors.A.offsets[row] / entries_per_word;
    const Offset wide_words = wide_bitmaps != nullptr ? factors.A.offsets[row + 1] / entries_per_word - first_wide : 0;
    // Two calls, so that the compiler knows which memory each one's bits are in.
    const Offset length = wide_words > 2 * words ? walk(team, row, batch, shared, wide_bitmaps + first_wide, wide_words)
                                                 : walk(team, row, batch, shared, bits, words);
    if (C.columns == nullptr && team.team_rank() == 0 && lane_in_step() == 0) C.offsets[row] = length;
    // A team may go on to another row with the same scratch.
    team.team_barrier();
  }
};

template <class Exec, class Index, class Offset>
void bitmap_pattern(const Exec& exec, const Factors<Index, Offset>& factors, const BinRows<Index>& rows,
                    const GrowingPattern<Index, Offset>& C, const Stash<Index>& stash, unsigned* wide_bitmaps,
                    std::int64_t longest_a_row) {
  constexpr int lanes = lanes_in_step<Exec>;
  const auto words = static_cast<int>(std::min<std::int64_t>(bitmap_words, factors.B.cols / 32 + 1));
  const int warps = is_gpu<Exec> ? bitmap_warps(rows.items, longest_a_row, words, exec.concurrency()) : 1;
  const BitmapPattern<lanes, Index, Offset> kernel{factors, rows, C, stash, words, warps, wide_bitmaps};
  Kokkos::parallel_for("lacuna::spgemm::bitmap", warp_teams<40>(exec, rows.items, warps, kernel.scratch_bytes()),
                       kernel);
}

#define INSTANTIATE_PATTERN(Space, Index, Offset) \
  LACUNA_INSTANTIATE(bitmap_pattern<ExecutionSpaceOf<Space>, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE_PATTERN)

}  // namespace lacuna::detail
