// The command topology.
#include "commands.hpp"

#include <lacuna/topology.hpp>

namespace lacuna::apps {
namespace {

void describe_node(const experimental::HostTopology& node, Report& report) {
  using experimental::to_ranges;
  report.add("processor", node.processor.empty() ? "unknown" : node.processor);
  report.add("sockets", std::int64_t{node.sockets});
  report.add("cores", std::int64_t{node.cores});
  report.add("hardware_threads", std::ssize(node.hardware_threads));
  for (const auto& [name, cache] : {std::pair("l1", node.l1), std::pair("l2", node.l2), std::pair("l3", node.l3)}) {
    if (cache.bytes == 0) continue;
    report.add(std::string("cache.") + name + ".bytes", cache.bytes);
    report.add(std::string("cache.") + name + ".cores", std::int64_t{cache.cores});
  }
  report.add("numa_nodes", Report::List{node.numa_nodes.size()});
  for (int number = 0; const auto& numa : node.numa_nodes) {
    const std::string prefix = "numa_nodes." + std::to_string(number++);
    report.add(prefix + ".bytes", numa.bytes);
    report.add(prefix + ".cpus", to_ranges(numa.cpus));
  }
  report.add("gpus", Report::List{node.gpus.size()});
  for (int number = 0; const auto& gpu : node.gpus) {
    const std::string prefix = "gpus." + std::to_string(number++);
    report.add(prefix + ".name", gpu.name);
    report.add(prefix + ".pci_address", gpu.pci_address);
    report.add(prefix + ".cpus", to_ranges(gpu.cpus));
  }
}

}  // namespace

Report run_topology(const Arguments& arguments, const Session& session) {
  Report report;
  if (arguments.topology) {
    if (session.rank == 0) describe_node(experimental::read_topology(*arguments.topology), report);
    return report;
  }
  const Binding binding = session.binding(!arguments.on_host);
  if (session.rank > 0) return report;
  describe_node(experimental::host_topology(), report);
  report.add("nodes", std::int64_t{binding.nodes});
  report.add("ranks", std::int64_t{session.ranks});
  for (int rank = 0; const std::string& line : binding.ranks) report.add("binding." + std::to_string(rank++), line);
  report.add_list("warnings", binding.warnings);
  return report;
}

}  // namespace lacuna::apps
