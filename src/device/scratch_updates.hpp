// Updates of a team's scratch or workspace that several lanes may make at once. A CPU thread has both to itself.
#pragma once

#include <Kokkos_Core.hpp>

#include <utility>

namespace lacuna::detail {

KOKKOS_FORCEINLINE_FUNCTION void set_bits(unsigned* word, unsigned bits) {
  KOKKOS_IF_ON_DEVICE((Kokkos::atomic_or(word, bits);))
  KOKKOS_IF_ON_HOST((*word |= bits;))
}

KOKKOS_FORCEINLINE_FUNCTION void add_to(unsigned* word, unsigned amount) {
  KOKKOS_IF_ON_DEVICE((Kokkos::atomic_add(word, amount);))
  KOKKOS_IF_ON_HOST((*word += amount;))
}

/// Stores `value` if the word holds `vacant`, and returns what it held.
KOKKOS_FORCEINLINE_FUNCTION unsigned claim(unsigned* word, unsigned vacant, unsigned value) {
  KOKKOS_IF_ON_DEVICE((return Kokkos::atomic_compare_exchange(word, vacant, value);))
  KOKKOS_IF_ON_HOST((return *word == vacant ? std::exchange(*word, value) : *word;))
}

}  // namespace lacuna::detail
