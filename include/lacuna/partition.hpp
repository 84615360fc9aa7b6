// The processes that share a problem, and which of them owns which rows. One process is the case of one rank, and needs
// no MPI.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace lacuna {
namespace distributed {
class Communicator;
}

namespace detail {
/// A range of a buffer that travels to or from one rank.
struct Channel {
  int rank;
  std::int64_t first;
  int count;
};
}  // namespace detail

/// By itself, one process. A distributed::Communicator is the same over MPI.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }

  /// Returns `work()` if that throws on no rank, and otherwise throws on all, as `agree` does. Once `work` may have
  /// failed on some ranks only, it must not communicate, unless it does so on these ranks and starts with an agreement.
  /// So calls of `together` nest.
  template <class Work>
  auto together(const Work& work, const std::string& settings = {}, std::optional<std::int64_t> first_row = {}) const {
    using Result = decltype(work());
    std::optional<std::conditional_t<std::is_void_v<Result>, bool, Result>> result;
    std::exception_ptr failure;
    try {
      if constexpr (std::is_void_v<Result>) {
        work();
      } else {
        result.emplace(work());
      }
    } catch (...) {
      failure = std::current_exception();
    }
    agree(failure, settings, first_row);
    if constexpr (!std::is_void_v<Result>) return std::move(result.value());
  }

  /// One reduction. If any rank has a failure, all throw that of the lowest, with its class and with the rank named. An
  /// exception that is not Lacuna's stays as it is on its own rank, and is an Error on the others. If the rows that it
  /// names count from this rank's `first_row`, `row()` becomes global. Otherwise, if the ranks' settings differ, all
  /// throw an ArgumentError that shows two of them.
  virtual void agree(const std::exception_ptr& failure, const std::string& /*settings*/ = {},
                     std::optional<std::int64_t> /*first_row*/ = {}) const {
    if (failure) std::rethrow_exception(failure);
  }

  /// Over all ranks, and the same on each.
  virtual std::int64_t sum(std::int64_t share) const { return share; }
  virtual double sum(double share) const { return share; }
  virtual double max(double value) const { return value; }
  virtual void sum_each(std::span<float>) const {}
  virtual void sum_each(std::span<double>) const {}

  /// @cond
  // For the library's set-ups. Both start with an agreement, and take host memory.

  /// Each span has an element for each rank.
  virtual void all_to_all(std::span<const std::int64_t> to_each, std::span<std::int64_t> from_each) const {
    std::copy(to_each.begin(), to_each.end(), from_each.begin());
  }
  virtual void exchange(const std::vector<detail::Channel>& /*outgoing*/, const void* /*from*/,
                        const std::vector<detail::Channel>& /*incoming*/, void* /*to*/,
                        std::size_t /*element_bytes*/) const {}
  /// @endcond
};

/// Each rank owns a range of consecutive indices, which may be empty, and the ranges follow the order of the ranks.
/// A handle on a table of 8 bytes a rank. What takes or returns a Communicator is in Lacuna::mpi.
class Partition {
 public:
  /// All on one process.
  explicit Partition(std::int64_t size)
      : ranks_(std::make_shared<Ranks>()),
        starts_(std::make_shared<std::vector<std::int64_t>>(std::vector<std::int64_t>{0, size})) {}

  /// Throws ShapeError for a negative size, and OverflowError for one beyond the 32-bit indices of a rank.
  Partition(const distributed::Communicator& comm, std::int64_t local_size);

  /// Parts as equal as whole groups of `granule` indices allow. Also throws ArgumentError if the ranks' arguments
  /// differ or the granule is not positive.
  static Partition even(const distributed::Communicator& comm, std::int64_t global_size, std::int64_t granule = 1);

  /// Another over the same ranks, all of which make this call. It throws as the constructor does.
  Partition resized(std::int64_t local_size) const;

  /// Throws ArgumentError unless it was made with one.
  const distributed::Communicator& communicator() const;

  const Ranks& ranks() const { return *ranks_; }
  std::int64_t global_size() const { return starts_->back(); }

  /// Of this rank.
  std::int64_t first() const { return first(ranks_->rank()); }
  std::int64_t local_size() const { return local_size(ranks_->rank()); }
  /// Of any rank. They throw ArgumentError, on this rank alone, if there is no such rank.
  std::int64_t first(int rank) const;
  std::int64_t local_size(int rank) const;

  /// Throws ArgumentError, on this rank alone, for an index out of range.
  int owner(std::int64_t index) const;

  /// Whether the ranges are the same.
  bool operator==(const Partition& other) const { return starts_ == other.starts_ || *starts_ == *other.starts_; }

 private:
  std::shared_ptr<const Ranks> ranks_;
  std::shared_ptr<const std::vector<std::int64_t>> starts_;
};

}  // namespace lacuna
