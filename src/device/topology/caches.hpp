// The cache size that the rules for CPUs are given, and how much of it they count on.
#pragma once

#include <algorithm>
#include <cstdint>

namespace lacuna::detail {

/// One core's share of its second-level cache, or 0 if that is not known. Only the first call asks HWLOC.
std::int64_t core_l2_bytes();

/// What a core can keep of one array while others stream through: half of its share of the second-level cache, which
/// may be 0 for unknown. The benchmarks of SpMV and SpGEMM set this on cores with 2 MiB, so it is held within a factor
/// of four of theirs.
constexpr std::int64_t resident_bytes(std::int64_t core_l2_bytes) {
  return core_l2_bytes == 0 ? 1 << 20 : std::clamp<std::int64_t>(core_l2_bytes / 2, 1 << 18, 1 << 22);
}

}  // namespace lacuna::detail
