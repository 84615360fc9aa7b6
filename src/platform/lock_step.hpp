// Votes and exchanges among the lanes of one vector, which Kokkos does not offer. Every lane of the vector must make
// each call. A group is 2^shift neighbouring lanes. By default a vector has one lane, and so has a group.
#pragma once

#include "platform/backend.hpp"

namespace lacuna::detail {

template <class Exec>
inline constexpr int lanes_in_step = 1;
#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr int lanes_in_step<Kokkos::Cuda> = 32;
#endif

#ifdef __CUDA_ARCH__

KOKKOS_FORCEINLINE_FUNCTION int lane_in_step() { return threadIdx.x; }
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool holds) { return __any_sync(~0U, holds); }

KOKKOS_FORCEINLINE_FUNCTION bool all_in_group(bool holds, int shift) {
  const unsigned group = (~0U >> (32 - (1 << shift))) << (threadIdx.x >> shift << shift);
  return (__ballot_sync(~0U, !holds) & group) == 0;
}

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value exchange(Value value, int lane_bit) {
  return __shfl_xor_sync(~0U, value, lane_bit);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> exchange(Kokkos::complex<Real> value, int lane_bit) {
  return {exchange(value.real(), lane_bit), exchange(value.imag(), lane_bit)};
}

template <class Value, class Merge>
KOKKOS_FORCEINLINE_FUNCTION Value merge_group(Value value, int shift, const Merge& merge) {
  LACUNA_UNROLL
  for (int bit = 0; bit < 5; ++bit) {
    if (bit == shift) break;
    value = merge(value, exchange(value, 1 << bit));
  }
  return value;
}

#else

KOKKOS_FORCEINLINE_FUNCTION int lane_in_step() { return 0; }
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool holds) { return holds; }
KOKKOS_FORCEINLINE_FUNCTION bool all_in_group(bool holds, int /*shift*/) { return holds; }

/// Gives each lane the values of its group, merged in a fixed order.
template <class Value, class Merge>
KOKKOS_FORCEINLINE_FUNCTION Value merge_group(Value value, int /*shift*/, const Merge& /*merge*/) {
  return value;
}

#endif

/// For work laid out for `count` lanes, at most 32, in groups: calls `body(lane)` for each. Lanes in step all make one
/// call, even those beyond `count`; a single lane makes the calls one after another.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void play_lanes([[maybe_unused]] int count, const Body& body) {
#ifdef __CUDA_ARCH__
  body(lane_in_step());
#else
  for (int lane = 0; lane < count; ++lane) body(lane);
#endif
}

/// Sums over the groups of one `play_lanes`.
template <class Value>
class GroupSum {
 public:
  /// Returns the group's total to its last lane.
  KOKKOS_FORCEINLINE_FUNCTION Value add(const Value& part, [[maybe_unused]] int lane, int shift) {
#ifdef __CUDA_ARCH__
    total_ = merge_group(part, shift, [](const Value& a, const Value& b) { return a + b; });
#else
    total_ = (lane & ((1 << shift) - 1)) == 0 ? part : total_ + part;
#endif
    return total_;
  }

 private:
  Value total_ = Value(0);
};

}  // namespace lacuna::detail
