// The benchmark program's command line.
#pragma once

#include <lacuna/distributed/exchange_options.hpp>
#include <lacuna/solver_config.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lacuna::perf {

struct Options {
  bool on_host = false;
  bool single_precision = false;
  int vectors = 1;
  bool by_rows = false;  ///< The layout of several vectors.
  std::vector<std::string> matrices;
  std::vector<std::string> sweep_matrices;      ///< The same, except that the suite leaves out one on the device.
  std::vector<std::string> product_matrices;    ///< The same, except that the suite has smaller sizes for products.
  std::vector<std::string> multigrid_matrices;  ///< The same, except that the suite has Poisson problems.

  /// The folders of the sets that the kernels run on after those.
  std::string public_folder;
  std::string engineering_folder;

  std::int64_t repeat_to = 0;
  distributed::Transfer transfer = distributed::Transfer::automatic;
  std::optional<Config> config;  ///< If there is one, the benchmarks are the solves that it describes.
  std::string near_null;
  std::string output;

  /// Google Benchmark writes here, so that a run that is cut short leaves an earlier `output` whole.
  std::string partial_output() const { return output + ".partial"; }
};

/// Hands Google Benchmark its flags and returns the rest, or nothing, with `status` set, if the program should stop.
std::optional<Options> parse_options(int argc, char** argv, int rank, int ranks, int& status);

}  // namespace lacuna::perf
