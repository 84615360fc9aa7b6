// Synthetic nodes with several sockets and GPUs.
#include "device/topology/caches.hpp"

#include <lacuna/config.h>
#include <lacuna/error.hpp>
#include <lacuna/placement.hpp>

#include <gtest/gtest.h>

#include <numeric>

namespace lacuna::experimental {
namespace {

CpuSet cpus_from(int first, int count) {
  CpuSet cpus(count);
  std::iota(cpus.begin(), cpus.end(), first);
  return cpus;
}

/// Two sockets of two NUMA nodes of four cores. Core k has the hardware threads 2k and 2k + 1. The GPUs "a" and "b"
/// are attached to the NUMA nodes 1 and 0, and "c" and "d" both to node 3.
HostTopology two_sockets() {
  HostTopology node{.sockets = 2, .cores = 16};
  for (int id = 0; id < 32; ++id) node.hardware_threads.push_back({id, id / 2, id / 16});
  node.gpus = {
      {"a", "", cpus_from(8, 8)}, {"b", "", cpus_from(0, 8)}, {"c", "", cpus_from(24, 8)}, {"d", "", cpus_from(24, 8)}};
  return node;
}

/// The GPUs that processes on these CPUs get, if each sees all four.
std::string gpus_for(const std::vector<CpuSet>& sets) {
  std::vector<ProcessResources> processes;
  processes.reserve(sets.size());
  for (const CpuSet& cpus : sets) processes.push_back({cpus, {"a", "b", "c", "d"}});
  std::string chosen;
  for (const Placement& placement : place_processes(two_sockets(), processes)) chosen += "abcd"[placement.gpu];
  return chosen;
}

std::string kinds_of_warning(const std::vector<ProcessBinding>& processes) {
  std::string kinds;
  for (const auto& warning : binding_warnings(two_sockets(), processes))
    kinds += warning.substr(0, warning.find(':') + 1);
  return kinds;
}

/// A thread on each of `count` cores.
std::vector<CpuSet> on_cores(int first, int count) {
  std::vector<CpuSet> threads;
  for (int core = first; core < first + count; ++core) threads.push_back(cpus_from(2 * core, 2));
  return threads;
}

TEST(Placement, EachProcessGetsTheNearestFreeGpu) {
  EXPECT_EQ(gpus_for({cpus_from(0, 8), cpus_from(8, 8), cpus_from(16, 8), cpus_from(24, 8)}), "badc");
  EXPECT_EQ(gpus_for({{16}}), "c");
  EXPECT_EQ(gpus_for({cpus_from(16, 16), cpus_from(0, 16)}), "ca");
  // One that may run anywhere does not take the GPU beside one that is bound.
  EXPECT_EQ(gpus_for({cpus_from(0, 32), {9}}), "ba");
}

TEST(Placement, AFarGpuIsTakenBeforeANearOneIsShared) {
  EXPECT_EQ(gpus_for({{0}, {1}, {2}, {3}}), "bacd");
  EXPECT_EQ(gpus_for({{0}, {4}, {8}, {12}, {16}, {20}, {24}, {28}}), "bbaacdcd");
}

TEST(Placement, ADeviceNumberIsThatOfItsOwnProcess) {
  const auto placed =
      place_processes(two_sockets(), {{{0}, {"d", "c", "b"}}, {{1}, {"b"}}, {{2}, {}}, {{30}, {"x", "d"}}});
  EXPECT_EQ(std::tuple(placed[0].gpu, placed[1].gpu, placed[2].gpu, placed[3].gpu), std::tuple(1, 0, -1, 1));
  const auto blind = place_processes({}, {{{}, {"a", "b"}}, {{}, {"a", "b"}}, {{}, {"a", "b"}}});
  EXPECT_EQ(std::tuple(blind[0].gpu, blind[1].gpu, blind[2].gpu), std::tuple(0, 1, 0));
}

TEST(Placement, ProcessesShareTheCpusThatTheyHaveInCommon) {
  const CpuSet nine = cpus_from(0, 9);
  const auto placed = place_processes(two_sockets(), {{nine}, {nine}, {nine}, {cpus_from(16, 5)}, {{31}}, {{31}}});
  std::string threads;
  for (const Placement& placement : placed) threads += std::to_string(placement.threads);
  EXPECT_EQ(threads, "333511");
}

TEST(Binding, EachFaultIsWarnedOfAndNothingElse) {
  EXPECT_EQ(kinds_of_warning({{on_cores(0, 8)}, {on_cores(8, 8)}}), "");
  EXPECT_EQ(kinds_of_warning({{on_cores(0, 1), "a"}, {on_cores(8, 1), "c"}}), "");
  EXPECT_EQ(kinds_of_warning({{std::vector(32, cpus_from(0, 32))}}), "unbound:");
  EXPECT_EQ(kinds_of_warning({{std::vector(33, cpus_from(0, 32))}}), "unbound:oversubscribed:");
  EXPECT_EQ(kinds_of_warning({{on_cores(0, 16)}, {on_cores(0, 16)}}), "");
  EXPECT_EQ(kinds_of_warning({{on_cores(0, 16)}, {on_cores(3, 1)}, {on_cores(3, 1)}}), "oversubscribed:");
  EXPECT_EQ(kinds_of_warning({{on_cores(0, 15)}}), "idle cores:");
  EXPECT_EQ(kinds_of_warning({{on_cores(0, 1), "b"}, {on_cores(8, 1), "b"}}), "shared GPU:far GPU:");
  EXPECT_EQ(kinds_of_warning({{std::vector<CpuSet>(40)}}), "");
}

TEST(Binding, IsPutInWords) {
  EXPECT_EQ(to_ranges({0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
  EXPECT_EQ(to_string({on_cores(0, 2), "a"}), "2 threads on 0-1 / 2-3; GPU a");
  EXPECT_EQ(to_string({std::vector(3, cpus_from(4, 4))}), "3 threads, each on 4-7");
  EXPECT_EQ(binding_warnings(two_sockets(), {{std::vector(3, cpus_from(4, 2)), "b"}}).at(0).substr(0, 57),
            "oversubscribed: 3 threads share 2 hardware threads (4-5);");
}

TEST(Binding, ProcessesThatShareCpusAreToldToUseTheLauncherFirst) {
  const auto advises_launcher = [](const std::vector<ProcessBinding>& processes) {
    return binding_warnings(two_sockets(), processes).at(0).find("--map-by") != std::string::npos;
  };
  const ProcessBinding first_socket{std::vector(8, cpus_from(0, 16))};
  EXPECT_TRUE(advises_launcher({first_socket, first_socket}));
  EXPECT_TRUE(advises_launcher({{{{0}}}, {{{0}}}}));
  EXPECT_FALSE(advises_launcher({first_socket, {std::vector(8, cpus_from(16, 16))}}));
}

#ifdef LACUNA_ENABLE_HWLOC
TEST(Topology, DescribesASyntheticMachine) {
  const auto node = read_topology("package:2 numa:2(memory=1000) l3:1(size=4000000) l2:3(size=500000) core:2 pu:2");
  EXPECT_EQ(std::tuple(node.sockets, node.numa_nodes.size(), node.cores, node.hardware_threads.size()),
            std::tuple(2, 4U, 24, 48U));
  EXPECT_EQ(std::tuple(node.l1.bytes, node.l2.bytes, node.l2.cores, node.l3.bytes, node.l3.cores),
            std::tuple(0, 500000, 2, 4000000, 6));
  EXPECT_EQ(node.numa_nodes.at(2).cpus, cpus_from(24, 12));
  const HardwareThread thread = node.hardware_threads.at(27);
  EXPECT_EQ(std::tuple(thread.id, thread.core, thread.socket), std::tuple(27, 13, 1));
  EXPECT_THROW(static_cast<void>(read_topology("no/such/file.xml")), ArgumentError);
}

TEST(Topology, TheRulesAreGivenACoresShareOfItsCache) {
  const Cache l2 = host_topology().l2;
  EXPECT_EQ(detail::core_l2_bytes(), l2.cores == 0 ? 0 : l2.bytes / l2.cores);
}
#endif

}  // namespace
}  // namespace lacuna::experimental
