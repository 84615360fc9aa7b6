// How much more can be allocated.
#pragma once

#include "device/backend/backend.hpp"
#include "device/backend/host_memory.hpp"
#include "device/memory_limits.hpp"
#include "device/pool.hpp"

#include <lacuna/pool.hpp>
#include <lacuna/types.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace lacuna::detail {

/// The greatest std::int64_t where it is not known; the allocation itself then reports the lack.
template <class Exec>
std::int64_t unused_bytes([[maybe_unused]] const Exec& exec) {
  if constexpr (std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>) return free_host_bytes();
#if defined(LACUNA_GPU)
  if constexpr (is_gpu<Exec>) {
    std::size_t free = 0;
    std::size_t total = 0;
    if (LACUNA_GPU(SetDevice)(device_of(exec)) == LACUNA_GPU(Success) &&
        LACUNA_GPU(MemGetInfo)(&free, &total) == LACUNA_GPU(Success)) {
      return static_cast<std::int64_t>(free);
    }
  }
#elif defined(KOKKOS_ENABLE_SYCL)
  if constexpr (is_gpu<Exec>) {
    const sycl::device device = exec.sycl_queue().get_device();
    if (device.is_cpu()) return free_host_bytes();
    if (device.has(sycl::aspect::ext_intel_free_memory))
      return static_cast<std::int64_t>(device.get_info<sycl::ext::intel::info::device::free_memory>());
  }
#endif
  return std::numeric_limits<std::int64_t>::max();
}

/// The same, after the pool has given back what it holds if there are no more than `wanted`.
template <class Exec>
std::int64_t free_bytes(const Exec& exec, double wanted) {
  if (const std::int64_t unused = unused_bytes(exec); static_cast<double>(unused) > wanted) return unused;
  release_pool();
  return unused_bytes(exec);
}

/// Throws MemoryError unless the request fits the memory of `exec`, of which `coming_free` bytes will be released
/// first.
template <class Exec>
void require_memory(const Exec& exec, const MemoryRequest& request, std::int64_t coming_free = 0) {
  require_memory(request, Exec::memory_space::name(), [&] {
    const double wanted = request.bytes - static_cast<double>(coming_free);
    const std::int64_t idle = idle_bytes(exec);
    const std::int64_t free = static_cast<double>(idle) > wanted ? idle : free_bytes(exec, wanted);
    return std::min(free, INT64_MAX - coming_free) + coming_free;
  });
}

}  // namespace lacuna::detail
