// Solves with a matrix that Kokkos Kernels holds, in place, by GMRES with ILU(1).
#include <lacuna/kokkos_kernels.hpp>
#include <lacuna/lacuna.hpp>

#include <iostream>

using Exec = Kokkos::DefaultExecutionSpace;
// The local matrix of Trilinos has std::size_t offsets, for which Lacuna needs 64-bit ones.
using Size = std::conditional_t<lacuna::is_compiled<double, int, std::int64_t>, std::size_t, int>;
using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, Size>;

/// Convection and diffusion on a ring of points.
Matrix assemble(const Exec& exec, int n) {
  const Matrix::row_map_type::non_const_type offsets("offsets", n + 1);
  const Matrix::index_type columns("columns", 3 * n);
  const Matrix::values_type values("values", 3 * n);
  Kokkos::parallel_for(
      "application::assemble", Kokkos::RangePolicy<Exec>(exec, 0, n), KOKKOS_LAMBDA(int row) {
        offsets(row + 1) = 3 * (row + 1);
        // Lacuna needs a row's columns to ascend, and the first row and the last wrap around.
        const int first = row == 0 ? 1 : (row == n - 1 ? 2 : 0);
        for (int k = 0; k < 3; ++k) {
          const int step = (first + k) % 3 - 1;
          columns(3 * row + k) = (row + step + n) % n;
          values(3 * row + k) = step == 0 ? 2.01 : -1 + 0.5 * step;
        }
      });
  return {"A", n, n, static_cast<Size>(columns.size()), values, offsets, columns};
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const auto A = lacuna::as_csr(assemble(exec, 1000));
  const lacuna::Vector<double> b("b", A.rows());
  const lacuna::Vector<double> x("x", A.rows());
  Kokkos::deep_copy(b, 0.01);

  const lacuna::Gmres gmres(exec, lacuna::SpmvPlan(exec, A), lacuna::Iluk(exec, A, {.fill_level = 1}));
  const lacuna::SolveResult result = gmres.solve(exec, b, x);
  const double first = lacuna::copy_to<Kokkos::HostSpace>(exec, x)(0);
  std::cout << to_string(result.status) << " after " << result.iterations << " iterations, x[0] = " << first << '\n';
  return result.converged() && Kokkos::abs(first - 1) < 1e-6 ? 0 : 1;
}
