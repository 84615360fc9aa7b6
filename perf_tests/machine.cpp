#include "machine.hpp"

#include "core/instantiate.hpp"
#include "timing.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/topology.hpp>

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

namespace lacuna::perf {

/// Bytes read plus bytes written, a second, in a copy far larger than any cache.
template <class Space>
double copy_bandwidth(const ExecutionSpaceOf<Space>& exec) {
  constexpr std::size_t count = std::size_t{1} << 27U;
  const Vector<double, Space> from(Kokkos::view_alloc(Kokkos::WithoutInitializing, "copy source"), count);
  Kokkos::parallel_for(
      "fill", Kokkos::RangePolicy<ExecutionSpaceOf<Space>>(exec, 0, count),
      KOKKOS_LAMBDA(std::size_t i) { from(i) = 1.0 / static_cast<double>(i + 3); });
  const auto to = copy_to<Space>(exec, from);
  return 2.0 * count * sizeof(double) /
         median_seconds(
             exec, 9, [] {}, [&] { Kokkos::deep_copy(exec, to, from); });
}

template <class Space>
void describe_machine() {
  const ExecutionSpaceOf<Space> exec;
  const auto host = experimental::host_topology();
  std::string device = host.processor + ", " + std::to_string(exec.concurrency()) + " threads";
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::CudaSpace>) {
    device = exec.cuda_device_prop().name;
    benchmark::AddCustomContext("cuda_version", std::to_string(CUDART_VERSION));
  }
#endif
  const char* const binding = std::getenv("OMP_PROC_BIND");
  benchmark::AddCustomContext("device", device);
  benchmark::AddCustomContext("backend", exec.name());
  benchmark::AddCustomContext("host_cores", std::to_string(host.cores));
  benchmark::AddCustomContext("host_numa_nodes", std::to_string(host.numa_nodes));
  benchmark::AddCustomContext("omp_proc_bind", binding != nullptr ? binding : "unset");
  benchmark::AddCustomContext("lacuna_version", LACUNA_VERSION_STRING);
  benchmark::AddCustomContext("kokkos_version", std::to_string(KOKKOS_VERSION));
  benchmark::AddCustomContext("copy_bytes_per_second", std::to_string(copy_bandwidth<Space>(exec)));
}

#define INSTANTIATE(Space) template void describe_machine<Space>();
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
