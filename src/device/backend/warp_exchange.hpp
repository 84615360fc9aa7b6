// Votes and exchanges among the lanes of one vector, which Kokkos does not offer. Every lane of the vector must make
// each call. A group is 2^shift neighbouring lanes. By default a vector has one lane, and so has a group.
#pragma once

#include "device/backend/backend.hpp"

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

KOKKOS_FORCEINLINE_FUNCTION void sync_lanes() { __syncwarp(); }
KOKKOS_FORCEINLINE_FUNCTION unsigned lanes_that(bool holds) { return __ballot_sync(~0U, holds); }
KOKKOS_FORCEINLINE_FUNCTION int count_lanes(bool holds) { return __popc(__ballot_sync(~0U, holds)); }

KOKKOS_FORCEINLINE_FUNCTION int count_lanes_before(bool holds) {
  return __popc(__ballot_sync(~0U, holds) & ~(~0U << threadIdx.x));
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer from_lane(Integer value, int lane) {
  return __shfl_sync(~0U, value, lane);
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer scan_lanes(Integer value) {
  LACUNA_UNROLL
  for (unsigned step = 1; step < 32; step *= 2) {
    const Integer earlier = __shfl_up_sync(~0U, value, step);
    if (threadIdx.x >= step) value += earlier;
  }
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION int count_marks(bool marks, unsigned lane) {
  const unsigned bit = marks ? 1U << lane : 0U;
#if __CUDA_ARCH__ >= 800
  const unsigned marked = __reduce_or_sync(~0U, bit);
#else
  const unsigned marked = merge_group(bit, 5, [](unsigned a, unsigned b) { return a | b; });
#endif
  return __popc(marked << (31 - threadIdx.x));
}

KOKKOS_FORCEINLINE_FUNCTION int greatest_of_lanes(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  return merge_group(value, 5, [](int a, int b) { return a > b ? a : b; });
#endif
}

KOKKOS_FORCEINLINE_FUNCTION int count_equal_before(int value) {
  return __popc(__match_any_sync(~0U, value) & ~(~0U << threadIdx.x));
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

/// What a lane has written to memory before this, every lane can read after it.
KOKKOS_FORCEINLINE_FUNCTION void sync_lanes() {}
/// A bit for each lane.
KOKKOS_FORCEINLINE_FUNCTION unsigned lanes_that(bool holds) { return holds ? 1 : 0; }
KOKKOS_FORCEINLINE_FUNCTION int count_lanes(bool holds) { return holds ? 1 : 0; }
KOKKOS_FORCEINLINE_FUNCTION int count_lanes_before(bool /*holds*/) { return 0; }

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer from_lane(Integer value, int /*lane*/) {
  return value;
}

/// The sum over this lane and those before it.
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer scan_lanes(Integer value) {
  return value;
}

/// Each lane may mark one lane. Returns how many of the lanes up to this one, itself included, are marked.
KOKKOS_FORCEINLINE_FUNCTION int count_marks(bool marks, unsigned /*lane*/) { return marks ? 1 : 0; }

KOKKOS_FORCEINLINE_FUNCTION int greatest_of_lanes(int value) { return value; }

/// How many of the lanes before this one give the same value.
KOKKOS_FORCEINLINE_FUNCTION int count_equal_before(int /*value*/) { return 0; }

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
