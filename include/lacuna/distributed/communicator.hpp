// The ranks that share a matrix, and how they agree on errors.
#pragma once

#include <lacuna/config.h>

#ifndef LACUNA_ENABLE_MPI
#error "Lacuna was built without MPI; the CMake option is LACUNA_ENABLE_MPI, and the Spack variant +mpi"
#endif

#include <mpi.h>

#include <lacuna/partition.hpp>

namespace lacuna::distributed {

/// A handle on a duplicate of the caller's communicator, so that Lacuna's messages never meet the caller's. Lacuna
/// neither initialises nor finalises MPI, and calls it on the calling thread only. Threads that call at the same time
/// need MPI_THREAD_MULTIPLE and a Communicator each. It may outlive MPI_Finalize.
class Communicator final : public Ranks {
 public:
  /// Throws ArgumentError if MPI is not running, or for a null communicator or an intercommunicator.
  Communicator(MPI_Comm comm);

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  /// The duplicate.
  MPI_Comm get() const { return shared_->comm; }

  void agree(const std::exception_ptr& failure, const std::string& settings = {},
             std::optional<std::int64_t> first_row = {}) const override;
  std::int64_t sum(std::int64_t share) const override;
  double sum(double share) const override;
  double max(double value) const override;
  void sum_each(std::span<float> shares) const override;
  void sum_each(std::span<double> shares) const override;
  /// @cond
  void all_to_all(std::span<const std::int64_t> to_each, std::span<std::int64_t> from_each) const override;
  void exchange(const std::vector<detail::Channel>& outgoing, const void* from,
                const std::vector<detail::Channel>& incoming, void* to, std::size_t element_bytes) const override;
  /// @endcond

 private:
  struct Shared {
    MPI_Comm comm = MPI_COMM_NULL;
    /// What the latest agreement threw, until the ranks communicate again. All of them have it, but they may have met
    /// it at different depths of `together`, so those further out pass it on without a word.
    std::exception_ptr agreed;
  };

  /// For the next communication.
  MPI_Comm resume() const;
  void compare(const std::exception_ptr& failure, const std::string& settings,
               std::optional<std::int64_t> first_row) const;

  std::shared_ptr<Shared> shared_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace lacuna::distributed
