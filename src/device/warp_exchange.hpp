// Votes and exchanges among the lanes of one warp, for any width. Every lane of the warp must make each call. A group
// is 2^shift neighbouring lanes. On a CPU a warp has one lane, and so has a group.
#pragma once

#include "device/backend/lanes.hpp"

namespace lacuna::detail {

KOKKOS_FORCEINLINE_FUNCTION int lane_in_step() { return WarpLanes::index(); }
/// What a lane has written to memory before this, every lane can read after it.
KOKKOS_FORCEINLINE_FUNCTION void sync_lanes() { WarpLanes::sync(); }
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool holds) { return WarpLanes::any(holds); }
/// A bit for each lane.
KOKKOS_FORCEINLINE_FUNCTION Warp::Mask lanes_that(bool holds) { return WarpLanes::ballot(holds); }

/// How many of `lanes` come before this one.
KOKKOS_FORCEINLINE_FUNCTION int count_before(Warp::Mask lanes) {
  return Kokkos::Experimental::popcount_builtin(lanes & ~(~Warp::Mask{0} << lane_in_step()));
}

/// `lanes` without those after this one, moved so that this one is the leading bit.
KOKKOS_FORCEINLINE_FUNCTION Warp::Mask up_to_this_lane(Warp::Mask lanes) {
  return lanes << (Warp::mask_bits - 1 - lane_in_step());
}

KOKKOS_FORCEINLINE_FUNCTION int count_lanes(bool holds) {
  return Kokkos::Experimental::popcount_builtin(lanes_that(holds));
}
KOKKOS_FORCEINLINE_FUNCTION int count_lanes_before(bool holds) { return count_before(lanes_that(holds)); }

KOKKOS_FORCEINLINE_FUNCTION bool all_in_group(bool holds, int shift) {
  const Warp::Mask group = (~Warp::Mask{0} >> (Warp::mask_bits - (1 << shift))) << (lane_in_step() >> shift << shift);
  return (lanes_that(!holds) & group) == 0;
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer from_lane(Integer value, int lane) {
  return WarpLanes::from(value, lane);
}

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value exchange(Value value, int lane_bit) {
  return WarpLanes::across(value, lane_bit);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> exchange(Kokkos::complex<Real> value, int lane_bit) {
  return {exchange(value.real(), lane_bit), exchange(value.imag(), lane_bit)};
}

/// Gives each lane the values of its group, merged in a fixed order. With `apart`, only those of the lanes that are a
/// multiple of 2^apart away.
template <class Value, class Merge>
KOKKOS_FORCEINLINE_FUNCTION Value merge_group(Value value, [[maybe_unused]] int shift,
                                              [[maybe_unused]] const Merge& merge, [[maybe_unused]] int apart = 0) {
  if constexpr (WarpLanes::count > 1) {
    LACUNA_UNROLL
    for (int bit = apart; bit < Warp::shift; ++bit) {
      if (bit == shift) break;
      value = merge(value, exchange(value, 1 << bit));
    }
  }
  return value;
}

/// Gives each lane the sum over the whole warp.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value sum_of_lanes(const Value& part) {
  return merge_group(part, Warp::shift, [](const Value& a, const Value& b) { return a + b; });
}

KOKKOS_FORCEINLINE_FUNCTION int greatest_of_lanes(int value) {
#ifdef LACUNA_GREATEST_OF_LANES
  return LACUNA_GREATEST_OF_LANES(value);
#else
  return merge_group(value, Warp::shift, [](int a, int b) { return a > b ? a : b; });
#endif
}

/// The sum over this lane and those before it.
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer scan_lanes(Integer value) {
  LACUNA_UNROLL
  for (int step = 1; step < WarpLanes::count; step *= 2) {
    const Integer earlier = WarpLanes::back(value, step);
    if (lane_in_step() >= step) value += earlier;
  }
  return value;
}

/// Each lane may mark one lane. Returns how many of the lanes up to this one, itself included, are marked.
KOKKOS_FORCEINLINE_FUNCTION int count_marks(bool marks, unsigned lane) {
  if (WarpLanes::count == 1) return marks ? 1 : 0;
  const Warp::Mask bit = marks ? Warp::Mask{1} << lane : 0;
#ifdef LACUNA_UNION_OF_LANES
  const Warp::Mask marked = LACUNA_UNION_OF_LANES(bit);
#else
  const Warp::Mask marked = merge_group(bit, Warp::shift, [](Warp::Mask a, Warp::Mask b) { return a | b; });
#endif
  return Kokkos::Experimental::popcount_builtin(up_to_this_lane(marked));
}

/// How many of the lanes before this one give the same value.
KOKKOS_FORCEINLINE_FUNCTION int count_equal_before(int value) {
#ifdef LACUNA_MATCH_LANES
  return count_before(LACUNA_MATCH_LANES(value));
#else
  if (WarpLanes::count == 1) return 0;
  // Each vote rules out the lanes that differ in one more bit. Small values have few.
  Warp::Mask equal = ~Warp::Mask{0};
  for (auto left = static_cast<unsigned>(value) + 1; any_lane(left != 0); left /= 2) {
    const Warp::Mask odd = lanes_that(left % 2 != 0);
    equal &= left % 2 != 0 ? odd : ~odd;
  }
  return count_before(equal);
#endif
}

/// For work laid out for `count` lanes, at most a warp's, in groups: calls `body(lane)` for each. Lanes in step all
/// make one call, even those beyond `count`; a single lane makes the calls one after another.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void play_lanes([[maybe_unused]] int count, const Body& body) {
  if constexpr (WarpLanes::count > 1) {
    body(lane_in_step());
  } else {
    for (int lane = 0; lane < count; ++lane) body(lane);
  }
}

/// Sums over the groups of one `play_lanes`.
template <class Value>
class GroupSum {
 public:
  /// Returns the group's total to its last lane.
  KOKKOS_FORCEINLINE_FUNCTION Value add(const Value& part, [[maybe_unused]] int lane, int shift) {
    if constexpr (WarpLanes::count > 1) {
      total_ = merge_group(part, shift, [](const Value& a, const Value& b) { return a + b; });
    } else {
      total_ = (lane & ((1 << shift) - 1)) == 0 ? part : total_ + part;
    }
    return total_;
  }

 private:
  Value total_ = Value(0);
};

}  // namespace lacuna::detail
