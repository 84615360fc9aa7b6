#include "device/backend/affinity.hpp"
#include "device/parallel.hpp"

#include <lacuna/placement.hpp>

namespace lacuna::experimental {

ProcessResources current_resources() { return {detail::cpus_of_this_process(), detail::visible_gpus()}; }

ProcessBinding current_binding() {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Host host;
  ProcessBinding binding;
  binding.threads.resize(host.concurrency());
  // A static schedule gives each thread one of as many items as there are threads.
  Kokkos::parallel_for("lacuna::binding",
                       detail::Range<Host>(detail::launchable(host), 0, host.concurrency(), Kokkos::ChunkSize(1)),
                       [&](std::int64_t thread) { binding.threads[thread] = detail::cpus_of_this_thread(); });
  host.fence("lacuna::binding");
  const auto gpus = detail::visible_gpus();
  if (const int device = Kokkos::device_id(); device >= 0 && device < std::ssize(gpus)) binding.gpu = gpus[device];
  return binding;
}

}  // namespace lacuna::experimental
