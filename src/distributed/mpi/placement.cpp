#include "base/message.hpp"
#include "distributed/mpi/messages.hpp"

#include <lacuna/distributed/placement.hpp>
#include <lacuna/threads.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

namespace lacuna::distributed {
namespace {

Communicator ranks_of_this_node(const Communicator& comm) {
  MPI_Comm split = MPI_COMM_NULL;
  detail::check_mpi(MPI_Comm_split_type(comm.get(), MPI_COMM_TYPE_SHARED, comm.rank(), MPI_INFO_NULL, &split),
                    "MPI_Comm_split_type");
  Communicator node(split);
  MPI_Comm_free(&split);
  return node;
}

// A list travels as a line of words.

template <class Item>
std::string line_of(const std::vector<Item>& items) {
  std::string line;
  for (const Item& item : items) line += detail::message(item, ' ');
  return line + '\n';
}

template <class Item>
std::vector<Item> items_of(const std::string& line) {
  std::istringstream words(line);
  words.imbue(std::locale::classic());
  std::vector<Item> items;
  for (Item item; words >> item;) items.push_back(item);
  return items;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The lines of each rank's text. It takes two broadcasts for each rank, and so suits only the ranks of one node.
std::vector<std::vector<std::string>> share_lines(const Communicator& node, const std::string& own) {
  std::vector<std::vector<std::string>> texts(node.size());
  for (int rank = 0; rank < node.size(); ++rank) texts[rank] = lines_of(detail::broadcast_text(node.get(), rank, own));
  return texts;
}

std::vector<std::string> collect_lines(const Communicator& comm, const std::string& own) {
  std::string all;
  detail::collect_bytes(comm, own, [&](std::string_view piece) { all += piece; });
  return lines_of(all);
}

bool any_is_set(std::initializer_list<const char*> variables) {
  return std::any_of(variables.begin(), variables.end(), [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

void place_rank(const Communicator& comm, Kokkos::InitializationSettings& settings) {
  const auto [gpu, threads] = experimental::rank_placement(comm);
  if (gpu >= 0 && !settings.has_device_id() && !settings.has_map_device_id_by() &&
      !any_is_set({"KOKKOS_DEVICE_ID", "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_VISIBLE_DEVICES"})) {
    settings.set_device_id(gpu);
  }
  if (!settings.has_num_threads() && !any_is_set({"OMP_NUM_THREADS", "KOKKOS_NUM_THREADS"})) {
    settings.set_num_threads(threads);
  }
  experimental::fit_threads(settings);
}

}  // namespace lacuna::distributed

namespace lacuna::experimental {

Placement rank_placement(const distributed::Communicator& comm) {
  using namespace distributed;
  const Communicator node = ranks_of_this_node(comm);
  const auto own = comm.together(current_resources);
  const auto texts = share_lines(node, line_of(own.cpus) + line_of(own.gpus));
  return comm.together([&] {
    std::vector<ProcessResources> processes;
    bool has_choice = false;
    for (const auto& lines : texts) {
      processes.push_back({items_of<int>(lines.at(0)), items_of<std::string>(lines.at(1))});
      has_choice = has_choice || processes.back().gpus.size() > 1;
    }
    const auto topology = has_choice ? host_topology() : HostTopology();
    return place_processes(topology, processes).at(node.rank());
  });
}

BindingReport binding_report(const distributed::Communicator& comm, bool uses_gpu) {
  using namespace distributed;
  const Communicator node = ranks_of_this_node(comm);
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  const std::string start = detail::one_line(name.data()) + ": ";

  auto own = comm.together(current_binding);
  if (!uses_gpu) own.gpu.clear();
  std::string sent = own.gpu + '\n';
  for (const CpuSet& cpus : own.threads) sent += line_of(cpus);
  const auto texts = share_lines(node, sent);
  const std::string warnings = comm.together([&] {
    std::string found;
    if (node.rank() != 0) return found;
    std::vector<ProcessBinding> processes;
    for (const auto& lines : texts) {
      auto& process = processes.emplace_back();
      process.gpu = lines.at(0);
      std::transform(lines.begin() + 1, lines.end(), std::back_inserter(process.threads), items_of<int>);
    }
    for (const auto& warning : binding_warnings(host_topology(), processes)) {
      found += start + warning + '\n';
    }
    return found;
  });
  return {static_cast<int>(comm.sum(std::int64_t{node.rank() == 0})),
          collect_lines(comm, start + to_string(own) + '\n'), collect_lines(comm, warnings)};
}

}  // namespace lacuna::experimental
