#include "base/message.hpp"
#include "device/topology/caches.hpp"
#include "device/topology/pci.hpp"

#include <lacuna/config.hpp>
#include <lacuna/error.hpp>
#include <lacuna/topology.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <thread>

#ifdef LACUNA_ENABLE_HWLOC
#include <hwloc.h>
#endif

namespace lacuna::experimental {
namespace {

HostTopology guessed_topology() {
  HostTopology result;
  result.cores = static_cast<int>(std::thread::hardware_concurrency());
  for (int id = 0; id < result.cores; ++id) result.hardware_threads.push_back({id, id, 0});
  return result;
}

#ifdef LACUNA_ENABLE_HWLOC

class Tree {
 public:
  /// Devices take most of the time of loading.
  explicit Tree(bool with_devices) {
    hwloc_topology_t made = nullptr;
    if (hwloc_topology_init(&made) != 0) throw MemoryError("out of host memory while starting HWLOC");
    tree_.reset(made);
    if (with_devices) hwloc_topology_set_type_filter(made, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
#if HWLOC_API_VERSION >= 0x20500
    // Otherwise it would visit each core by binding the calling thread to it.
    hwloc_topology_set_flags(made, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
  }

  hwloc_topology_t get() const { return tree_.get(); }
  bool load() const { return hwloc_topology_load(get()) == 0; }

  /// Where the cores differ, the one that leaves a core the least.
  Cache cache(hwloc_obj_type_t level) const {
    Cache least;
    for (const hwloc_obj* const object : all(level)) {
      const Cache found{static_cast<std::int64_t>(object->attr->cache.size),
                        std::max(1, hwloc_get_nbobjs_inside_cpuset_by_type(get(), object->cpuset, HWLOC_OBJ_CORE))};
      if (least.cores == 0 || found.bytes * least.cores < least.bytes * found.cores) least = found;
    }
    return least;
  }

  HostTopology describe() const {
    HostTopology result{.l1 = cache(HWLOC_OBJ_L1CACHE), .l2 = cache(HWLOC_OBJ_L2CACHE), .l3 = cache(HWLOC_OBJ_L3CACHE)};
    for (hwloc_obj* const socket : all(HWLOC_OBJ_PACKAGE)) {
      // A socket of which the job has no core stays in the tree for the sake of its memory.
      result.sockets += hwloc_bitmap_iszero(socket->cpuset) == 0 ? 1 : 0;
      if (const char* const model = hwloc_obj_get_info_by_name(socket, "CPUModel")) result.processor = model;
    }
    for (hwloc_obj* const thread : all(HWLOC_OBJ_PU)) {
      const auto number_of = [&](hwloc_obj_type_t type, unsigned otherwise) {
        const hwloc_obj* const above = hwloc_get_ancestor_obj_by_type(get(), type, thread);
        return static_cast<int>(above != nullptr ? above->logical_index : otherwise);
      };
      const int core = number_of(HWLOC_OBJ_CORE, thread->logical_index);
      result.hardware_threads.push_back({static_cast<int>(thread->os_index), core, number_of(HWLOC_OBJ_PACKAGE, 0)});
      result.cores = std::max(result.cores, core + 1);
    }
    for (const hwloc_obj* const node : all(HWLOC_OBJ_NUMANODE)) {
      result.numa_nodes.push_back({static_cast<std::int64_t>(node->attr->numanode.local_memory), cpus_of(node)});
    }
    for (hwloc_obj* const device : all(HWLOC_OBJ_PCI_DEVICE)) {
      const auto& pci = device->attr->pcidev;
      const char* const maker = detail::gpu_maker(pci.vendor_id, pci.class_id);
      if (maker == nullptr) continue;
      const char* const model = hwloc_obj_get_info_by_name(device, "PCIDevice");
      result.gpus.push_back(
          {detail::pci_address(pci.domain, pci.bus, pci.dev, pci.func),
           model != nullptr ? detail::message(maker, ' ', model) : detail::message(maker, ' ', std::hex, pci.device_id),
           cpus_of(hwloc_get_non_io_ancestor_obj(get(), device))});
    }
    return result;
  }

 private:
  std::vector<hwloc_obj*> all(hwloc_obj_type_t type) const {
    std::vector<hwloc_obj*> objects;
    for (hwloc_obj* object = nullptr; (object = hwloc_get_next_obj_by_type(get(), type, object)) != nullptr;) {
      objects.push_back(object);
    }
    return objects;
  }

  static CpuSet cpus_of(const hwloc_obj* object) {
    CpuSet cpus;
    for (int id = -1; (id = hwloc_bitmap_next(object->cpuset, id)) >= 0;) cpus.push_back(id);
    return cpus;
  }

  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> tree_{nullptr, hwloc_topology_destroy};
};

#endif

HostTopology discover([[maybe_unused]] bool with_devices) {
#ifdef LACUNA_ENABLE_HWLOC
  if (const Tree tree(with_devices); tree.load()) return tree.describe();
#endif
  return guessed_topology();
}

}  // namespace

HostTopology host_topology() { return discover(true); }

HostTopology read_topology(const std::string& source) {
  const std::string start = "the topology '" + detail::one_line(source) + "' ";
#ifdef LACUNA_ENABLE_HWLOC
  const Tree tree(true);
  if (std::error_code ignored; std::filesystem::is_regular_file(source, ignored)) {
    if (hwloc_topology_set_xml(tree.get(), source.c_str()) == 0 && tree.load()) return tree.describe();
    throw ArgumentError(start + "is not XML that this HWLOC can read; lstopo writes that");
  }
  if (hwloc_topology_set_synthetic(tree.get(), source.c_str()) == 0 && tree.load()) return tree.describe();
  throw ArgumentError(start + "is neither a file nor a description such as 'package:2 core:8 pu:2'");
#else
  throw ArgumentError(start + "cannot be read, since Lacuna was built with LACUNA_ENABLE_HWLOC=OFF");
#endif
}

std::string to_ranges(const CpuSet& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += detail::message(first == 0 ? "" : ",", cpus[first]);
    if (last > first) text += detail::message('-', cpus[last]);
  }
  return text;
}

}  // namespace lacuna::experimental

std::int64_t lacuna::detail::core_l2_bytes() {
  static const experimental::Cache l2 = experimental::discover(false).l2;
  return l2.bytes / std::max(l2.cores, 1);
}
