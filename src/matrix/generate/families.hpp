// The patterns of the generated families. A grid family lists a row's columns in ascending order; a graph family gives
// the two ends of an edge. Benchmark figures compare only while these stay exactly as they are.
#pragma once

#include "device/hash.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

/// Cubes of cells, numbered one cube after another. x varies fastest, among the cubes and within one.
struct CubeGrid {
  int side;
  int cubes[3];

  /// Calls `visit(cell, dx, dy, dz)` for the cells within `reach` of `centre` along each axis, in ascending order.
  template <class Index, class Visit>
  KOKKOS_FUNCTION void visit_near(Index centre, int reach, const Visit& visit) const {
    const Index cells = Index{side} * side * side;
    const Index cube = centre / cells;
    const Index cell = centre - cube * cells;
    const int at[3] = {static_cast<int>(cell % side), static_cast<int>(cell / side % side),
                       static_cast<int>(cell / side / side)};
    const int own[3] = {static_cast<int>(cube % cubes[0]), static_cast<int>(cube / cubes[0] % cubes[1]),
                        static_cast<int>(cube / cubes[0] / cubes[1])};
    visit_steps(own, cubes, reach, [&](int cx, int cy, int cz) {
      // The centre, as seen from that cube.
      const int from[3] = {at[0] - cx * side, at[1] - cy * side, at[2] - cz * side};
      const int sides[3] = {side, side, side};
      const Index first = (cube + (Index{cz} * cubes[1] + cy) * cubes[0] + cx) * cells;
      visit_steps(from, sides, reach, [&](int dx, int dy, int dz) {
        visit(first + (Index{from[2] + dz} * side + from[1] + dy) * side + from[0] + dx, dx, dy, dz);
      });
    });
  }

 private:
  /// The steps of at most `reach` that lead from a place into a box with these extents.
  template <class Visit>
  KOKKOS_FUNCTION static void visit_steps(const int* from, const int* extents, int reach, const Visit& visit) {
    for (int dz = -Kokkos::min(reach, from[2]); dz <= Kokkos::min(reach, extents[2] - 1 - from[2]); ++dz) {
      for (int dy = -Kokkos::min(reach, from[1]); dy <= Kokkos::min(reach, extents[1] - 1 - from[1]); ++dy) {
        for (int dx = -Kokkos::min(reach, from[0]); dx <= Kokkos::min(reach, extents[0] - 1 - from[0]); ++dx) {
          visit(dx, dy, dz);
        }
      }
    }
  }
};

struct StencilRows {
  CubeGrid grid;
  int unknowns;
  bool faces_only;

  template <class Index, class Visit>
  KOKKOS_FUNCTION void operator()(Index row, const Visit& visit) const {
    grid.visit_near(row / unknowns, 1, [&](Index node, int dx, int dy, int dz) {
      if (faces_only && dx * dx + dy * dy + dz * dz > 1) return;
      for (int unknown = 0; unknown < unknowns; ++unknown) visit(node * unknowns + unknown);
    });
  }
};

struct MeshRows {
  CubeGrid grid;

  KOKKOS_FUNCTION static double within_cell(std::int64_t cell, int axis) {
    return uniform(3 * static_cast<std::uint64_t>(cell) + axis);
  }

  template <class Index, class Visit>
  KOKKOS_FUNCTION void operator()(Index row, const Visit& visit) const {
    constexpr double squared_radius = 1.55 * 1.55;
    const double own[3] = {within_cell(row, 0), within_cell(row, 1), within_cell(row, 2)};
    grid.visit_near(row, 2, [&](Index cell, int dx, int dy, int dz) {
      const int steps[3] = {dx, dy, dz};
      double squared_distance = 0;
      for (int axis = 0; axis < 3 && squared_distance < squared_radius; ++axis) {
        const double gap = steps[axis] + (within_cell(cell, axis) - own[axis]);
        squared_distance += gap * gap;
      }
      if (squared_distance < squared_radius) visit(cell);
    });
  }
};

struct Edge {
  std::uint64_t from;
  std::uint64_t to;
};

/// Each bit of the two ends picks a quadrant with probabilities 0.57, 0.19, 0.19 and 0.05.
struct RmatEdges {
  int scale;

  KOKKOS_FUNCTION Edge operator()(std::uint64_t edge) const {
    Edge ends{0, 0};
    for (int bit = 0; bit < scale; ++bit) {
      const double draw = uniform(edge * 64 + bit);
      const unsigned quadrant = static_cast<unsigned>(draw >= 0.57) + static_cast<unsigned>(draw >= 0.76) +
                                static_cast<unsigned>(draw >= 0.95);
      ends = {2 * ends.from + quadrant / 2, 2 * ends.to + quadrant % 2};
    }
    return ends;
  }
};

/// One edge a row: nine in ten go to the next row, the rest anywhere.
struct ChainEdges {
  std::uint64_t rows;

  KOKKOS_FUNCTION Edge operator()(std::uint64_t edge) const {
    return {edge, (uniform(edge) < 0.9 ? edge + 1 : scramble(edge + rows)) % rows};
  }
};

/// Three edges a row to the next 2000 rows, then half an edge a row from eight hubs to anywhere.
struct CircuitEdges {
  std::uint64_t rows;

  KOKKOS_FUNCTION Edge operator()(std::uint64_t edge) const {
    if (edge < 3 * rows) return {edge / 3, (edge / 3 + 1 + scramble(edge) % 2000) % rows};
    return {edge % 8 * (rows / 8), scramble(edge) % rows};
  }
};

}  // namespace lacuna::detail
