#include "kernels/spmv/short_columns.hpp"

#include "device/backend/polling.hpp"
#include "device/instantiate.hpp"
#include "device/teams.hpp"

namespace lacuna::detail {

/// A team collects the pages of its tile in a hash table, and then looks each entry up.
template <class Index, class Offset>
struct EncodeTile {
  static constexpr int lanes = 256;
  static constexpr int table_bits = 11;
  static constexpr int table_size = 1 << table_bits;
  static_assert(table_size > TiledSizes::lanes * TiledSizes::entries_per_lane(false), "a table never fills");
  static constexpr Index vacant = -1;

  struct Scratch {
    Index pages[table_size];
    std::uint8_t numbers[table_size];
    int count;
    Index first;
    Index last;
  };

  Pattern<Index, Offset> pattern;
  const Tile<Index, Offset>* tiles;
  std::uint16_t* page_counts;
  Index* pages;
  std::uint16_t* codes;
  std::uint16_t* row_starts;

  KOKKOS_FUNCTION static int home(Index page) { return static_cast<int>(page * 0x9e3779b1U >> (32 - table_bits)); }

  KOKKOS_FUNCTION static void insert(Scratch& scratch, Index page, Index* listed) {
    for (int slot = home(page);; slot = (slot + 1) % table_size) {
      const Index found = Kokkos::atomic_compare_exchange(scratch.pages + slot, +vacant, page);
      if (found == page) return;
      if (found != vacant) continue;
      if (const int number = Kokkos::atomic_fetch_add(&scratch.count, 1); number < pages_per_tile) {
        scratch.numbers[slot] = static_cast<std::uint8_t>(number);
        listed[number] = (page - number) * (1 << page_bits);
      }
      return;
    }
  }

  KOKKOS_FUNCTION static std::uint16_t encode(const Scratch& scratch, Index column) {
    int slot = home(column >> page_bits);
    while (scratch.pages[slot] != column >> page_bits) slot = (slot + 1) % table_size;
    return static_cast<std::uint16_t>(scratch.numbers[slot] << page_bits | column % (1 << page_bits));
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& scratch = scratch_of<Scratch>(team);
    const std::int64_t t = team.league_rank();
    const Tile<Index, Offset> tile = tiles[t];
    const int entries = tile.entries;
    const int rows = tile.rows;
    const Index* const columns = pattern.columns + tile.first_entry;
    for_each_lane<lanes>(team, [&](int lane) {
      for (int slot = lane; slot < table_size; slot += lanes) scratch.pages[slot] = vacant;
      if (lane != 0) return;
      scratch.count = 0;
      scratch.first = entries > 0 ? columns[0] : 0;
      scratch.last = scratch.first;
    });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      for (int k = lane; k < entries; k += lanes) {
        if (columns[k] < load_fresh(&scratch.first)) Kokkos::atomic_min(&scratch.first, columns[k]);
        if (columns[k] > load_fresh(&scratch.last)) Kokkos::atomic_max(&scratch.last, columns[k]);
      }
    });
    team.team_barrier();
    const bool is_narrow = scratch.last - scratch.first <= UINT16_MAX;
    for_each_lane<lanes>(team, [&](int lane) {
      for (int k = lane; k < entries && !is_narrow; k += lanes) {
        const Index page = columns[k] >> page_bits;
        if (k == 0 || page != columns[k - 1] >> page_bits) insert(scratch, page, pages + t * pages_per_tile);
      }
    });
    team.team_barrier();
    for_each_lane<lanes>(team, [&](int lane) {
      const bool fits = scratch.count <= pages_per_tile;
      if (lane == 0) page_counts[t] = static_cast<std::uint16_t>(is_narrow ? 1 : (fits ? scratch.count : 0));
      if (lane == 0 && is_narrow) pages[t * pages_per_tile] = scratch.first;
      if (!fits) return;
      for (int k = lane; k < entries; k += lanes) {
        codes[tile.first_entry + k] =
            is_narrow ? static_cast<std::uint16_t>(columns[k] - scratch.first) : encode(scratch, columns[k]);
      }
      const Offset base = tile.first_entry & -TiledSizes::alignment;
      for (int row = lane; row < rows; row += lanes) {
        row_starts[tile.first_row + row] = static_cast<std::uint16_t>(pattern.offsets[tile.first_row + row] - base);
      }
    });
  }
};

template <class Space, class Index, class Offset>
ShortColumns<Space, Index> shorten_columns(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                                           const Vector<Tile<Index, Offset>, Space>& tiles) {
  using Kernel = EncodeTile<Index, Offset>;
  const auto count = static_cast<std::int64_t>(tiles.size());
  if (count == 0) return {};
  const auto page_counts = allocate<std::uint16_t>(exec, "lacuna::short_csr::page_counts", count);
  const auto pages = allocate<Index>(exec, "lacuna::short_csr::pages", count * pages_per_tile);
  const auto codes = allocate<std::uint16_t>(exec, "lacuna::short_csr::codes", pattern.nnz);
  const auto row_starts = allocate<std::uint16_t>(exec, "lacuna::short_csr::row_starts", pattern.rows);
  Kokkos::parallel_for(
      "lacuna::short_csr::encode", teams<Kernel::lanes, 0, typename Kernel::Scratch>(exec, count),
      Kernel{pattern, tiles.data(), page_counts.data(), pages.data(), codes.data(), row_starts.data()});
  const auto coded = tally_indices<Count>(
      "lacuna::short_csr::count", exec, count,
      KOKKOS_LAMBDA(std::int64_t t, Count & sum) { sum.value += page_counts(t) > 0 ? tiles(t).entries : 0; });
  return {page_counts, pages, codes, row_starts, coded.value};
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(shorten_columns<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
