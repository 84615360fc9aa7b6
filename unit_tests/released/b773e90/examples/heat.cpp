// Implicit time steps for heat in an insulated square plate that conducts better where it is hot. Each step assembles
// (I + dt * K(u)) * next = u on the device. The pattern never changes, so only values are refreshed.
#include <lacuna/lacuna.hpp>

#include <cmath>
#include <iostream>

using Exec = Kokkos::DefaultExecutionSpace;
using Field = lacuna::Vector<double>;

constexpr int side = 96;
constexpr int cells = side * side;
constexpr int faces = 2 * side * (side - 1);
/// Each face adds four entries, and each cell one. The assembly sums those that share a position.
constexpr int entries = 4 * faces + cells;
constexpr double dt = 50;

/// The cell on one side of a face, 0 or 1.
KOKKOS_FUNCTION int cell_at(int face, int which) {
  if (face < faces / 2) return face + which * side;
  const int k = face - faces / 2;
  return k + k / (side - 1) + which;
}

lacuna::Coo<double> list_positions(const Exec& exec, const Field& values) {
  const lacuna::Vector<int> rows("rows", entries);
  const lacuna::Vector<int> columns("columns", entries);
  Kokkos::parallel_for(
      "positions", Kokkos::RangePolicy<Exec>(exec, 0, entries), KOKKOS_LAMBDA(int k) {
        rows(k) = k < 4 * faces ? cell_at(k / 4, k / 2 % 2) : k - 4 * faces;
        columns(k) = k < 4 * faces ? cell_at(k / 4, k % 2) : k - 4 * faces;
      });
  return {cells, cells, rows, columns, values};
}

void compute_values(const Exec& exec, const Field& u, const Field& values) {
  Kokkos::parallel_for(
      "values", Kokkos::RangePolicy<Exec>(exec, 0, entries), KOKKOS_LAMBDA(int k) {
        if (k >= 4 * faces) {
          values(k) = 1;
          return;
        }
        const double conductivity = 1 + u(cell_at(k / 4, 0)) + u(cell_at(k / 4, 1));
        values(k) = (k / 2 % 2 == k % 2 ? dt : -dt) * conductivity;
      });
}

double total(const Exec& exec, const Field& u) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "total", Kokkos::RangePolicy<Exec>(exec, 0, cells), KOKKOS_LAMBDA(int i, double& part) { part += u(i); }, sum);
  return sum;
}

int run() {
  const Exec exec;
  const Field u("temperature", cells);
  const Field before("temperature before", cells);
  const Field values("values", entries);
  Kokkos::deep_copy(exec, Kokkos::subview(u, std::pair(0, cells / 8)), 4.0);
  const double heat = total(exec, u);

  compute_values(exec, u, values);
  lacuna::AssemblyPlan assembly(exec, list_positions(exec, values));
  lacuna::Multigrid multigrid(exec, assembly.matrix());
  lacuna::Cg cg(exec, multigrid.matrix_operator(), multigrid);

  for (int step = 1; step <= 10; ++step) {
    Kokkos::deep_copy(exec, before, u);
    const lacuna::SolveResult result = cg.solve(exec, before, u);
    const double drift = total(exec, u) / heat - 1;
    std::cout << "step " << step << ": " << to_string(result.status) << " after " << result.iterations
              << " iterations; the heat has drifted by " << drift << '\n';
    if (!result.converged() || std::abs(drift) > 1e-6) return 1;

    compute_values(exec, u, values);
    assembly.update_values(exec, values);
    cg.update_values(exec, assembly.matrix());
  }
  return 0;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    return run();
  } catch (const lacuna::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
