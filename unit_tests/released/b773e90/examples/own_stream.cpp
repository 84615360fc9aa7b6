// An application that has a CUDA stream of its own, on which its kernels and Lacuna's follow one another with no
// synchronisation. Without CUDA it takes another instance of the execution space.
#include <lacuna/lacuna.hpp>

#include <iostream>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;

/// Makes b from a known solution, solves, and returns the largest error.
double solve_on(const Exec& exec) {
  const auto A = lacuna::generate<double>(exec, {lacuna::MatrixFamily::poisson7, 32});
  const Kokkos::RangePolicy<Exec> rows(exec, 0, A.rows());
  const lacuna::Vector<double> known(Kokkos::view_alloc(exec, "known"), A.rows());
  const lacuna::Vector<double> b(Kokkos::view_alloc(exec, "b"), A.rows());
  const lacuna::Vector<double> x(Kokkos::view_alloc(exec, "x"), A.rows());
  const lacuna::SpmvPlan plan(exec, A);
  const lacuna::Cg cg(exec, plan, lacuna::Multigrid(exec, A), {.relative_tolerance = 1e-12});

  Kokkos::parallel_for(
      "application::fill", rows, KOKKOS_LAMBDA(int i) { known(i) = i % 7; });
  plan.apply(exec, known, b);
  const lacuna::SolveResult result = cg.solve(exec, b, x);

  double error = 0;
  Kokkos::parallel_reduce(
      "application::compare", rows,
      KOKKOS_LAMBDA(int i, double& largest) { largest = Kokkos::max(largest, Kokkos::abs(x(i) - known(i))); },
      Kokkos::Max<double>(error));
  std::cout << "Lacuna " << lacuna::version().string << " on " << Exec::name() << ": " << to_string(result.status)
            << " after " << result.iterations << " iterations, largest error " << error << '\n';
  return result.converged() ? error : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
#ifdef LACUNA_ENABLE_CUDA
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) return 1;
  const double error = solve_on(Exec(stream));
  cudaStreamDestroy(stream);
#else
  const double error = solve_on(Kokkos::Experimental::partition_space(Exec(), std::vector<int>{1})[0]);
#endif
  return error < 1e-8 ? 0 : 1;
}
