// The part of Partition that needs no MPI.
#include "base/limits.hpp"
#include "base/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/partition.hpp>

#include <algorithm>
#include <numeric>

namespace lacuna {

Partition Partition::resized(std::int64_t local_size) const {
  Partition other = *this;
  other.starts_ = ranks_->together([&] {
    if (local_size < 0) throw ShapeError(detail::message("Partition: the size ", local_size, " is negative"));
    if (local_size > detail::max_dimension) {
      throw OverflowError(detail::message("Partition: a rank would own ", local_size, " indices, but ",
                                          detail::max_dimension, " is the most; use more ranks"));
    }
    auto starts = std::make_shared<std::vector<std::int64_t>>(ranks_->size() + 1);
    ranks_->all_to_all(std::vector<std::int64_t>(ranks_->size(), local_size), std::span(*starts).subspan(1));
    std::partial_sum(starts->begin(), starts->end(), starts->begin());
    return starts;
  });
  return other;
}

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
