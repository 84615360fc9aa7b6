// The program of docs/tutorial.md: linear triangles for -div((1 + u^2) grad u) = f on the unit square, with u = 0 on
// its edge. f is such that u + u^3 / 3 = sin(pi x) sin(pi y), against which the result is checked.
#include <lacuna/lacuna.hpp>

#include <iostream>
#include <numbers>

using Exec = Kokkos::DefaultExecutionSpace;
using Field = lacuna::Vector<double>;

constexpr int cells = 64;
constexpr int side = cells + 1;
constexpr int nodes = side * side;
constexpr int triangles = 2 * cells * cells;
constexpr double pi = std::numbers::pi;

/// A triangle's corner 0 has the right angle.
KOKKOS_FUNCTION int node_of(int triangle, int corner) {
  const int lower_left = triangle / 2 + triangle / 2 / cells;
  const int step = corner == 0 ? 0 : corner == 1 ? 1 : side;
  return triangle % 2 == 0 ? lower_left + step : lower_left + side + 1 - step;
}

KOKKOS_FUNCTION bool on_edge(int node) { return node % side % cells == 0 || node / side % cells == 0; }
KOKKOS_FUNCTION double wave(int node) {
  const int line = node / side;
  return Kokkos::sin(pi * (node % side) / cells) * Kokkos::sin(pi * line / cells);
}

/// Of the Laplacian on such a triangle.
KOKKOS_FUNCTION double stiffness(int a, int b) { return a == b ? (a == 0 ? 1 : 0.5) : (a == 0 || b == 0 ? -0.5 : 0); }

KOKKOS_FUNCTION double conductivity(const Field& u, int triangle) {
  const double mean = (u(node_of(triangle, 0)) + u(node_of(triangle, 1)) + u(node_of(triangle, 2))) / 3;
  return 1 + mean * mean;
}

lacuna::Coo<double> list_entries(const Exec& exec, const Field& values) {
  const lacuna::Vector<int> rows("rows", 9 * triangles);
  const lacuna::Vector<int> columns("columns", 9 * triangles);
  Kokkos::parallel_for(
      "positions", Kokkos::RangePolicy(exec, 0, 9 * triangles), KOKKOS_LAMBDA(int k) {
        rows(k) = node_of(k / 9, k / 3 % 3);
        columns(k) = node_of(k / 9, k % 3);
      });
  return {nodes, nodes, rows, columns, values};
}

void compute_values(const Exec& exec, const Field& u, const Field& values) {
  Kokkos::parallel_for(
      "values", Kokkos::RangePolicy(exec, 0, 9 * triangles), KOKKOS_LAMBDA(int k) {
        const int triangle = k / 9, a = k / 3 % 3, b = k % 3;
        const bool fixed = on_edge(node_of(triangle, a)) || on_edge(node_of(triangle, b));
        values(k) = fixed && a != b ? 0 : conductivity(u, triangle) * stiffness(a, b);
      });
}

Field load_vector(const Exec& exec) {
  const Field b("load", nodes);
  Kokkos::parallel_for(
      "load", Kokkos::RangePolicy(exec, 0, nodes),
      KOKKOS_LAMBDA(int node) { b(node) = on_edge(node) ? 0 : 2 * pi * pi * wave(node) / (cells * cells); });
  return b;
}

double largest_error(const Exec& exec, const Field& u) {
  double error = 0;
  Kokkos::parallel_reduce(
      "error", Kokkos::RangePolicy(exec, 0, nodes),
      KOKKOS_LAMBDA(int node, double& most) {
        most = Kokkos::max(most, Kokkos::abs(u(node) + u(node) * u(node) * u(node) / 3 - wave(node)));
      },
      Kokkos::Max<double>(error));
  return error;
}

int run(const char* config_file) {
  const Exec exec;
  const Field b = load_vector(exec);
  const Field u("u", nodes);
  const Field values("values", 9 * triangles);

  compute_values(exec, u, values);
  lacuna::AssemblyPlan assembly(exec, list_entries(exec, values));

  const lacuna::Config config = config_file != nullptr ? lacuna::Config::read(config_file) : lacuna::Config();
  lacuna::Solver solver(exec, assembly.matrix(), config);
  std::cout << to_string(solver.report());

  for (int step = 1; step <= 20; ++step) {
    const lacuna::SolveResult result = solver.solve(exec, b, u);
    std::cout << "step " << step << ": " << to_string(result) << '\n';
    if (!result.converged()) return 1;
    if (result.iterations == 0) break;

    compute_values(exec, u, values);
    assembly.update_values(exec, values);
    solver.update_values(exec, assembly.matrix());
  }

  std::cout << solver.config().to_json() << '\n';
  const double error = largest_error(exec, u);
  std::cout << "largest error " << error << '\n';
  return error < 1e-3 ? 0 : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    return run(argc > 1 ? argv[1] : nullptr);
  } catch (const lacuna::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
