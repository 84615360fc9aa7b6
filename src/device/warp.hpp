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

/// 2^shift lanes of a warp share a row, so that a lane gets up to `most` of an average row's items. While the rows take
/// fewer than `spare_lanes` in all, it gets up to `few`.
constexpr int sharing_shift(std::int64_t rows, std::int64_t items, int most, std::int64_t spare_lanes = 0,
                            int few = 0) {
  int shift = 0;
  while (shift < Warp::shift && items > (rows << shift) * (rows << shift < spare_lanes ? few : most)) ++shift;
  return shift;
}

}  // namespace lacuna::detail
