#include <lacuna/config.hpp>
#include <lacuna/topology.hpp>

#include <algorithm>
#include <memory>
#include <thread>

#ifdef LACUNA_ENABLE_HWLOC
#include <hwloc.h>
#endif

namespace lacuna::experimental {

HostTopology host_topology() {
  HostTopology result;
  result.hardware_threads = static_cast<int>(std::thread::hardware_concurrency());
#ifdef LACUNA_ENABLE_HWLOC
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return result;
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology, hwloc_topology_destroy);
  if (hwloc_topology_load(topology) != 0) return result;

  const auto count = [&](hwloc_obj_type_t type) { return std::max(0, hwloc_get_nbobjs_by_type(topology, type)); };
  const auto cache_bytes = [&](hwloc_obj_type_t type) {
    const hwloc_obj* cache = hwloc_get_obj_by_type(topology, type, 0);
    return cache == nullptr ? 0 : static_cast<std::int64_t>(cache->attr->cache.size);
  };
  result.sockets = count(HWLOC_OBJ_PACKAGE);
  result.numa_nodes = count(HWLOC_OBJ_NUMANODE);
  result.cores = count(HWLOC_OBJ_CORE);
  result.hardware_threads = count(HWLOC_OBJ_PU);
  result.l2_bytes = cache_bytes(HWLOC_OBJ_L2CACHE);
  result.l3_bytes = cache_bytes(HWLOC_OBJ_L3CACHE);
  if (hwloc_obj* socket = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0)) {
    if (const char* model = hwloc_obj_get_info_by_name(socket, "CPUModel")) result.processor = model;
  }
#endif
  return result;
}

}  // namespace lacuna::experimental
