// Names and sizes of the generated matrices. `generate` in <lacuna/generate.hpp> builds them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lacuna {

enum class MatrixFamily {
  stencil7,   ///< The 7-point stencil on a grid of size^3 points.
  stencil27,  ///< The 27-point stencil on a grid of size^3 points.
  fem3,       ///< The 27-point stencil on size^3 nodes, with three coupled unknowns a node.
  mesh,       ///< A random point in each of size^3 cells, joined to all points within 1.55 cells.
  rmat,       ///< A power-law graph on 2^size vertices.
  chains,     ///< `size` rows in chains with a few far links: about three entries a row.
  circuit,    ///< `size` short local rows, of which eight also touch about one unknown in 16.
  poisson7,   ///< The pattern of `stencil7` with 6 on the diagonal and -1 off it.
  poisson27,  ///< The pattern of `stencil27` with 26 on the diagonal and -1 off it.
};

struct Generator {
  MatrixFamily family = MatrixFamily::stencil27;
  std::int64_t size = 16;
  int edges_per_row = 16;  ///< For `rmat`: the edges drawn for each vertex, before mirroring and merging.
  bool symmetric_values = true;
  /// For a family on a grid: the grid is this many cubes of `size` along x, y and z, numbered one cube after another.
  /// With a cube for each rank, a rank's halo does not grow with their number.
  std::array<int, 3> cubes = {1, 1, 1};
};

/// Reads `FAMILY:SIZE`, and then if wanted: `:EDGES_PER_ROW` for rmat, or cubes such as `:4x2x2` for a grid; and
/// `:unsymmetric`. Throws ArgumentError.
[[nodiscard]] Generator parse_generator(std::string_view text);

std::string_view to_string(MatrixFamily family);

}  // namespace lacuna
