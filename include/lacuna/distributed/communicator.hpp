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
  MPI_Comm get() const { return *comm_; }

  void agree(const std::exception_ptr& failure, const std::string& settings = {},
             std::optional<std::int64_t> first_row = {}) const override;
  std::int64_t sum(std::int64_t share) const override;
  double sum(double share) const override;
  double max(double value) const override;
  void sum_each(std::span<float> shares) const override;
  void sum_each(std::span<double> shares) const override;

 private:
  std::shared_ptr<MPI_Comm> comm_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace lacuna::distributed
