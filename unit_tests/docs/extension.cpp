// Applies the preconditioner that docs/extending.md shows, before and after new values.
#include <lacuna/lacuna.hpp>
#include <lacuna/row_sums.hpp>

int main() {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::DefaultHostExecutionSpace exec;
  // Each row has a 6 and three times -1.
  const auto A = lacuna::generate<double>(exec, {lacuna::MatrixFamily::poisson7, 2});
  const auto x = lacuna::filled_vector(exec, A.rows(), 0.0);
  lacuna::RowSums M(exec, A, {.weight = 1.125});
  M.apply(exec, lacuna::filled_vector(exec, A.rows(), 8.0), x);
  const double before = x(7);
  Kokkos::deep_copy(A.values(), 2.25);
  M.update_values(exec, A);
  M.apply(exec, lacuna::filled_vector(exec, A.rows(), 16.0), x);
  return before == 1 && x(7) == 2 ? 0 : 1;
}
