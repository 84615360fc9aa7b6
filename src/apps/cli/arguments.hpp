// The command line of the lacuna program.
#pragma once

#include <lacuna/distributed/exchange_options.hpp>
#include <lacuna/matrix_market.hpp>
#include <lacuna/multigrid_options.hpp>
#include <lacuna/preconditioner_options.hpp>
#include <lacuna/solver_options.hpp>
#include <lacuna/spgemm_options.hpp>
#include <lacuna/spmv_options.hpp>
#include <lacuna/sweep_options.hpp>

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lacuna::apps {

enum class Command { info, convert, spmv, spgemm, symgs, trsv, solve, topology };

enum class Preconditioner { none, jacobi, sgs, ilu0, ic0, chebyshev, amg };
inline constexpr std::array preconditioner_names = {"none", "jacobi", "sgs", "ilu0", "ic0", "chebyshev", "amg"};

/// What is not set is chosen from the matrix.
struct SolveArguments {
  std::optional<KrylovMethod> method;
  std::optional<Preconditioner> preconditioner;
  std::optional<int> restart;
  SolverOptions options;
  IncompleteOptions incomplete;
  ChebyshevOptions chebyshev;
  MultigridOptions multigrid;
};

struct Arguments {
  Command command = Command::info;
  std::string matrix;
  std::optional<std::string> second_matrix;
  std::optional<std::string> mask;
  std::optional<std::string> x;
  std::optional<std::string> b;
  std::optional<std::string> null_space;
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
  distributed::Transfer transfer = distributed::Transfer::automatic;
  bool with_plan = false;
  bool in_place = false;
  bool json = false;
  bool check = false;
  bool on_host = false;
  bool single_precision = false;

  /// Every file that a command with an output may read, and what messages call it.
  std::vector<std::pair<const char*, std::optional<std::string>>> inputs() const {
    return {{"the matrix", matrix},      {"the second matrix", second_matrix}, {"--mask", mask}, {"--b", b}, {"--x", x},
            {"--null-space", null_space}};
  }

  bool writes_to_standard_output() const {
    const auto& path = spy ? spy : output;
    return path == "-" || path == "/dev/stdout";
  }
};

/// Returns nothing if it has printed the help or the version. Throws ArgumentError for bad usage.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace lacuna::apps
