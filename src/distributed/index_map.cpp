#include "distributed/index_map.hpp"

#include "device/instantiate.hpp"
#include "device/scan.hpp"
#include "matrix/formats/pattern.hpp"

#include <lacuna/detail/arguments.hpp>

#include <algorithm>
#include <bit>

namespace lacuna::detail {

template <class Space>
GhostList<Space>::GhostList(const ExecutionSpaceOf<Space>& exec, const Partition& owners,
                            std::vector<std::int64_t> ghosts)
    : ghosts_(std::move(ghosts)), numbering_(Numbering::of(owners)) {
  if (ghosts_.empty()) return;
  keep_distinct(ghosts_);
  require_dimensions("a rank's ghosts", 0, std::ssize(ghosts_));
  numbering_.below = static_cast<std::int32_t>(std::ranges::lower_bound(ghosts_, owners.first()) - ghosts_.begin());
  numbering_.ghost_count = static_cast<std::int32_t>(ghosts_.size());
  numbering_.slot_bits = static_cast<int>(std::bit_width(2 * ghosts_.size()));
  std::vector<std::int32_t> slots(std::size_t{1} << numbering_.slot_bits, -1);
  numbering_.ghosts = ghosts_.data();
  numbering_.slots = slots.data();
  for (std::int32_t place = 0; place < numbering_.ghost_count; ++place)
    slots[numbering_.slot_of(ghosts_[place])] = place;
  listed_ = list_on_device<Space>(exec, ghosts_);
  slots_ = list_on_device<Space>(exec, slots);
  numbering_.ghosts = listed_.data();
  numbering_.slots = slots_.data();
}

template <class Space>
IndexMap<Space>::IndexMap(const Exec& exec, const Partition& owners, std::vector<std::int64_t> ghosts)
    : GhostList<Space>(exec, owners, std::move(ghosts)), owners_(owners) {
  if (owners.ranks().size() == 1) return;
  require_dimensions("a rank's rows with their ghosts", owners.local_size(),
                     owners.local_size() + std::ssize(this->ghosts()));
  const Neighbors neighbors = find_neighbors(owners, this->ghosts());
  const std::vector<std::int64_t> used(neighbors.used.begin(), neighbors.used.end());
  route_ = {owners, {neighbors.users, neighbors.owners}, list_on_device<Space>(exec, used)};
}

template <class Exec>
Vector<std::int64_t, typename Exec::memory_space> find_foreign(const Exec& exec, const Partition& owners,
                                                               const std::int64_t* indices, std::int64_t count) {
  if (owners.ranks().size() == 1) return {};
  const Numbering own = Numbering::of(owners);
  const std::int64_t run_length = entry_run_length<Exec>;
  const std::int64_t runs = divide_up(count, run_length);
  const auto starts = allocate<std::int64_t>(exec, "lacuna::distributed::starts", runs + 1);
  for_each_index(
      "lacuna::distributed::count_foreign", exec, runs, KOKKOS_LAMBDA(std::int64_t run) {
        std::int64_t found = 0;
        for (std::int64_t k = run * run_length; k < Kokkos::min(count, (run + 1) * run_length); ++k)
          found += own.is_foreign(indices[k]) ? 1 : 0;
        starts(run) = found;
      });
  const auto places =
      allocate<std::int64_t>(exec, "lacuna::distributed::foreign", counts_to_offsets(exec, starts.data(), runs));
  for_each_index(
      "lacuna::distributed::list_foreign", exec, runs, KOKKOS_LAMBDA(std::int64_t run) {
        for (std::int64_t k = run * run_length, next = starts(run), end = starts(run + 1); next < end; ++k) {
          places(next) = k;
          next += own.is_foreign(indices[k]) ? 1 : 0;
        }
      });
  exec.fence("lacuna::distributed::find_foreign");
  return places;
}

template <class Exec>
std::vector<std::int64_t> indices_at(const Exec& exec, const std::int64_t* indices,
                                     const Vector<std::int64_t, typename Exec::memory_space>& places) {
  if (places.size() == 0) return {};
  const auto picked = allocate<std::int64_t>(exec, "lacuna::distributed::foreign", places.size());
  for_each_index(
      "lacuna::distributed::pick_foreign", exec, places.size(),
      KOKKOS_LAMBDA(std::int64_t k) { picked(k) = indices[places(k)]; });
  return list_on_host(exec, picked.data(), places.size());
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
  template class GhostList<Space>;                             \
  LACUNA_INSTANTIATE(indices_at<ExecutionSpaceOf<Space>>);     \
  template class IndexMap<Space>;                              \
  LACUNA_INSTANTIATE(find_foreign<ExecutionSpaceOf<Space>>);   \
  LACUNA_INSTANTIATE(global_indices<ExecutionSpaceOf<Space>>); \
  LACUNA_INSTANTIATE(renumber<ExecutionSpaceOf<Space>>);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::detail
