// Whether MPI takes pointers to GPU memory. The standard has no way to ask.
#pragma once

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
  // Open MPI 4 answers the query below with how it was built, even if this setting has turned that off.
  if (const auto* const enabled = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"))) {
    if (!*enabled) return false;
  }
  // Open MPI, and MPICH from 4.0.
  if (void* const query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support")) {
    return reinterpret_cast<int (*)()>(query)() != 0;
  }
  return std::nullopt;
}

}  // namespace lacuna::detail
