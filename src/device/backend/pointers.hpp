// Where a caller's pointer leads.
#pragma once

#include <lacuna/types.hpp>

namespace lacuna::detail {

/// `either` also stands for not known.
enum class PointerHome { host_only, device_only, either };

inline PointerHome home_of([[maybe_unused]] const void* pointer) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    cudaGetLastError();
  } else if (attributes.type == cudaMemoryTypeUnregistered) {
    return PointerHome::host_only;
  } else if (attributes.type == cudaMemoryTypeDevice) {
    return PointerHome::device_only;
  }
#elif defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ARCH_AMD_GFX942_APU)
  // An APU has one memory.
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) {
    static_cast<void>(hipGetLastError());
  } else if (attributes.type == hipMemoryTypeUnregistered) {
    return PointerHome::host_only;
  } else if (attributes.type == hipMemoryTypeDevice && attributes.isManaged == 0) {
    return PointerHome::device_only;
  }
#elif defined(KOKKOS_ENABLE_SYCL)
  const auto kind = sycl::get_pointer_type(pointer, Kokkos::SYCL().sycl_queue().get_context());
  if (kind == sycl::usm::alloc::unknown) return PointerHome::host_only;
  if (kind == sycl::usm::alloc::device) return PointerHome::device_only;
#endif
  return PointerHome::either;
}

}  // namespace lacuna::detail
