// PMIS, after De Sterck, Yang and Heys. In each round a row becomes coarse if more rows depend on it than on any
// undecided neighbour, with a hash to break ties, and the rows that depend on it become fine.
#include "solve/multigrid/splitting.hpp"

#include "device/backend/polling.hpp"
#include "device/instantiate.hpp"

namespace lacuna::detail {

/// The weight of an undecided row lies between these.
inline constexpr std::uint64_t fine_weight = 0;
inline constexpr std::uint64_t coarse_weight = UINT64_MAX;

KOKKOS_FORCEINLINE_FUNCTION bool is_undecided(std::uint64_t weight) {
  return weight != fine_weight && weight != coarse_weight;
}

/// A row that depends on none is left to the smoother, as is one on which none depends.
template <class Space, class Index, class Offset>
Vector<std::uint64_t, Space> weigh_rows_by_influence(const ExecutionSpaceOf<Space>& exec,
                                                     const Pattern<Index, Offset>& pattern, const std::uint8_t* strong,
                                                     const IndexMap<Space>& map) {
  const auto weights = allocate<std::uint64_t>(exec, "lacuna::multigrid::influence", map.size());
  Kokkos::deep_copy(exec, weights, 0);
  for_each_entry(
      "lacuna::multigrid::count_influence", exec, pattern, KOKKOS_LAMBDA(Index, std::int64_t k) {
        if (strong[k] != 0) Kokkos::atomic_inc(&weights(pattern.columns[k]));
      });
  map.fold_ghosts(exec, weights.data(), AddGhost());
  const Numbering numbering = map.numbering();
  for_each_index(
      "lacuna::multigrid::weigh_rows", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
        bool depends = false;
        for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) depends = depends || strong[k] != 0;
        std::uint64_t& weight = weights(row + numbering.below);
        weight = depends && weight > 0 ? weight << 32U | scramble(numbering.first + row) >> 33U : 0;
      });
  map.fill_ghosts(exec, weights.data());
  return weights;
}

template <class Space, class Index, class Offset>
Subset<Space> choose_coarse_rows(const ExecutionSpaceOf<Space>& exec, const Pattern<Index, Offset>& pattern,
                                 const std::uint8_t* strong, const IndexMap<Space>& map) {
  const auto weights = weigh_rows_by_influence(exec, pattern, strong, map);
  const auto beaten = allocate<std::int32_t>(exec, "lacuna::multigrid::beaten", map.size());
  const Index below = map.below();
  for (Count open{1}; in_step(map.owners()).sum(open.value) > 0;) {
    Kokkos::deep_copy(exec, beaten, 0);
    for_each_index(
        "lacuna::multigrid::compare_weights", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          const std::uint64_t own = weights(row + below);
          for (Offset k = pattern.offsets[row]; is_undecided(own) && k < pattern.offsets[row + 1]; ++k) {
            const std::uint64_t other = weights(pattern.columns[k]);
            if (strong[k] == 0 || !is_undecided(other) || other == own) continue;
            store_fresh(&beaten(other < own ? pattern.columns[k] : row + below), 1);
          }
        });
    map.fold_ghosts(exec, beaten.data(), AddGhost());
    for_each_index(
        "lacuna::multigrid::choose_coarse", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row) {
          if (is_undecided(weights(row + below)) && beaten(row + below) == 0) weights(row + below) = coarse_weight;
        });
    map.fill_ghosts(exec, weights.data());
    // This pass changes no weight into that of a coarse row or out of it, which is all that it reads of others.
    open = tally_indices<Count>(
        "lacuna::multigrid::choose_fine", exec, pattern.rows, KOKKOS_LAMBDA(std::int64_t row, Count & still_open) {
          if (!is_undecided(weights(row + below))) return;
          for (Offset k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
            if (strong[k] == 0 || load_fresh(&weights(pattern.columns[k])) != coarse_weight) continue;
            store_fresh(&weights(row + below), std::uint64_t{fine_weight});
            return;
          }
          ++still_open.value;
        });
    map.fill_ghosts(exec, weights.data());
  }
  const auto chosen = number_subset(
      exec, map, KOKKOS_LAMBDA(std::int64_t row) { return weights(row + below) == coarse_weight; });
  exec.fence("lacuna::multigrid::splitting");
  return chosen;
}

#define INSTANTIATE(Space, Index, Offset) LACUNA_INSTANTIATE(choose_coarse_rows<Space, Index, Offset>);
LACUNA_FOR_EACH_PATTERN(INSTANTIATE)

}  // namespace lacuna::detail
