// Votes and exchanges among the lanes of one warp, which Kokkos does not offer. Every lane of the warp must make
// each call. A group is 2^shift neighbouring lanes. By default a warp has one lane, and so has a group.
#pragma once

#include "device/backend/backend.hpp"
#include "device/warp.hpp"

namespace lacuna::detail {

/// The lanes that run at once, which on a CPU is one.
template <class Exec>
inline constexpr int lanes_in_step = 1;
#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr int lanes_in_step<Kokkos::Cuda> = Warp::lanes;
#endif

#ifdef __CUDA_ARCH__

inline constexpr Warp::Mask all_lanes = ~Warp::Mask{0};

KOKKOS_FORCEINLINE_FUNCTION int lane_in_step() { return threadIdx.x; }
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool holds) { return __any_sync(all_lanes, holds); }

KOKKOS_FORCEINLINE_FUNCTION bool all_in_group(bool holds, int shift) {
  const Warp::Mask group = (all_lanes >> (Warp::lanes - (1 << shift))) << (threadIdx.x >> shift << shift);
  return (__ballot_sync(all_lanes, !holds) & group) == 0;
}

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value exchange(Value value, int lane_bit) {
  return __shfl_xor_sync(all_lanes, value, lane_bit);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> exchange(Kokkos::complex<Real> value, int lane_bit) {
  return {exchange(value.real(), lane_bit), exchange(value.imag(), lane_bit)};
}

template <class Value, class Merge>
KOKKOS_FORCEINLINE_FUNCTION Value merge_group(Value value, int shift, const Merge& merge, int apart = 0) {
  LACUNA_UNROLL
  for (int bit = apart; bit < Warp::shift; ++bit) {
    if (bit == shift) break;
    value = merge(value, exchange(value, 1 << bit));
  }
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION void sync_lanes() { __syncwarp(); }
KOKKOS_FORCEINLINE_FUNCTION Warp::Mask lanes_that(bool holds) { return __ballot_sync(all_lanes, holds); }
KOKKOS_FORCEINLINE_FUNCTION int count_lanes(bool holds) { return __popc(__ballot_sync(all_lanes, holds)); }

KOKKOS_FORCEINLINE_FUNCTION int count_lanes_before(bool holds) {
  return __popc(__ballot_sync(all_lanes, holds) & ~(all_lanes << threadIdx.x));
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer from_lane(Integer value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer scan_lanes(Integer value) {
  LACUNA_UNROLL
  for (unsigned step = 1; step < Warp::lanes; step *= 2) {
    const Integer earlier = __shfl_up_sync(all_lanes, value, step);
    if (threadIdx.x >= step) value += earlier;
  }
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION int count_marks(bool marks, unsigned lane) {
  const Warp::Mask bit = marks ? Warp::Mask{1} << lane : 0;
#if __CUDA_ARCH__ >= 800
  const Warp::Mask marked = __reduce_or_sync(all_lanes, bit);
#else
  const Warp::Mask marked = merge_group(bit, Warp::shift, [](Warp::Mask a, Warp::Mask b) { return a | b; });
#endif
  return __popc(marked << (Warp::lanes - 1 - threadIdx.x));
}

KOKKOS_FORCEINLINE_FUNCTION int greatest_of_lanes(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
  return merge_group(value, Warp::shift, [](int a, int b) { return a > b ? a : b; });
#endif
}

KOKKOS_FORCEINLINE_FUNCTION int count_equal_before(int value) {
  return __popc(__match_any_sync(all_lanes, value) & ~(all_lanes << threadIdx.x));
}

#else

KOKKOS_FORCEINLINE_FUNCTION int lane_in_step() { return 0; }
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool holds) { return holds; }
KOKKOS_FORCEINLINE_FUNCTION bool all_in_group(bool holds, int /*shift*/) { return holds; }

/// Gives each lane the values of its group, merged in a fixed order. With `apart`, only those of the lanes that are a
/// multiple of 2^apart away.
template <class Value, class Merge>
KOKKOS_FORCEINLINE_FUNCTION Value merge_group(Value value, int /*shift*/, const Merge& /*merge*/, int /*apart*/ = 0) {
  return value;
}

/// What a lane has written to memory before this, every lane can read after it.
KOKKOS_FORCEINLINE_FUNCTION void sync_lanes() {}
/// A bit for each lane.
KOKKOS_FORCEINLINE_FUNCTION Warp::Mask lanes_that(bool holds) { return holds ? 1 : 0; }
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

/// Gives each lane the sum over the whole warp.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value sum_of_lanes(const Value& part) {
  return merge_group(part, Warp::shift, [](const Value& a, const Value& b) { return a + b; });
}

/// For work laid out for `count` lanes, at most a warp's, in groups: calls `body(lane)` for each. Lanes in step all
/// make one call, even those beyond `count`; a single lane makes the calls one after another.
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
