// What the programs share: starting MPI and Kokkos, printing once, and ending with one status on all ranks.
#pragma once

#include <lacuna/config.h>
#include <lacuna/partition.hpp>

#ifdef LACUNA_ENABLE_MPI
#include <lacuna/distributed/communicator.hpp>
#endif

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lacuna::apps {

struct Binding {
  int nodes = 1;
  std::vector<std::string> ranks;  ///< Both on rank 0 only.
  std::vector<std::string> warnings;
};

class Session {
 public:
#ifdef LACUNA_ENABLE_MPI
  /// Unless MPI is not running, as it is not if no launcher started the program.
  std::optional<distributed::Communicator> world;
#endif
  int rank = 0;
  int ranks = 1;

  const Ranks& ranks_of_job() const {
#ifdef LACUNA_ENABLE_MPI
    if (world) return *world;
#endif
    static const Ranks alone;
    return alone;
  }

  /// Gives each rank its nearest GPU and its share of the CPUs. `run_program` finalises Kokkos.
  void start_kokkos() const;
  Binding binding(bool uses_gpu) const;
  /// On rank 0 of several, the warning if ranks are in each other's way on the CPUs, which can cost most of the speed.
  std::optional<std::string> crowding() const;
};

/// Returns the greatest status that `body` returns on any rank. If it throws, that is 2, and one line that starts with
/// `name` gives the cause. What other ranks than the first write to std::cout and std::cerr is dropped. MPI can
/// start only once under a launcher, so a body that is not `distributed` leaves it alone on one rank.
int run_program(const char* name, const std::function<int(const Session&)>& body, bool distributed = true);

}  // namespace lacuna::apps
