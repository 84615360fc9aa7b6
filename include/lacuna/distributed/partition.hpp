// Which rank owns which rows, columns or elements.
#pragma once

#include <lacuna/distributed/communicator.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace lacuna::distributed {

/// Each rank owns a range of consecutive indices, which may be empty, and the ranges follow the order of the ranks.
/// A handle on a table of 8 bytes a rank.
class Partition {
 public:
  /// Throws ShapeError for a negative size, and OverflowError for one beyond the 32-bit indices of a rank.
  Partition(const Communicator& comm, std::int64_t local_size);

  /// Parts as equal as whole groups of `granule` indices allow. Also throws ArgumentError if the ranks' arguments
  /// differ or the granule is not positive.
  static Partition even(const Communicator& comm, std::int64_t global_size, std::int64_t granule = 1);

  const Communicator& communicator() const { return comm_; }
  std::int64_t global_size() const { return starts_->back(); }

  /// Of this rank.
  std::int64_t first() const { return first(comm_.rank()); }
  std::int64_t local_size() const { return local_size(comm_.rank()); }
  /// Of any rank. They throw ArgumentError, on this rank alone, if there is no such rank.
  std::int64_t first(int rank) const;
  std::int64_t local_size(int rank) const;

  /// Throws ArgumentError, on this rank alone, for an index out of range.
  int owner(std::int64_t index) const;

  /// Whether the ranges are the same.
  bool operator==(const Partition& other) const { return starts_ == other.starts_ || *starts_ == *other.starts_; }

 private:
  Communicator comm_;
  std::shared_ptr<const std::vector<std::int64_t>> starts_;
};

}  // namespace lacuna::distributed
