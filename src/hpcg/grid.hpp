// The box of points on which the HPCG problem lives. x varies fastest.
#pragma once

#include <cstdint>

namespace lacuna::hpcg {

inline constexpr int levels = 4;
inline constexpr int iterations = 50;

struct Grid {
  int x = 0;
  int y = 0;
  int z = 0;

  std::int64_t points() const { return std::int64_t{x} * y * z; }
  /// Of the 27-point stencil.
  std::int64_t entries() const {
    return (3 * std::int64_t{x} - 2) * (3 * std::int64_t{y} - 2) * (3 * std::int64_t{z} - 2);
  }
  Grid halved() const { return {x / 2, y / 2, z / 2}; }
};

/// As the benchmark counts them for its 50 iterations.
inline double counted_flops(Grid grid) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  // Three dot products, three vector updates and a product an iteration, and one of each at the start.
  double flops = (3 * iterations + 1) * 4 * real(grid.points()) + (iterations + 1) * 2 * real(grid.entries());
  for (int level = 0; level < levels; ++level, grid = grid.halved()) {
    // A symmetric sweep counts 4 for each entry, and a residual 2.
    flops += iterations * (level + 1 < levels ? 10 : 4) * real(grid.entries());
  }
  return flops;
}

}  // namespace lacuna::hpcg
