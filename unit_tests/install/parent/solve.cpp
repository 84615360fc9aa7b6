#include <lacuna/lacuna.hpp>

int main() {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = lacuna::generate<double>(exec, {lacuna::MatrixFamily::poisson7, 10});
  const lacuna::Vector<double> b("b", 1000);
  const lacuna::Vector<double> x("x", 1000);
  Kokkos::deep_copy(b, 1.0);
  const lacuna::Cg cg(exec, lacuna::SpmvPlan(exec, A), lacuna::Multigrid(exec, A));
  return cg.solve(exec, b, x).converged() && lacuna::version().number == LACUNA_VERSION ? 0 : 1;
}
