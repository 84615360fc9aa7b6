// A description of a node: its processors, memory, caches and GPUs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lacuna::experimental {

/// Hardware threads by the operating system's numbers, ascending.
using CpuSet = std::vector<int>;

/// Cores, NUMA nodes and sockets are counted from 0 in the order of the machine's tree.
struct HardwareThread {
  int id = 0;  ///< The operating system's number.
  int core = 0;
  int socket = 0;
};

struct NumaNode {
  std::int64_t bytes = 0;
  CpuSet cpus = {};
};

/// One cache of a level, not all of them together.
struct Cache {
  std::int64_t bytes = 0;
  int cores = 0;  ///< That share it.
};

struct Gpu {
  std::string pci_address = {};  ///< As in 0000:3b:00.0.
  std::string name = {};
  CpuSet cpus = {};  ///< Those of the part of the machine that it is attached to.
};

/// The part of a node that the job is allowed to use. What cannot be learned is 0 or empty; in a build without HWLOC
/// each hardware thread counts as a core, and the rest is unknown.
struct HostTopology {
  std::string processor = {};
  int sockets = 0;
  int cores = 0;
  std::vector<HardwareThread> hardware_threads = {};
  std::vector<NumaNode> numa_nodes = {};
  Cache l1 = {};  ///< For data.
  Cache l2 = {};
  Cache l3 = {};
  std::vector<Gpu> gpus = {};  ///< All on the PCI bus, whether or not the process may use them.
};

/// Asks HWLOC, which takes some milliseconds.
[[nodiscard]] HostTopology host_topology();

/// Another node, from a file written by `lstopo node.xml`, or from a synthetic description such as
/// "package:2 numa:2 core:8 pu:2". Throws ArgumentError if it is neither, or in a build without HWLOC.
[[nodiscard]] HostTopology read_topology(const std::string& source);

/// As in "0-3,8".
[[nodiscard]] std::string to_ranges(const CpuSet& cpus);

}  // namespace lacuna::experimental
