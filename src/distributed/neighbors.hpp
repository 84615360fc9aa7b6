// Whom a rank exchanges elements of a vector with, and the messages that carry them.
#pragma once

#include "distributed/messages.hpp"

#include <lacuna/distributed/exchange_options.hpp>
#include <lacuna/distributed/partition.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace lacuna::detail {

/// A range of a buffer that travels to or from one rank.
struct Channel {
  int rank;
  std::int64_t first;
  int count;
};

struct Neighbors {
  std::vector<Channel> owners;  ///< Of this rank's ghosts.
  std::vector<Channel> users;   ///< The ranks to which some of this rank's elements are ghosts.
  std::vector<int> used;        ///< Those elements, user after user, as local indices.

  int count() const;
};

/// `ghosts` ascend, and belong to other ranks.
Neighbors find_neighbors(const distributed::Partition& elements, std::span<const std::int64_t> ghosts);

/// One message on each channel.
class Messages {
 public:
  Messages(distributed::Communicator comm, std::vector<Channel> outgoing, std::vector<Channel> incoming,
           MPI_Datatype type, Tag tag);

  void start(const void* from, void* to);
  void wait();

 private:
  distributed::Communicator comm_;
  std::vector<Channel> outgoing_;
  std::vector<Channel> incoming_;
  MPI_Datatype type_;
  Tag tag_;
  int element_bytes_ = 0;
  std::vector<MPI_Request> requests_;
};

/// `direct` or `staged`. Throws ArgumentError if what was asked cannot work.
distributed::Transfer choose_transfer(distributed::Transfer asked, bool on_gpu);

}  // namespace lacuna::detail
