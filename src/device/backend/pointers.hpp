// Where a caller's pointer leads.
#pragma once

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// `either` also stands for not known.
enum class PointerHome { host_only, device_only, either };

inline PointerHome home_of([[maybe_unused]] const void* pointer) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    cudaGetLastError();
  } else if (attributes.type == cudaMemoryTypeUnregistered) {
    return PointerHome::host_only;
  } else if (attributes.type == cudaMemoryTypeDevice) {
    return PointerHome::device_only;
  }
#endif
  return PointerHome::either;
}

}  // namespace lacuna::detail
