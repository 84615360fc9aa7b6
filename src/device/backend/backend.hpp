// What differs between backends at compile time.
#pragma once

#include <lacuna/types.hpp>

// cmake/Arithmetic.cmake takes the flags that it knows away.
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Lacuna's own sources need IEEE arithmetic, but are being compiled with fast math"
#endif

// Defined if the default execution space has memory of its own, so that each kernel is compiled twice.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define LACUNA_SEPARATE_DEVICE
#endif

// HIP's runtime has CUDA's calls under another prefix, as in LACUNA_GPU(SetDevice).
#if defined(KOKKOS_ENABLE_CUDA)
#define LACUNA_GPU(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define LACUNA_GPU(name) hip##name
#endif

// Unrolls a loop of constant length, so that the arrays that it indexes stay in registers. The opposite keeps a rare
// path from claiming registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define LACUNA_UNROLL _Pragma("unroll")
#define LACUNA_NO_UNROLL _Pragma("unroll 1")
#else
#define LACUNA_UNROLL
#define LACUNA_NO_UNROLL
#endif

namespace lacuna::detail {

/// Whether a team is many lanes in lock step, rather than a few heavy threads.
template <class Exec>
inline constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

#if defined(KOKKOS_ENABLE_CUDA)
inline int device_of(const Kokkos::Cuda& exec) { return exec.cuda_device(); }
inline cudaStream_t stream_of(const Kokkos::Cuda& exec) { return exec.cuda_stream(); }
#elif defined(KOKKOS_ENABLE_HIP)
inline int device_of(const Kokkos::HIP& exec) { return exec.hip_device(); }
inline hipStream_t stream_of(const Kokkos::HIP& exec) { return exec.hip_stream(); }
#endif

}  // namespace lacuna::detail
