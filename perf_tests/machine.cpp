#include "machine.hpp"

#include "build.hpp"
#include "device/instantiate.hpp"
#include "peers/mkl.hpp"
#include "timing.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/topology.hpp>

#include <benchmark/benchmark.h>

#include <array>
#include <cstdlib>
#include <string>

namespace lacuna::perf {

/// Bytes read plus bytes written, a second, in a copy far larger than any cache, by all ranks at once.
template <class Space>
double copy_bandwidth(const ExecutionSpaceOf<Space>& exec, [[maybe_unused]] const apps::Session& session, int nodes) {
  // The ranks of a node share its memory, unless each has a GPU.
  const int sharers = std::is_same_v<Space, Kokkos::HostSpace> ? std::min(session.ranks / nodes, 32) : 1;
  const std::size_t count = (std::size_t{1} << 27U) / sharers;
  const Vector<double, Space> from(Kokkos::view_alloc(Kokkos::WithoutInitializing, "copy source"), count);
  Kokkos::parallel_for(
      "fill", Kokkos::RangePolicy<ExecutionSpaceOf<Space>>(exec, 0, count),
      KOKKOS_LAMBDA(std::size_t i) { from(i) = 1.0 / static_cast<double>(i + 3); });
  const auto to = copy_to<Space>(exec, from);
  const auto copy = [&] { Kokkos::deep_copy(exec, to, from); };
  const double bytes = 2.0 * static_cast<double>(count * sizeof(double));
#ifdef LACUNA_ENABLE_MPI
  if (session.world) {
    std::array<double, 9> seconds{};
    for (double& slowest : seconds) {
      MPI_Barrier(session.world->get());
      slowest = session.world->max(median_seconds(
          exec, 1, [] {}, copy));
    }
    std::sort(seconds.begin(), seconds.end());
    return session.ranks * bytes / seconds[seconds.size() / 2];
  }
#endif
  return bytes / median_seconds(
                     exec, 9, [] {}, copy);
}

namespace {

template <class Value>
void add_context(const char* key, const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    benchmark::AddCustomContext(key, std::to_string(value));
  } else {
    benchmark::AddCustomContext(key, value);
  }
}

std::string joined(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : " | ") + part;
  return text;
}

void describe_host(const experimental::HostTopology& host) {
  std::vector<std::string> gpus(host.gpus.size());
  std::transform(host.gpus.begin(), host.gpus.end(), gpus.begin(),
                 [](const auto& gpu) { return gpu.name + " at " + gpu.pci_address; });
  add_context("processor", host.processor);
  add_context("host_sockets", host.sockets);
  add_context("host_numa_nodes", host.numa_nodes.size());
  add_context("host_cores", host.cores);
  add_context("host_l2_bytes", host.l2.bytes);
  add_context("host_l3_bytes", host.l3.bytes);
  add_context("gpus", joined(gpus));
}

void describe_binding(const apps::Session& session, const apps::Binding& binding) {
  add_context("ranks", session.ranks);
  add_context("nodes", binding.nodes);
  add_context("binding", joined(binding.ranks));
  add_context("binding_warnings", joined(binding.warnings));
  for (const auto& [key, name] : {std::pair("omp_proc_bind", "OMP_PROC_BIND"), std::pair("omp_places", "OMP_PLACES")}) {
    const char* const value = std::getenv(name);
    add_context(key, value != nullptr ? value : "unset");
  }
}

void describe_build() {
  add_context("lacuna_version", LACUNA_VERSION_STRING);
  add_context("kokkos_version", KOKKOS_VERSION);
  add_context("kokkos_architectures", build::kokkos_architectures);
  add_context("compiler", build::compiler);
  add_context("build_type", build::type);
  add_context("compile_flags", build::flags);
  add_context("types", LACUNA_TYPES_STRING);
  add_context("features", build::features);
#ifdef LACUNA_PEER_MKL
  add_context("mkl_version", mkl_version());
#endif
#ifdef LACUNA_ENABLE_MPI
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  const std::string text = version.data();
  add_context("mpi_library", text.substr(0, text.find_first_of(",\n")));
#endif
}

}  // namespace

template <class Space>
void describe_machine(const apps::Session& session) {
  constexpr bool on_host = std::is_same_v<Space, Kokkos::HostSpace>;
  const ExecutionSpaceOf<Space> exec;
  const auto host = experimental::host_topology();
  std::string device = host.processor + ", " + std::to_string(exec.concurrency()) + " threads";
#if defined(KOKKOS_ENABLE_CUDA)
  if constexpr (!on_host) {
    device = exec.cuda_device_prop().name;
    add_context("cuda_version", CUDART_VERSION);
  }
#elif defined(KOKKOS_ENABLE_HIP)
  if constexpr (!on_host) device = exec.hip_device_prop().name;
#elif defined(KOKKOS_ENABLE_SYCL)
  if constexpr (!on_host) device = exec.sycl_queue().get_device().template get_info<sycl::info::device::name>();
#endif
  const apps::Binding binding = session.binding(!on_host);
  add_context("device", device);
  add_context("backend", exec.name());
  add_context("threads", on_host ? exec.concurrency() : 1);
  describe_host(host);
  describe_binding(session, binding);
  describe_build();
  add_context("copy_bytes_per_second", copy_bandwidth<Space>(exec, session, binding.nodes));
}

#define INSTANTIATE(Space) template void describe_machine<Space>(const apps::Session&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
