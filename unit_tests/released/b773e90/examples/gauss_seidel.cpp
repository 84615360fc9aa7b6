// Makes one symmetric Gauss-Seidel sweep on a small matrix, and solves with its lower triangle.
#include <lacuna/lacuna.hpp>

#include <iostream>
#include <vector>

template <class Value>
lacuna::Vector<Value> on_device(std::vector<Value> values) {
  const lacuna::Vector<Value, Kokkos::HostSpace> host(values.data(), values.size());
  return lacuna::copy_to<lacuna::DefaultSpace>(Kokkos::DefaultExecutionSpace(), host);
}

void print(const Kokkos::DefaultExecutionSpace& exec, const lacuna::Vector<double>& x) {
  const auto host = lacuna::copy_to<Kokkos::HostSpace>(exec, x);
  std::cout << "x = " << host(0) << ' ' << host(1) << ' ' << host(2) << '\n';
}

void run() {
  const Kokkos::DefaultExecutionSpace exec;
  // 2 1 .
  // . 2 1
  // . . 2
  const lacuna::Csr<double> A(3, 3, on_device<int>({0, 2, 4, 5}), on_device<int>({0, 1, 1, 2, 2}),
                              on_device<double>({2, 1, 2, 1, 2}));
  const auto b = on_device<double>({3, 3, 2});
  const lacuna::Vector<double> x("x", 3);

  const lacuna::GaussSeidel smoother(exec, A, {.order = lacuna::Order::natural});
  smoother.sweep(exec, b, x);
  print(exec, x);

  const lacuna::TriangularSolve lower(exec, A, {.triangle = lacuna::Triangle::lower});
  lower.apply(exec, b, x);
  print(exec, x);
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
