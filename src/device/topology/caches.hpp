// The cache size that the rules for CPUs are given.
#pragma once

#include <cstdint>

namespace lacuna::detail {

/// One core's share of its second-level cache, or 0 if that is not known. Only the first call asks HWLOC.
std::int64_t core_l2_bytes();

}  // namespace lacuna::detail
