// What each backend offers the lanes of one warp, beyond Kokkos. device/warp_exchange.hpp builds the rest on these
// calls. Every lane of the warp must make each of them. On a CPU a warp has one lane.
#pragma once

#include "device/backend/backend.hpp"
#include "device/warp.hpp"

namespace lacuna::detail {

/// The lanes that run at once.
template <class Exec>
inline constexpr int lanes_in_step = is_gpu<Exec> ? Warp::lanes : 1;

#if defined(__CUDA_ARCH__)

struct WarpLanes {
  static constexpr int count = Warp::lanes;
  static constexpr unsigned all = ~0U;

  KOKKOS_FORCEINLINE_FUNCTION static int index() { return threadIdx.x; }
  KOKKOS_FORCEINLINE_FUNCTION static int index_in_team() { return threadIdx.y * blockDim.x + threadIdx.x; }
  KOKKOS_FORCEINLINE_FUNCTION static void sync() { __syncwarp(); }
  KOKKOS_FORCEINLINE_FUNCTION static bool any(bool holds) { return __any_sync(all, holds); }
  KOKKOS_FORCEINLINE_FUNCTION static Warp::Mask ballot(bool holds) { return __ballot_sync(all, holds); }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value from(Value value, int lane) {
    return __shfl_sync(all, value, lane);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value across(Value value, int bits) {
    return __shfl_xor_sync(all, value, bits);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value back(Value value, int by) {
    return __shfl_up_sync(all, value, by);
  }
};

// Single instructions for what otherwise takes a vote or an exchange for each bit.
#define LACUNA_MATCH_LANES(value) __match_any_sync(WarpLanes::all, value)
#if __CUDA_ARCH__ >= 800
#define LACUNA_GREATEST_OF_LANES(value) __reduce_max_sync(WarpLanes::all, value)
#define LACUNA_UNION_OF_LANES(bits) __reduce_or_sync(WarpLanes::all, bits)
#endif

#elif defined(__HIP_DEVICE_COMPILE__)

struct WarpLanes {
  static constexpr int count = Warp::lanes;

  KOKKOS_FORCEINLINE_FUNCTION static int index() { return threadIdx.x; }
  KOKKOS_FORCEINLINE_FUNCTION static int index_in_team() { return threadIdx.y * blockDim.x + threadIdx.x; }
  /// A wavefront has one program counter, so only the compiler and the counters of pending accesses need telling.
  KOKKOS_FORCEINLINE_FUNCTION static void sync() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool any(bool holds) { return __any(holds) != 0; }
  KOKKOS_FORCEINLINE_FUNCTION static Warp::Mask ballot(bool holds) { return static_cast<Warp::Mask>(__ballot(holds)); }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value from(Value value, int lane) {
    return __shfl(value, lane, count);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value across(Value value, int bits) {
    return __shfl_xor(value, bits, count);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value back(Value value, int by) {
    return __shfl_up(value, by, count);
  }
};

#elif defined(__SYCL_DEVICE_ONLY__)

/// A warp is a sub-group. cmake/Backends.cmake gives every kernel sub-groups of `Warp::lanes`.
struct WarpLanes {
  static constexpr int count = Warp::lanes;

  KOKKOS_FORCEINLINE_FUNCTION static sycl::sub_group warp() {
    return sycl::ext::oneapi::this_work_item::get_sub_group();
  }
  KOKKOS_FORCEINLINE_FUNCTION static int index() {
    return static_cast<int>(sycl::ext::oneapi::this_work_item::get_nd_item<2>().get_local_id(1));
  }
  KOKKOS_FORCEINLINE_FUNCTION static int index_in_team() {
    return static_cast<int>(sycl::ext::oneapi::this_work_item::get_nd_item<2>().get_local_linear_id());
  }
  KOKKOS_FORCEINLINE_FUNCTION static void sync() { sycl::group_barrier(warp()); }
  KOKKOS_FORCEINLINE_FUNCTION static bool any(bool holds) { return sycl::any_of_group(warp(), holds); }
  KOKKOS_FORCEINLINE_FUNCTION static Warp::Mask ballot(bool holds) {
    Warp::Mask bits = 0;
    sycl::ext::oneapi::group_ballot(warp(), holds).extract_bits(bits);
    return bits;
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value from(Value value, int lane) {
    return sycl::select_from_group(warp(), value, lane);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value across(Value value, int bits) {
    return sycl::permute_group_by_xor(warp(), value, bits);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value back(Value value, int by) {
    return sycl::shift_group_right(warp(), value, by);
  }
};

#else

struct WarpLanes {
  static constexpr int count = 1;

  KOKKOS_FORCEINLINE_FUNCTION static int index() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static int index_in_team() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static void sync() {}
  KOKKOS_FORCEINLINE_FUNCTION static bool any(bool holds) { return holds; }
  KOKKOS_FORCEINLINE_FUNCTION static Warp::Mask ballot(bool holds) { return holds ? 1 : 0; }
  /// The value of that lane.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value from(Value value, int /*lane*/) {
    return value;
  }
  /// Of the lane whose index differs from this one's in these bits.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value across(Value value, int /*bits*/) {
    return value;
  }
  /// Of the lane this far before. The first lanes get anything.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value back(Value value, int /*by*/) {
    return value;
  }
};

#endif

}  // namespace lacuna::detail
