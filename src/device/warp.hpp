// The width of a warp: the lanes of a GPU that run in lock step, which Kokkos calls a thread's vector lanes.
#pragma once

#include <lacuna/config.h>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace lacuna::detail {

/// Work is laid out for this width on a CPU too, where one thread plays all the lanes. So every layout is tested there.
struct Warp {
  static constexpr int lanes = LACUNA_WARP_LANES;
  static constexpr int shift = std::countr_zero(unsigned{lanes});
  /// A bit for each lane.
  using Mask = std::conditional_t<(lanes > 32), std::uint64_t, std::uint32_t>;
  static constexpr int mask_bits = 8 * sizeof(Mask);
};

}  // namespace lacuna::detail
