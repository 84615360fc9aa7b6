// A stateless source of pseudo-random bits.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

/// One step of SplitMix64: a bijection in which every output bit depends on every input bit.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// A number in [0, 1) that depends on `key` alone.
KOKKOS_FORCEINLINE_FUNCTION constexpr double uniform(std::uint64_t key) {
  return static_cast<double>(static_cast<std::int64_t>(scramble(key) >> 11U)) * 0x1p-53;
}

}  // namespace lacuna::detail
