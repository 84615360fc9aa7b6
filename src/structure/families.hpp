// The patterns of the generated families. A grid family lists a row's columns in ascending order; a graph family gives
// the two ends of an edge. Benchmark figures compare only while these stay exactly as they are.
#pragma once

#include "core/hash.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lacuna::detail {

/// Calls `visit(cell, dx, dy, dz)` for the cells of a cubic grid within `reach` of `centre` along each axis, in
/// ascending order. x varies fastest.
template <class Index, class Visit>
KOKKOS_FUNCTION void visit_box(int side, Index centre, int reach, const Visit& visit) {
  const auto x = static_cast<int>(centre % side);
  const auto y = static_cast<int>(centre / side % side);
  const auto z = static_cast<int>(centre / side / side);
  for (int dz = -Kokkos::min(reach, z); dz <= Kokkos::min(reach, side - 1 - z); ++dz) {
    for (int dy = -Kokkos::min(reach, y); dy <= Kokkos::min(reach, side - 1 - y); ++dy) {
      for (int dx = -Kokkos::min(reach, x); dx <= Kokkos::min(reach, side - 1 - x); ++dx) {
        visit(centre + (Index{dz} * side + dy) * side + dx, dx, dy, dz);
      }
    }
  }
}

struct StencilRows {
  int side;
  int unknowns;
  bool faces_only;

  template <class Index, class Visit>
  KOKKOS_FUNCTION void operator()(Index row, const Visit& visit) const {
    visit_box(side, row / unknowns, 1, [&](Index node, int dx, int dy, int dz) {
      if (faces_only && dx * dx + dy * dy + dz * dz > 1) return;
      for (int unknown = 0; unknown < unknowns; ++unknown) visit(node * unknowns + unknown);
    });
  }
};

struct MeshRows {
  int side;

  KOKKOS_FUNCTION static double within_cell(std::int64_t cell, int axis) {
    return uniform(3 * static_cast<std::uint64_t>(cell) + axis);
  }

  template <class Index, class Visit>
  KOKKOS_FUNCTION void operator()(Index row, const Visit& visit) const {
    constexpr double squared_radius = 1.55 * 1.55;
    const double own[3] = {within_cell(row, 0), within_cell(row, 1), within_cell(row, 2)};
    visit_box(side, row, 2, [&](Index cell, int dx, int dy, int dz) {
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
