// The GPU that Kokkos was built for, and the one that an instance runs on.
#pragma once

#include "device/architectures.hpp"
#include "device/backend/backend.hpp"
#include "device/warp.hpp"

namespace lacuna::detail {

#if defined(KOKKOS_ENABLE_HIP)
static_assert(Warp::lanes == Kokkos::Impl::HIPTraits::WarpSize, "LACUNA_WARP_LANES must be the width of a wavefront");
inline constexpr Multiprocessor built_for = amd_multiprocessor(Warp::lanes);
#elif defined(KOKKOS_ARCH_HOPPER90)
inline constexpr Multiprocessor built_for = nvidia_multiprocessor(90);
#elif defined(KOKKOS_ARCH_BLACKWELL100) || defined(KOKKOS_ARCH_BLACKWELL103)
inline constexpr Multiprocessor built_for = nvidia_multiprocessor(100);
#elif defined(KOKKOS_ARCH_AMPERE) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL)
inline constexpr Multiprocessor built_for = nvidia_multiprocessor(86);
#else
// The least of all. SYCL and the CPU's backends ignore launch bounds.
inline constexpr Multiprocessor built_for = nvidia_multiprocessor(75);
#endif

#if defined(KOKKOS_ENABLE_CUDA) && \
    (defined(KOKKOS_ARCH_MAXWELL) || defined(KOKKOS_ARCH_PASCAL) || defined(KOKKOS_ARCH_KEPLER))
#error "Lacuna's kernels need compute capability 7.0 or later"
#endif

/// For teams of at most `Lanes` lanes, in which registers are rationed so that `Resident` of them fit on a
/// multiprocessor, or as many as its lanes and its scratch allow.
template <int Lanes, int Resident, int ScratchBytes = 0>
using Residency = Kokkos::LaunchBounds<Lanes, residency_bound(built_for, Lanes, ScratchBytes, Resident)>;

/// The units that each run whole teams: a GPU's multiprocessors, or a CPU's threads.
template <class Exec>
int multiprocessors(const Exec& exec) {
  return exec.concurrency();
}

#if defined(KOKKOS_ENABLE_CUDA)
inline int multiprocessors(const Kokkos::Cuda& exec) { return exec.cuda_device_prop().multiProcessorCount; }
#elif defined(KOKKOS_ENABLE_HIP)
inline int multiprocessors(const Kokkos::HIP&) { return Kokkos::HIP::hip_device_prop().multiProcessorCount; }
#elif defined(KOKKOS_ENABLE_SYCL)
inline int multiprocessors(const Kokkos::SYCL& exec) {
  return static_cast<int>(exec.sycl_queue().get_device().get_info<sycl::info::device::max_compute_units>());
}
#endif

}  // namespace lacuna::detail
