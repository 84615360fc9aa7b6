// A GPU and threads for each rank, and a report of where the ranks run.
//
//   Kokkos::InitializationSettings settings;
//   lacuna::distributed::place_rank(MPI_COMM_WORLD, settings);
//   Kokkos::initialize(settings);
#pragma once

#include <lacuna/distributed/communicator.hpp>
#include <lacuna/placement.hpp>

#include <Kokkos_Core.hpp>

#include <string>
#include <vector>

namespace lacuna::distributed {

/// Gives this rank the nearest GPU and a share of the CPUs of its node, unless `settings`, or the environment variables
/// of Kokkos and OpenMP, have chosen. It knows only the ranks of `comm`, so pass the whole job's. Kokkos need not be
/// initialised.
void place_rank(const Communicator& comm, Kokkos::InitializationSettings& settings);

}  // namespace lacuna::distributed

namespace lacuna::experimental {

/// What `distributed::place_rank` chooses, by `place_processes`. All ranks call it.
[[nodiscard]] Placement rank_placement(const distributed::Communicator& comm);

struct BindingReport {
  int nodes = 0;
  /// On rank 0 only:
  std::vector<std::string> ranks = {};     ///< For each, its node's name and its binding.
  std::vector<std::string> warnings = {};  ///< Those of `binding_warnings`, each with its node's name.
};

/// Kokkos must be initialised. Without `uses_gpu`, the ranks count as running on the host.
[[nodiscard]] BindingReport binding_report(const distributed::Communicator& comm, bool uses_gpu = true);

}  // namespace lacuna::experimental
