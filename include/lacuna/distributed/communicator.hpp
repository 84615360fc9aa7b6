// The ranks that share a matrix, and how they agree on errors.
#pragma once

#include <lacuna/config.h>

#ifndef LACUNA_ENABLE_MPI
#error "Lacuna was built without MPI; the CMake option is LACUNA_ENABLE_MPI, and the Spack variant +mpi"
#endif

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace lacuna::distributed {

/// A handle on a duplicate of the caller's communicator, so that Lacuna's messages never meet the caller's. Lacuna
/// neither initialises nor finalises MPI, and calls it on the calling thread only. Threads that call at the same time
/// need MPI_THREAD_MULTIPLE and a Communicator each. It may outlive MPI_Finalize.
class Communicator {
 public:
  /// Throws ArgumentError if MPI is not running, or for a null communicator or an intercommunicator.
  Communicator(MPI_Comm comm);

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The duplicate.
  MPI_Comm get() const { return *comm_; }

  /// Returns `work()` if that throws on no rank, and otherwise throws on all, as `agree` does. Once `work` may have
  /// failed on some ranks only, it must not communicate.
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
  void agree(const std::exception_ptr& failure, const std::string& settings = {},
             std::optional<std::int64_t> first_row = {}) const;

  /// Over all ranks, and the same on each.
  std::int64_t sum(std::int64_t share) const;
  double sum(double share) const;
  double max(double value) const;

 private:
  std::shared_ptr<MPI_Comm> comm_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace lacuna::distributed
