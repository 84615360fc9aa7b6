// Solves a Poisson problem by conjugate gradients with algebraic multigrid.
#include <lacuna/lacuna.hpp>

#include <iostream>

int run() {
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = lacuna::generate<double>(exec, {lacuna::MatrixFamily::poisson7, 32});
  const auto b = lacuna::filled_vector(exec, A.rows(), 1.0);
  const auto x = lacuna::filled_vector(exec, A.rows(), 0.0);

  lacuna::Multigrid multigrid(exec, A);
  lacuna::Cg cg(exec, multigrid.matrix_operator(), multigrid, {.relative_tolerance = 1e-8});
  const lacuna::SolveResult result = cg.solve(exec, b, x);

  std::cout << to_string(multigrid.report()) << to_string(result.status) << " after " << result.iterations
            << " iterations, relative residual " << result.relative_residual << '\n';
  return result.converged() ? 0 : 1;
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
