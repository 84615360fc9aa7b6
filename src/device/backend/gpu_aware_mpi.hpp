// Whether MPI takes pointers to GPU memory. The standard has no way to ask.
#pragma once

#include <lacuna/config.h>

#include <dlfcn.h>

#include <cstdlib>
#include <optional>
#include <string_view>

namespace lacuna::detail {

/// Nothing if it does not tell. The library that is loaded is asked, since a site may swap it for a compatible one.
/// `version` is what MPI_Get_library_version gives.
inline std::optional<bool> mpi_reads_gpu_memory(std::string_view version) {
  // Only this library obeys the variable, which a site may have set for all.
  if (version.find("CRAY MPICH") != std::string_view::npos) {
    const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled != nullptr && std::string_view(enabled) == "1";
  }
#if defined(LACUNA_ENABLE_HIP)
  const auto queries = {"MPIX_Query_rocm_support", "MPIX_Query_hip_support"};
#elif defined(LACUNA_ENABLE_SYCL)
  const auto queries = {"MPIX_Query_ze_support"};
#else
  const auto queries = {"MPIX_Query_cuda_support"};
  // Open MPI 4 answers that with how it was built, even if this setting has turned it off.
  if (const auto* const enabled = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"))) {
    if (!*enabled) return false;
  }
#endif
  // Open MPI, and MPICH from 4.0.
  for (const char* const name : queries) {
    if (void* const query = dlsym(RTLD_DEFAULT, name)) return reinterpret_cast<int (*)()>(query)() != 0;
  }
  return std::nullopt;
}

}  // namespace lacuna::detail
