#include "arguments.hpp"

#include <lacuna/error.hpp>

#include <CLI/CLI.hpp>

namespace lacuna::hpcg {

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  Grid& grid = arguments.grid;
  std::string order = "natural";
  std::string space = "device";

  CLI::App app("An unofficial run of the HPCG problem. Prints one JSON object.", "lacuna_hpcg");
  app.footer("Exit status: 0 done, 2 bad usage, 3 the residual of --match was not reached.");
  for (const auto& [name, size] : {std::pair("NX", &grid.x), std::pair("NY", &grid.y), std::pair("NZ", &grid.z)}) {
    app.add_option(name, *size, "Points along an edge of each rank's box, a multiple of 8")->required();
  }
  app.add_option("--order", order, "Of the sweeps")
      ->check(CLI::IsMember({"natural", "multicolor"}))
      ->capture_default_str();
  app.add_option("--match", arguments.match,
                 "Iterate until the scaled residual is this, and still count the work of 50 iterations");
  app.add_option("--space", space, "Where to compute; without a GPU, the device is the host")
      ->check(CLI::IsMember({"device", "host"}))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw ArgumentError(std::string(error.what()) + "; --help shows the usage");
  }

  for (const int size : {grid.x, grid.y, grid.z}) {
    if (size < 1 || size % (1 << (levels - 1)) != 0) {
      throw ArgumentError("the size " + std::to_string(size) + " is not a positive multiple of 8, which 4 levels need");
    }
  }
  if (static_cast<double>(grid.x) * grid.y * grid.z >= INT32_MAX) {
    throw OverflowError("the grid has more points than 32-bit indices allow");
  }
  if (arguments.match && !(*arguments.match >= 1e-14 && *arguments.match < 1)) {
    throw ArgumentError("--match must be below 1 and at least 1e-14, since rounding stops the true residual there");
  }
  arguments.order = order == "natural" ? Order::natural : Order::multicolor;
  arguments.on_host = space == "host";
  return arguments;
}

}  // namespace lacuna::hpcg
