// The part of Partition that needs no MPI.
#include "base/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/partition.hpp>

#include <algorithm>

namespace lacuna {

std::int64_t Partition::first(int rank) const {
  if (rank < 0 || rank >= ranks_->size()) {
    throw ArgumentError(detail::message("Partition: there is no rank ", rank, " among ", ranks_->size()));
  }
  return (*starts_)[rank];
}

std::int64_t Partition::local_size(int rank) const {
  const std::int64_t start = first(rank);
  return (*starts_)[rank + 1] - start;
}

int Partition::owner(std::int64_t index) const {
  if (index < 0 || index >= global_size()) {
    throw ArgumentError(detail::message("Partition::owner: the index ", index, " is outside [0, ", global_size(), ')'));
  }
  return static_cast<int>(std::upper_bound(starts_->begin(), starts_->end(), index) - starts_->begin()) - 1;
}

}  // namespace lacuna
