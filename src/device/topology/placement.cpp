#include "base/message.hpp"

#include <lacuna/placement.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace lacuna::experimental {
namespace {

using detail::message;

bool holds(const CpuSet& cpus, int id) { return std::binary_search(cpus.begin(), cpus.end(), id); }
bool within(const CpuSet& part, const CpuSet& whole) {
  return std::includes(whole.begin(), whole.end(), part.begin(), part.end());
}

/// The cores, or the sockets, that a set reaches into.
std::set<int> reached(const HostTopology& node, const CpuSet& cpus, int HardwareThread::*part) {
  std::set<int> parts;
  for (const HardwareThread& thread : node.hardware_threads) {
    if (holds(cpus, thread.id)) parts.insert(thread.*part);
  }
  return parts;
}

CpuSet joined(const std::vector<CpuSet>& sets) {
  std::set<int> all;
  for (const CpuSet& cpus : sets) all.insert(cpus.begin(), cpus.end());
  return {all.begin(), all.end()};
}

enum class Distance { attached, partly_attached, same_socket, unknown, other_socket };

Distance distance_to(const HostTopology& node, const CpuSet& cpus, const std::string& address) {
  const auto gpu = std::find_if(node.gpus.begin(), node.gpus.end(),
                                [&](const Gpu& candidate) { return candidate.pci_address == address; });
  if (gpu == node.gpus.end() || cpus.empty()) return Distance::unknown;
  if (within(cpus, gpu->cpus)) return Distance::attached;
  if (std::any_of(cpus.begin(), cpus.end(), [&](int id) { return holds(gpu->cpus, id); })) {
    return Distance::partly_attached;
  }
  const std::set<int> own = reached(node, cpus, &HardwareThread::socket);
  for (const int socket : reached(node, gpu->cpus, &HardwareThread::socket)) {
    if (own.contains(socket)) return Distance::same_socket;
  }
  return Distance::other_socket;
}

void assign_gpus(const HostTopology& node, const std::vector<ProcessResources>& processes,
                 std::vector<Placement>& placements) {
  struct Candidate {
    Distance distance;
    std::size_t choices;  ///< A process with fewer chooses first.
    std::size_t process;
    int gpu;

    bool operator<(const Candidate& other) const {
      return std::tie(choices, distance, process, gpu) <
             std::tie(other.choices, other.distance, other.process, other.gpu);
    }
  };
  std::vector<Candidate> candidates;
  for (std::size_t process = 0; process < processes.size(); ++process) {
    const auto& [cpus, gpus] = processes[process];
    for (int gpu = 0; gpu < std::ssize(gpus); ++gpu) {
      candidates.push_back({distance_to(node, cpus, gpus[gpu]), gpus.size(), process, gpu});
    }
  }
  std::sort(candidates.begin(), candidates.end());

  std::map<std::string, std::size_t> users;
  for (std::size_t most_users = 1; most_users <= processes.size(); ++most_users) {
    for (const Candidate& candidate : candidates) {
      std::size_t& count = users[processes[candidate.process].gpus[candidate.gpu]];
      if (placements[candidate.process].gpu >= 0 || count >= most_users) continue;
      placements[candidate.process].gpu = candidate.gpu;
      ++count;
    }
  }
}

std::string counted(std::size_t count, const char* noun) { return message(count, ' ', noun, count == 1 ? "" : "s"); }

/// OpenMP alone would bind processes that share CPUs to the same few of them.
void warn_of_threads(const HostTopology& node, const std::vector<CpuSet>& threads, bool processes_overlap,
                     std::vector<std::string>& warnings) {
  constexpr const char* separate =
      "give each process CPUs of its own (mpirun --map-by slot:PE=CORES, srun --cpu-bind=cores)";
  std::map<CpuSet, std::size_t> by_set;
  for (const CpuSet& cpus : threads) {
    if (!cpus.empty()) ++by_set[cpus];
  }
  std::size_t unbound = 0;
  for (const auto& [cpus, count] : by_set) unbound += reached(node, cpus, &HardwareThread::core).size() > 1 ? count : 0;
  if (unbound > 0) {
    warnings.push_back(message("unbound: ", unbound, " of ", counted(threads.size(), "thread"),
                               " may move between cores; ",
                               processes_overlap ? message(separate, ", and only then ") : "",
                               "set OMP_PROC_BIND=spread and OMP_PLACES=threads"));
  }

  by_set.try_emplace(joined(threads), 0);
  std::pair<std::size_t, const CpuSet*> worst = {0, nullptr};
  for (const auto& entry : by_set) {
    const CpuSet& cpus = entry.first;
    std::size_t confined = 0;
    for (const auto& [other, count] : by_set) confined += within(other, cpus) ? count : 0;
    if (confined > cpus.size() && confined > worst.first) worst = {confined, &cpus};
  }
  if (worst.second != nullptr) {
    warnings.push_back(message("oversubscribed: ", worst.first, " threads share ",
                               counted(worst.second->size(), "hardware thread"), " (", to_ranges(*worst.second), "); ",
                               processes_overlap ? message(separate, ", or ") : "", "lower OMP_NUM_THREADS"));
  }
}

}  // namespace

std::vector<Placement> place_processes(const HostTopology& node, const std::vector<ProcessResources>& processes) {
  std::map<int, int> sharers;
  for (const ProcessResources& process : processes) {
    for (const int id : process.cpus) ++sharers[id];
  }
  std::vector<Placement> placements;
  for (const ProcessResources& process : processes) {
    double share = 1e-6;  // Keeps three thirds from rounding down.
    for (const int id : process.cpus) share += 1.0 / sharers[id];
    placements.push_back({.threads = std::max(1, static_cast<int>(share))});
  }
  assign_gpus(node, processes, placements);
  return placements;
}

std::vector<std::string> binding_warnings(const HostTopology& node, const std::vector<ProcessBinding>& processes) {
  std::vector<std::string> warnings;
  std::vector<CpuSet> threads;
  std::map<std::string, std::size_t> users;
  std::size_t claimed = 0;
  for (const ProcessBinding& process : processes) {
    claimed += joined(process.threads).size();
    threads.insert(threads.end(), process.threads.begin(), process.threads.end());
    if (!process.gpu.empty()) ++users[process.gpu];
  }
  warn_of_threads(node, threads, claimed > joined(threads).size(), warnings);

  const std::size_t used = std::min(threads.size(), reached(node, joined(threads), &HardwareThread::core).size());
  if (users.empty() && used > 0 && std::cmp_less(used, node.cores)) {
    warnings.push_back(message("idle cores: the threads use at most ", used, " of the node's ", node.cores, " cores"));
  }
  for (const auto& [address, count] : users) {
    if (count > 1) warnings.push_back(message("shared GPU: ", count, " processes use ", address));
  }
  for (const ProcessBinding& process : processes) {
    if (const CpuSet cpus = joined(process.threads); distance_to(node, cpus, process.gpu) == Distance::other_socket) {
      warnings.push_back(
          message("far GPU: the process on ", to_ranges(cpus), " uses ", process.gpu, ", which is on another socket"));
    }
  }
  return warnings;
}

std::string to_string(const ProcessBinding& binding) {
  const auto& threads = binding.threads;
  std::string text = counted(threads.size(), "thread");
  if (threads.size() > 1 && std::count(threads.begin(), threads.end(), threads[0]) == std::ssize(threads)) {
    if (!threads[0].empty()) text += ", each on " + to_ranges(threads[0]);
  } else {
    for (const CpuSet& cpus : threads) {
      if (!cpus.empty()) text += (&cpus == threads.data() ? " on " : " / ") + to_ranges(cpus);
    }
  }
  return binding.gpu.empty() ? text : text + "; GPU " + binding.gpu;
}

}  // namespace lacuna::experimental
