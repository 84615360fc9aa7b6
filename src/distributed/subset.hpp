// Some of the indices that are spread over the ranks, numbered in their order.
#pragma once

#include "device/scan.hpp"
#include "distributed/index_map.hpp"

namespace lacuna::detail {

template <class Space>
struct Subset {
  Partition members{0};                 ///< Each stays with its rank.
  Vector<std::int64_t, Space> numbers;  ///< For each number of the map, its global one among them, or -1.
};

/// Those of a rank's own indices, counted from 0, for which `is_member` holds. All ranks make this call.
template <class Space, class Predicate>
static Subset<Space> number_subset(const ExecutionSpaceOf<Space>& exec, const IndexMap<Space>& map,
                                   const Predicate& is_member) {
  const std::int64_t count = map.owners().local_size();
  const auto numbers = allocate<std::int64_t>(exec, "lacuna::distributed::subset", map.size() + std::int64_t{1});
  std::int64_t* const own = numbers.data() + map.below();
  for_each_index(
      "lacuna::distributed::count_subset", exec, count,
      KOKKOS_LAMBDA(std::int64_t i) { own[i] = is_member(i) ? 1 : 0; });
  const Partition members = map.owners().resized(counts_to_offsets(exec, own, count));
  const std::int64_t first = members.first();
  for_each_index(
      "lacuna::distributed::number_subset", exec, count,
      KOKKOS_LAMBDA(std::int64_t i) { own[i] = is_member(i) ? first + own[i] : -1; });
  map.fill_ghosts(exec, numbers.data());
  return {members, numbers};
}

}  // namespace lacuna::detail
