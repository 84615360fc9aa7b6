// Small discretisations of the kinds that engineers solve, and a fixture that judges a solver by its error on them.
#pragma once

#include "solve/systems.hpp"

#include <lacuna/solver.hpp>

namespace lacuna::test {

/// Bilinear elements of 1 x `stretch` for mass * u - div grad u, on the inner nodes of a square grid.
inline PlainCsr bilinear(int side, double stretch, double mass = 0) {
  constexpr double stiffness_1d[] = {-1, 2, -1};
  constexpr double mass_1d[] = {1.0 / 6, 4.0 / 6, 1.0 / 6};
  Rows rows(static_cast<std::size_t>(side) * side);
  for (int node = 0; node < side * side; ++node) {
    for (int k = 0; k < 9; ++k) {
      const int x = node % side + k % 3 - 1;
      const int y = node / side + k / 3 - 1;
      if (x < 0 || x >= side || y < 0 || y >= side) continue;
      rows[node][y * side + x] = mass_1d[k / 3] * stretch * (stiffness_1d[k % 3] + mass * mass_1d[k % 3]) +
                                 mass_1d[k % 3] * stiffness_1d[k / 3] / stretch;
    }
  }
  return from_rows(rows);
}

/// Upwind differences for a flow that circles in a square.
inline PlainCsr recirculation(int side, double diffusivity) {
  const double h = 2.0 / (side + 1);
  Rows rows(static_cast<std::size_t>(side) * side);
  for (int node = 0; node < side * side; ++node) {
    const int place[] = {node % side, node / side};
    const double x = h * (place[0] + 1) - 1;
    const double y = h * (place[1] + 1) - 1;
    const double wind[] = {2 * y * (1 - x * x), -2 * x * (1 - y * y)};
    for (const int axis : {0, 1}) {
      for (const int step : {-1, 1}) {
        const double weight = diffusivity + h * std::max(-step * wind[axis], 0.0);
        rows[node][node] += weight;
        if (place[axis] + step >= 0 && place[axis] + step < side)
          rows[node][node + step * (axis == 0 ? 1 : side)] = -weight;
      }
    }
  }
  return from_rows(rows);
}

/// Upwind finite volumes for a flow along x, whose inlet holds a value. `conductivity(x, y, axis)` is that of a cell.
template <class Conductivity>
PlainCsr transport(int side, double speed, const Conductivity& conductivity) {
  Rows rows(static_cast<std::size_t>(side) * side);
  for (int cell = 0; cell < side * side; ++cell) {
    const int x = cell % side;
    const int y = cell / side;
    if (x == 0) rows[cell][cell] += speed + conductivity(x, y, 0);
    for (const auto& [dx, dy] : {std::pair(-1, 0), std::pair(1, 0), std::pair(0, -1), std::pair(0, 1)}) {
      if (std::min(x + dx, y + dy) < 0 || std::max(x + dx, y + dy) >= side) continue;
      const int axis = std::abs(dy);
      const double weight =
          std::min(conductivity(x, y, axis), conductivity(x + dx, y + dy, axis)) + (dx < 0 ? speed : 0);
      rows[cell][cell] += weight;
      rows[cell][cell + dx + dy * side] = -weight;
    }
  }
  return from_rows(rows);
}

/// Finite volumes on a boundary-layer grid, whose cells grow by a factor in all from the wall.
inline PlainCsr boundary_layer(int side, double growth = 1e4) {
  return transport(side, 0,
                   [&](int, int y, int axis) { return std::pow(growth, (1 - 2 * axis) * (y / (side - 1.0) - 0.75)); });
}

/// The factors that bring the diagonal of a symmetric matrix to ones.
inline std::vector<double> unit_scales(const PlainCsr& A) {
  std::vector<double> scales(A.rows);
  for (int row = 0; row < A.rows; ++row) scales[row] = 1 / std::sqrt(std::abs(row_of(A, row)[row]));
  return scales;
}

/// S A S.
inline PlainCsr rescaled(const PlainCsr& A, const std::vector<double>& scales) {
  return changed(A, [&](int i, int j, Number value) { return value * (scales[i] * scales[j]); });
}

/// A staggered grid for drag * u - viscosity * div grad u + grad p, with an outlet on one side. The cells' pressures
/// come last.
inline PlainCsr staggered_flow(int cells, double viscosity, double drag) {
  // A velocity lies after its cell along its axis. Those along x include the outlet's.
  const auto velocity = [&](int axis, int along, int across) {
    const bool inside = along >= 0 && along < cells - axis && across >= 0 && across < cells;
    return inside ? (axis * cells + along) * cells + across : -1;
  };
  const int velocities = (2 * cells - 1) * cells;
  Rows rows(velocities + cells * cells);
  for (int row = 0; row < velocities; ++row) {
    const int axis = row / (cells * cells);
    const int along = row / cells % cells;
    const int across = row % cells;
    rows[row][row] = drag + 4 * viscosity;
    for (const int other : {velocity(axis, along - 1, across), velocity(axis, along + 1, across),
                            velocity(axis, along, across - 1), velocity(axis, along, across + 1)}) {
      if (other >= 0) rows[row][other] = -viscosity;
    }
    for (int step = 0; step < 2 && along + step < cells; ++step) {
      const int cell = velocities + (axis == 0 ? (along + step) * cells + across : across * cells + along + step);
      rows[row][cell] = rows[cell][row] = step == 0 ? -1 : 1;
    }
  }
  return from_rows(rows);
}

struct Truss {
  PlainCsr A;
  std::vector<double> coordinates;  ///< Node after node.
};

/// Bars between all neighbours of a lattice of `length` x `side` in the plane or `length` x `side` x `side` in space.
/// If it is `held`, springs tie its first layer to the ground.
inline Truss truss(int axes, int length, int side, bool held = true) {
  const int layer = axes == 2 ? side : side * side;
  const auto point = [&](int node) { return std::array{node / layer, node % side, node % layer / side}; };
  Rows rows(static_cast<std::size_t>(axes) * length * layer);
  Truss made;
  for (int node = 0; node < length * layer; ++node) {
    for (int i = 0; i < axes; ++i) {
      made.coordinates.push_back(point(node)[i]);
      rows[axes * node + i][axes * node + i] += held && node < layer ? 1 : 0;
    }
    for (int other = std::max(0, node - 2 * layer); other < node; ++other) {
      std::array<double, 3> bar{};
      for (int i = 0; i < 3; ++i) bar[i] = point(node)[i] - point(other)[i];
      if (std::ranges::any_of(bar, [](double each) { return std::abs(each) > 1; })) continue;
      for (int k = 0; k < axes * axes; ++k) {
        const double stiffness = bar[k / axes] * bar[k % axes];
        for (const auto& [from, to] : {std::pair(node, other), std::pair(other, node)}) {
          rows[axes * from + k / axes][axes * from + k % axes] += stiffness;
          rows[axes * from + k / axes][axes * to + k % axes] -= stiffness;
        }
      }
    }
  }
  made.A = from_rows(rows);
  return made;
}

/// Factors from 10^-decades to 10^decades.
inline std::vector<double> random_scales(int count, double decades) {
  std::mt19937 engine(count);
  std::vector<double> scales(count);
  for (double& scale : scales) scale = std::pow(10, decades * (static_cast<double>(engine()) * 0x1p-31 - 1));
  return scales;
}

template <class Matrix>
struct ModelTest : SolveTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Inputs = SolverInputs<Scalar, Space>;

  /// The error allowed is in units of the default tolerance. `units` are those of x, if it has any. Returns the
  /// iterations.
  std::int64_t expect_finds_x(const IterativeSolver<Scalar, Space>& solver, const PlainCsr& A, double error = 3000,
                              const std::vector<double>& units = {}) const {
    const Numbers exact = this->random(3).wholes(A.rows);
    Numbers given = exact;
    for (std::size_t i = 0; i < units.size(); ++i) given[i] /= units[i];
    const auto x = this->vector(Numbers(A.rows));
    const SolveResult result = solver.solve(this->exec, this->vector(multiply(A, given)), x);
    Numbers found = download(x);
    for (std::size_t i = 0; i < units.size(); ++i) found[i] *= units[i];
    EXPECT_TRUE(result.converged()) << to_string(result);
    EXPECT_LT(error_in(found, exact), error * this->default_tolerance);
    return result.iterations;
  }

  lacuna::Solver<Scalar, Space> chosen(const PlainCsr& A, const Config& config = {}, const Inputs& inputs = {}) const {
    return {this->exec, this->matrix(A), config, inputs};
  }

  /// Of a multigrid that the solver has kept from the start.
  std::int64_t multigrid_iterations(const PlainCsr& A, const Inputs& inputs = {},
                                    const std::vector<double>& units = {}) const {
    const auto solver = chosen(A, {}, inputs);
    const std::int64_t iterations = expect_finds_x(solver, A, 3000, units);
    EXPECT_EQ(solver.report().preconditioner, "amg") << to_string(solver.report());
    return iterations;
  }
};

}  // namespace lacuna::test
