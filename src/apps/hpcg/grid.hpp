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

/// One rank's part: the ranks form a grid of equal boxes.
struct Box {
  Grid grid;
  Grid ranks = {1, 1, 1};
  Grid at = {};

  Grid whole() const { return {grid.x * ranks.x, grid.y * ranks.y, grid.z * ranks.z}; }
};

/// With the ranks as nearly in a cube as their number allows, and the most along x.
inline Box box_of(const Grid& grid, int rank, int ranks) {
  Grid best{ranks, 1, 1};
  for (int z = 1; z * z * z <= ranks; ++z) {
    for (int y = z; y * y * z <= ranks; ++y) {
      const int x = ranks / (y * z);
      if (x * y * z == ranks && x + y + z < best.x + best.y + best.z) best = {x, y, z};
    }
  }
  return {grid, best, {rank % best.x, rank / best.x % best.y, rank / best.x / best.y}};
}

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
