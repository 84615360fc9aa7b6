// See test_same_tree.py.
#include <lacuna/lacuna.hpp>

#include <iostream>

int main(int, char** argv) try {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = lacuna::FileReader("a.mtx").read_csr<double>(exec);
  const auto modes = lacuna::FileReader("modes.mtx").read_dense<double>(exec);
  const lacuna::Solver solver(exec, A, argv[1], {.near_null_space = modes});
  const auto result =
      solver.solve(exec, lacuna::filled_vector(exec, A.rows(), 1.0), lacuna::filled_vector(exec, A.rows(), 0.0));
  std::cout << result.iterations << '\n' << solver.config().to_json() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
