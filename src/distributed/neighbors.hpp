// Whom a rank exchanges elements of a vector with. It needs no MPI.
#pragma once

#include <lacuna/partition.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace lacuna::detail {

/// The ranks, once all of them have come this far. Work between two exchanges may throw on one rank alone. That rank
/// agrees on its failure in the `together` around it, which the others must meet with an agreement and not with a sum.
inline const Ranks& in_step(const Partition& elements) {
  elements.ranks().agree(nullptr);
  return elements.ranks();
}

/// Throws a ShapeError that starts with `call` unless a matrix's columns are spread as its rows are.
void require_square(const char* call, const Partition& rows, const Partition& cols);

/// The ranges of a buffer follow one another in the order of the ranks.
struct Channels {
  std::vector<Channel> outgoing;
  std::vector<Channel> incoming;
};

/// Tells each rank how many elements this one has for it. Throws OverflowError if one message cannot hold them.
Channels open_channels(const Ranks& ranks, std::span<const std::int64_t> counts);

inline std::int64_t length_of(const std::vector<Channel>& channels) {
  return channels.empty() ? 0 : channels.back().first + channels.back().count;
}

struct Neighbors {
  std::vector<Channel> owners;  ///< Of this rank's ghosts.
  std::vector<Channel> users;   ///< The ranks to which some of this rank's elements are ghosts.
  std::vector<int> used;        ///< Those elements, user after user, as local indices.

  int count() const;
};

/// `ghosts` ascend, and belong to other ranks.
Neighbors find_neighbors(const Partition& elements, std::span<const std::int64_t> ghosts);

/// Sorts them and removes those that repeat.
void keep_distinct(std::vector<std::int64_t>& indices);

}  // namespace lacuna::detail
