// Where this process and its threads may run, and which GPUs it sees.
#pragma once

#include "device/backend/backend.hpp"
#include "device/backend/visible_devices.hpp"

#include <lacuna/topology.hpp>
#include <lacuna/types.hpp>

#include <array>
#include <cctype>
#include <set>
#include <string>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif
#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace lacuna::detail {

/// Empty where the system does not tell.
inline experimental::CpuSet cpus_of_this_thread() {
  experimental::CpuSet cpus;
#ifdef __linux__
  std::array<cpu_set_t, 8> mask{};
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, mask.data()) != 0) return cpus;
  for (std::size_t id = 0; id < 8 * bytes; ++id) {
    if (CPU_ISSET_S(id, bytes, mask.data())) cpus.push_back(static_cast<int>(id));
  }
#endif
  return cpus;
}

inline experimental::CpuSet cpus_of_this_process() {
  std::set<int> in_places;
#ifdef KOKKOS_ENABLE_OPENMP
  // With places, OpenMP has bound the first thread to one of them before main began.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    in_places.insert(ids.begin(), ids.end());
  }
#endif
  return in_places.empty() ? cpus_of_this_thread() : experimental::CpuSet(in_places.begin(), in_places.end());
}

/// Their PCI addresses, by Kokkos's device number. It starts no context on any of them. SYCL lists none.
inline std::vector<std::string> visible_gpus() {
  std::vector<std::string> addresses;
#ifdef LACUNA_GPU
  int count = 0;
  if (LACUNA_GPU(GetDeviceCount)(&count) != LACUNA_GPU(Success)) return addresses;
  for (int device = 0; device < count; ++device) {
    std::array<char, 32> text{};
    static_cast<void>(LACUNA_GPU(DeviceGetPCIBusId)(text.data(), static_cast<int>(text.size()), device));
    // CUDA writes capitals, and HWLOC does not.
    for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
    addresses.emplace_back(text.data());
  }
#endif
  return as_kokkos_numbers_them(addresses);
}

}  // namespace lacuna::detail
