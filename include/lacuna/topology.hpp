// A description of the host's processors.
#pragma once

#include <cstdint>
#include <string>

namespace lacuna::experimental {

/// The part of the machine that the process is allowed to use. What cannot be learned is 0 or empty; in a build without
/// HWLOC that is everything but `hardware_threads`.
struct HostTopology {
  std::string processor;
  int sockets = 0;
  int numa_nodes = 0;
  int cores = 0;
  int hardware_threads = 0;
  std::int64_t l2_bytes = 0;  ///< Of one cache, not of all together.
  std::int64_t l3_bytes = 0;
};

/// Asks HWLOC, which takes some milliseconds.
[[nodiscard]] HostTopology host_topology();

}  // namespace lacuna::experimental
