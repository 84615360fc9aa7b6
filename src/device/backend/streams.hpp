// The streams and devices of other libraries in the process.
#pragma once

#include "device/backend/backend.hpp"

#include <cstdint>

namespace lacuna::detail {

/// Whether a CUDA stream can be made an instance of the default execution space.
#ifdef KOKKOS_ENABLE_CUDA
inline constexpr bool takes_cuda_streams = true;
#else
inline constexpr bool takes_cuda_streams = false;
#endif

/// The stream must be of Kokkos's device, and outlive the instance. Without CUDA, the default instance.
inline Kokkos::DefaultExecutionSpace instance_on_stream([[maybe_unused]] std::uintptr_t stream) {
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos asks the stream for its context, and that of a default stream is the calling thread's.
  cudaSetDevice(Kokkos::device_id());
  return Kokkos::Cuda(reinterpret_cast<cudaStream_t>(stream));
#else
  return {};
#endif
}

}  // namespace lacuna::detail
