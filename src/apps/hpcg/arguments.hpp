// The command line of lacuna_hpcg.
#pragma once

#include "grid.hpp"

#include <lacuna/sweep_options.hpp>

#include <optional>

namespace lacuna::hpcg {

struct Arguments {
  Grid grid;
  Order order = Order::natural;
  std::optional<double> match;
  bool on_host = false;
};

/// Returns nothing if it has printed the help. Throws ArgumentError for bad usage.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace lacuna::hpcg
