// Which GPU and how many threads each process of a node should use, and whether its threads are well bound.
// <lacuna/distributed/placement.hpp> applies these to the ranks of a communicator.
#pragma once

#include <lacuna/topology.hpp>

#include <string>
#include <vector>

namespace lacuna::experimental {

/// What a process may use.
struct ProcessResources {
  CpuSet cpus = {};
  std::vector<std::string> gpus = {};  ///< PCI addresses, in the order of the process's own device numbers.
};

struct Placement {
  int gpu = -1;     ///< The device number within the process, or -1 if it sees no GPU.
  int threads = 1;  ///< Its share of the hardware threads that it may use.
};

/// What a process does use.
struct ProcessBinding {
  std::vector<CpuSet> threads = {};  ///< Where each thread may run. Empty sets where the system does not tell.
  std::string gpu = {};              ///< A PCI address, or empty.
};

/// Of this process. It may be called before Kokkos is initialised.
[[nodiscard]] ProcessResources current_resources();

/// Of Kokkos's default host and device instances, which must have been initialised.
[[nodiscard]] ProcessBinding current_binding();

/// For all processes of a node. Each gets the nearest GPU that no other has, and they share only when none is left.
/// Nearest is one attached to all of the process's CPUs, then to some, then to the same socket.
[[nodiscard]] std::vector<Placement> place_processes(const HostTopology& node,
                                                     const std::vector<ProcessResources>& processes);

/// A line for each way in which the processes of a node lose speed: threads that are unbound or outnumber their CPUs,
/// cores left idle by processes without a GPU, and a GPU that is shared or far from its process.
[[nodiscard]] std::vector<std::string> binding_warnings(const HostTopology& node,
                                                        const std::vector<ProcessBinding>& processes);

/// As in "2 threads on 0,8 / 1,9; GPU 0000:3b:00.0", or "4 threads, each on 0-3".
[[nodiscard]] std::string to_string(const ProcessBinding& binding);

}  // namespace lacuna::experimental
