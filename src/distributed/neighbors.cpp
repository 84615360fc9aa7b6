#include "distributed/neighbors.hpp"

#include "base/enumerations.hpp"
#include "device/backend/gpu_aware_mpi.hpp"

#include <lacuna/error.hpp>

#include <set>
#include <utility>

namespace lacuna {

std::string_view distributed::to_string(Transfer transfer) {
  switch (transfer) {
    case Transfer::automatic: return "automatic";
    case Transfer::direct: return "direct";
    case Transfer::staged: return "staged";
  }
  return "unknown";
}

namespace detail {
namespace {

std::vector<Channel> channels_of(const std::vector<int>& counts) {
  std::vector<Channel> channels;
  std::int64_t first = 0;
  for (int rank = 0; rank < std::ssize(counts); first += counts[rank++]) {
    if (counts[rank] > 0) channels.push_back({rank, first, counts[rank]});
  }
  return channels;
}

}  // namespace

int Neighbors::count() const {
  std::set<int> ranks;
  for (const Channel& channel : owners) ranks.insert(channel.rank);
  for (const Channel& channel : users) ranks.insert(channel.rank);
  return static_cast<int>(ranks.size());
}

Neighbors find_neighbors(const distributed::Partition& elements, std::span<const std::int64_t> ghosts) {
  const auto& comm = elements.communicator();
  std::vector<int> wanted;
  std::vector<int> wanted_of;
  std::vector<int> used_by;
  comm.together([&] {
    wanted_of.resize(comm.size());
    used_by.resize(comm.size());
    wanted.reserve(ghosts.size());
    for (const std::int64_t ghost : ghosts) {
      const int owner = elements.owner(ghost);
      ++wanted_of[owner];
      wanted.push_back(static_cast<int>(ghost - elements.first(owner)));
    }
  });
  check_mpi(MPI_Alltoall(wanted_of.data(), 1, MPI_INT, used_by.data(), 1, MPI_INT, comm.get()), "MPI_Alltoall");

  Neighbors neighbors;
  Messages requests = comm.together([&] {
    neighbors = {channels_of(wanted_of), channels_of(used_by), {}};
    if (!neighbors.users.empty()) neighbors.used.resize(neighbors.users.back().first + neighbors.users.back().count);
    return Messages(comm, neighbors.owners, neighbors.users, MPI_INT, neighbors_tag);
  });
  requests.start(wanted.data(), neighbors.used.data());
  requests.wait();
  return neighbors;
}

Messages::Messages(distributed::Communicator comm, std::vector<Channel> outgoing, std::vector<Channel> incoming,
                   MPI_Datatype type, Tag tag)
    : comm_(std::move(comm)),
      outgoing_(std::move(outgoing)),
      incoming_(std::move(incoming)),
      type_(type),
      tag_(tag),
      requests_(outgoing_.size() + incoming_.size(), MPI_REQUEST_NULL) {
  MPI_Type_size(type, &element_bytes_);
}

void Messages::start(const void* from, void* to) {
  MPI_Request* request = requests_.data();
  for (const auto [rank, first, count] : incoming_) {
    char* const place = static_cast<char*>(to) + first * element_bytes_;
    check_mpi(MPI_Irecv(place, count, type_, rank, tag_, comm_.get(), request++), "MPI_Irecv");
  }
  for (const auto [rank, first, count] : outgoing_) {
    const char* const place = static_cast<const char*>(from) + first * element_bytes_;
    check_mpi(MPI_Isend(place, count, type_, rank, tag_, comm_.get(), request++), "MPI_Isend");
  }
}

void Messages::wait() {
  check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

distributed::Transfer choose_transfer(distributed::Transfer asked, bool on_gpu) {
  using distributed::Transfer;
  require_known("distributed::SpmvPlan", "transfer", asked, Transfer::staged);
  const std::optional<bool> readable = on_gpu ? mpi_reads_gpu_memory(mpi_library_version()) : true;
  if (asked == Transfer::direct && !readable.value_or(true)) {
    throw ArgumentError("distributed::SpmvPlan: the transfer is direct, but MPI says that it cannot read GPU memory");
  }
  if (asked != Transfer::automatic) return asked;
  return readable.value_or(false) ? Transfer::direct : Transfer::staged;
}

}  // namespace detail
}  // namespace lacuna
