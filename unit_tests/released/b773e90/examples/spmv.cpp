// Assembles a chain of springs on the device, and multiplies it by a vector twice.
#include <lacuna/lacuna.hpp>

#include <iostream>

void run() {
  const Kokkos::DefaultExecutionSpace exec;
  constexpr int n = 5;

  // Each spring adds a 2 x 2 block. The entries may come in any order, and repeated positions are summed.
  constexpr int entries = 4 * (n - 1);
  const Kokkos::View<int*> rows("rows", entries);
  const Kokkos::View<int*> columns("columns", entries);
  const Kokkos::View<double*> values("values", entries);
  Kokkos::parallel_for(
      "assemble", Kokkos::RangePolicy(exec, 0, entries), KOKKOS_LAMBDA(int k) {
        rows(k) = k / 4 + k % 2;
        columns(k) = k / 4 + k / 2 % 2;
        values(k) = rows(k) == columns(k) ? 1 : -1;
      });
  const auto A = lacuna::to_csr(exec, lacuna::Coo<double>(n, n, rows, columns, values));

  const Kokkos::View<double*> x("x", n);
  const Kokkos::View<double*> y("y", n);
  Kokkos::parallel_for(
      "displace", Kokkos::RangePolicy(exec, 0, n), KOKKOS_LAMBDA(int i) { x(i) = i; });

  lacuna::spmv(exec, A, x, y);  // y = A x, with no analysis
  const lacuna::SpmvPlan plan(exec, A);
  plan.apply(exec, 2.0, x, 1.0, y);  // y = 2 A x + y

  const auto result = lacuna::copy_to<Kokkos::HostSpace>(exec, y);
  std::cout << "y =";
  for (int i = 0; i < n; ++i) std::cout << ' ' << result(i);
  std::cout << '\n';
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    run();
  } catch (const lacuna::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
