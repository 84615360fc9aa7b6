// Short forms of the Kokkos patterns that the kernels use. All count in 64 bits and run on the instance given.
#pragma once

#include "device/backend/backend.hpp"
#include "device/backend/host_threads.hpp"
#include "device/tallies.hpp"

#include <lacuna/detail/memory.hpp>

#include <cstdint>
#include <string>

namespace lacuna::detail {

/// Give it `launchable(exec)`.
template <class Exec, class... Traits>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, Traits...>;

template <class Exec, class Body>
void for_each_index(const std::string& label, const Exec& exec, std::int64_t count, const Body& body) {
  Kokkos::parallel_for(label, Range<Exec>(launchable(exec), 0, count), body);
}

/// For items of unequal cost: a CPU thread that runs out of its own share takes `grain` items at a time from others.
template <class Exec, class Body>
void for_each_uneven(const std::string& label, const Exec& exec, std::int64_t count, int grain, const Body& body) {
  using Policy = Range<Exec, Kokkos::Schedule<Kokkos::Dynamic>>;
  // SYCL would take it for the size of a team.
  Kokkos::parallel_for(label, Policy(launchable(exec), 0, count, Kokkos::ChunkSize(is_gpu<Exec> ? 1 : grain)), body);
}

template <class Tally, class Body>
struct TallyReduction {
  using value_type = Tally;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Tally& tally) const { body(i, tally); }
  KOKKOS_FUNCTION void init(Tally& tally) const { tally = Tally{}; }
  KOKKOS_FUNCTION void join(Tally& tally, const Tally& other) const { tally.merge(other); }
};

/// Calls `body(i, tally)` for each i, and waits for `exec`. `Tally{}` is the identity of `Tally::merge`.
template <class Tally, class Exec, class Body>
Tally tally_indices(const std::string& label, const Exec& exec, std::int64_t count, const Body& body) {
  Tally result;
  if (count <= 0) return result;
  Kokkos::parallel_reduce(label, Range<Exec>(launchable(exec), 0, count), TallyReduction<Tally, Body>{body}, result);
  return result;
}

/// The first i in [first, last) at which `holds(i)` is false, or `last`. It must hold on a prefix of the range.
template <class Integer, class Predicate>
KOKKOS_FORCEINLINE_FUNCTION Integer partition_point(Integer first, Integer last, const Predicate& holds) {
  while (first < last) {
    const Integer middle = first + (last - first) / 2;
    if (holds(middle)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

/// One element of an array in the memory of `exec`. Waits for `exec`.
template <class Exec, class Value>
Value fetch(const Exec& exec, const Value* address) {
  Value value{};
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, &value, address, sizeof(Value));
  return value;
}

}  // namespace lacuna::detail
