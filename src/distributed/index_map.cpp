#include "distributed/index_map.hpp"

#include "device/instantiate.hpp"

#include <lacuna/detail/arguments.hpp>

#include <algorithm>

namespace lacuna::detail {

template <class Space>
IndexMap<Space>::IndexMap(const Exec& exec, const Partition& owners, std::vector<std::int64_t> ghosts)
    : owners_(owners), ghosts_(std::move(ghosts)), numbering_(Numbering::of(owners)) {
  if (owners.ranks().size() == 1) return;
  keep_distinct(ghosts_);
  require_dimensions("a rank's rows with their ghosts", owners.local_size(), owners.local_size() + std::ssize(ghosts_));
  listed_ = list_on_device<Space>(exec, ghosts_);
  numbering_.below = static_cast<std::int32_t>(std::ranges::lower_bound(ghosts_, owners.first()) - ghosts_.begin());
  numbering_.ghost_count = static_cast<std::int32_t>(ghosts_.size());
  numbering_.ghosts = listed_.data();
  const Neighbors neighbors = find_neighbors(owners, ghosts_);
  const std::vector<std::int64_t> used(neighbors.used.begin(), neighbors.used.end());
  route_ = {owners, {neighbors.users, neighbors.owners}, list_on_device<Space>(exec, used)};
}

template <class Exec>
std::vector<Foreign> find_foreign(const Exec& exec, const Partition& owners, const std::int64_t* indices,
                                  std::int64_t count) {
  if (owners.ranks().size() == 1) return {};
  const Numbering own = Numbering::of(owners);
  const auto found = tally_indices<Count>(
      "lacuna::distributed::count_foreign", exec, count, KOKKOS_LAMBDA(std::int64_t k, Count & foreign) {
        foreign.value += indices[k] >= 0 && !own.owns(indices[k]) ? 1 : 0;
      });
  const auto list = allocate<Foreign>(exec, "lacuna::distributed::foreign", found.value);
  const auto filled = allocate_zeros<std::int64_t, typename Exec::memory_space>(exec, "lacuna::distributed::filled", 1);
  for_each_index(
      "lacuna::distributed::list_foreign", exec, count, KOKKOS_LAMBDA(std::int64_t k) {
        if (indices[k] < 0 || own.owns(indices[k])) return;
        list(Kokkos::atomic_fetch_add(filled.data(), std::int64_t{1})) = {indices[k], k};
      });
  return list_on_host(exec, list.data(), found.value);
}

template <class Exec>
Vector<std::int64_t, typename Exec::memory_space> global_indices(const Exec& exec, const Numbering& numbering,
                                                                 const std::int32_t* numbers, std::int64_t count) {
  const auto indices = allocate<std::int64_t>(exec, "lacuna::distributed::global_indices", count);
  for_each_index(
      "lacuna::distributed::global_indices", exec, count,
      KOKKOS_LAMBDA(std::int64_t k) { indices(k) = numbering.global(numbers[k]); });
  return indices;
}

template <class Exec>
void renumber(const Exec& exec, const Numbering& from, const std::int32_t* numbers, std::int64_t count,
              const Numbering& to, std::int32_t* renumbered) {
  for_each_index(
      "lacuna::distributed::renumber", exec, count,
      KOKKOS_LAMBDA(std::int64_t k) { renumbered[k] = to.local(from.global(numbers[k])); });
}

#define INSTANTIATE(Space)                                     \
  template class IndexMap<Space>;                              \
  LACUNA_INSTANTIATE(find_foreign<ExecutionSpaceOf<Space>>);   \
  LACUNA_INSTANTIATE(global_indices<ExecutionSpaceOf<Space>>); \
  LACUNA_INSTANTIATE(renumber<ExecutionSpaceOf<Space>>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::detail
