// The command line of the lacuna program.
#pragma once

#include <lacuna/spgemm_options.hpp>
#include <lacuna/spmv_options.hpp>
#include <lacuna/sweep_options.hpp>

#include <optional>
#include <string>

namespace lacuna::cli {

enum class Command { info, convert, spmv, spgemm, symgs, trsv };

struct Arguments {
  Command command = Command::info;
  std::string matrix;
  std::optional<std::string> second_matrix;
  std::optional<std::string> mask;
  std::optional<std::string> x;
  std::optional<std::string> b;
  std::optional<std::string> output;
  std::optional<std::string> spy;
  std::optional<Format> via;
  SpmvOptions plan;  ///< Its `conversion` applies to every command.
  SpgemmOptions product;
  GaussSeidelOptions sweeps;
  TriangularOptions solve;
  bool with_plan = false;
  bool in_place = false;
  bool json = false;
  bool check = false;
  bool on_host = false;
  bool single_precision = false;

  bool writes_to_standard_output() const {
    const auto& path = spy ? spy : output;
    return path == "-" || path == "/dev/stdout";
  }
};

/// Returns nothing if it has printed the help or the version. Throws ArgumentError for bad usage.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace lacuna::cli
