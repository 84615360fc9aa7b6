#include "device/backend/host_threads.hpp"

#include "base/message.hpp"

#include <lacuna/threads.hpp>

#include <cstdlib>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace lacuna {

#ifdef KOKKOS_ENABLE_OPENMP

namespace detail {
namespace {

/// The most threads that a region which starts here is sure to get, even if every thread of this team starts one.
int granted_threads() {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return omp_get_thread_limit() / omp_get_num_threads();
}

}  // namespace

void require_outside_parallel_region() {
  if (omp_get_level() == 0) return;
  throw ThreadError("called inside an OpenMP parallel region, where Kokkos cannot start its threads; call it outside");
}

void prepare_host_launch(const Kokkos::DefaultHostExecutionSpace& host) {
  // Kokkos takes one region around its own, if regions may nest.
  if (omp_get_level() > 1 || omp_get_max_active_levels() <= 1) require_outside_parallel_region();
  // Inside a region, `concurrency` gives the size of the caller's team.
  const int threads = host.impl_internal_space_instance()->thread_pool_size();
  if (threads == 1) return;
  if (const int granted = granted_threads(); granted < threads) {
    throw ThreadError(message("Kokkos runs on ", threads, " threads, but OpenMP grants ", granted, "; raise ",
                              omp_get_max_active_levels() == 0 ? "OMP_MAX_ACTIVE_LEVELS" : "OMP_THREAD_LIMIT",
                              ", or start Kokkos with fewer"));
  }
  if (omp_get_dynamic() != 0) omp_set_dynamic(0);
}

KeepThreadSettings::KeepThreadSettings() : threads_(omp_get_max_threads()), dynamic_(omp_get_dynamic()) {}

KeepThreadSettings::~KeepThreadSettings() {
  if (omp_get_max_threads() != threads_) omp_set_num_threads(threads_);
  if (omp_get_dynamic() != dynamic_) omp_set_dynamic(dynamic_);
}

}  // namespace detail

void experimental::fit_threads(Kokkos::InitializationSettings& settings) {
  omp_set_dynamic(0);
  // Where neither names a number, Kokkos counts the threads that it is granted.
  const char* const variable = std::getenv("KOKKOS_NUM_THREADS");
  const long from_variable = variable != nullptr ? std::strtol(variable, nullptr, 10) : 0;
  const long asked = settings.has_num_threads() ? settings.get_num_threads() : from_variable;
  if (const int granted = detail::granted_threads(); asked > granted) settings.set_num_threads(granted);
}

#else

void detail::require_outside_parallel_region() {}
void detail::prepare_host_launch(const Kokkos::DefaultHostExecutionSpace& /*host*/) {}
detail::KeepThreadSettings::KeepThreadSettings() = default;
detail::KeepThreadSettings::~KeepThreadSettings() = default;
void experimental::fit_threads(Kokkos::InitializationSettings& /*settings*/) {}

#endif

}  // namespace lacuna
