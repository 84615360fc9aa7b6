// The command line of the lacuna program.
#pragma once

#include <lacuna/distributed/exchange_options.hpp>
#include <lacuna/matrix_market.hpp>
#include <lacuna/solver_config.hpp>
#include <lacuna/spgemm_options.hpp>
#include <lacuna/spmv_options.hpp>
#include <lacuna/sweep_options.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lacuna::apps {

enum class Command { info, convert, spmv, spgemm, symgs, trsv, solve, options, topology };

/// What makes the configuration of `solve`, in the order in which it applies.
struct SolveArguments {
  std::optional<std::string> file;
  std::optional<std::string> method;
  std::optional<std::string> preconditioner;
  std::vector<std::string> assignments;
  std::vector<std::pair<std::string, std::string>>
      flags;  ///< Paths and values, which a method without that option ignores.

  /// Throws FileError or ArgumentError.
  Config load() const;
};

struct Arguments {
  Command command = Command::info;
  std::string matrix;
  std::optional<std::string> second_matrix;
  std::optional<std::string> mask;
  std::optional<std::string> x;
  std::optional<std::string> b;
  std::optional<std::string> null_space;
  std::optional<std::string> near_null;
  std::optional<std::string> coordinates;
  std::optional<std::string> fields;
  std::optional<std::string> output;
  std::optional<std::string> spy;
  std::optional<std::string> topology;
  std::optional<FileSymmetry> symmetry;  ///< Of each matrix that has no banner.
  std::optional<Format> via;
  SpmvOptions plan;  ///< Its `conversion` applies to every command.
  SpgemmOptions product;
  GaussSeidelOptions sweeps;
  TriangularOptions triangular;
  SolveArguments solve;
  Config config;  ///< Loaded from `solve` once the ranks can agree on an error.
  distributed::Transfer transfer = distributed::Transfer::automatic;
  bool with_plan = false;
  bool in_place = false;
  bool json = false;
  bool check = false;
  bool on_host = false;
  bool single_precision = false;

  /// Every file that a command with an output may read, and what messages call it.
  std::vector<std::pair<const char*, std::optional<std::string>>> inputs() const {
    return {{"the matrix", matrix},
            {"the second matrix", second_matrix},
            {"--mask", mask},
            {"--b", b},
            {"--x", x},
            {"--null-space", null_space},
            {"--near-null", near_null},
            {"--coordinates", coordinates},
            {"--fields", fields},
            {"--config", solve.file}};
  }

  bool writes_to_standard_output() const {
    const auto& path = spy ? spy : output;
    return path == "-" || path == "/dev/stdout";
  }
};

/// Returns nothing if it has printed the help or the version. Throws ArgumentError for bad usage.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace lacuna::apps
