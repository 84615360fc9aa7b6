// Each rank assembles its own rows of a chain of springs, and all solve for its displacements together.
//
//   mpirun -n 4 example_distributed
#include <lacuna/distributed.hpp>
#include <lacuna/lacuna.hpp>

#include <cmath>
#include <iostream>
#include <vector>

namespace {

template <class Value>
lacuna::Vector<Value> to_device(const Kokkos::DefaultExecutionSpace& exec, const std::vector<Value>& values) {
  const lacuna::Vector<const Value, Kokkos::HostSpace> on_host(values.data(), values.size());
  return lacuna::copy_to<lacuna::DefaultSpace>(exec, on_host);
}

bool solve(MPI_Comm comm) {
  namespace distributed = lacuna::distributed;
  const Kokkos::DefaultExecutionSpace exec;
  const auto rows = distributed::Partition::even(comm, 1000);

  std::vector<int> offsets = {0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;
  for (std::int64_t row = rows.first(); row < rows.first() + rows.local_size(); ++row) {
    for (const std::int64_t column : {row - 1, row, row + 1}) {
      if (column < 0 || column == rows.global_size()) continue;
      columns.push_back(column);
      values.push_back(column == row ? 2 : -1);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  const distributed::Matrix<double> A(exec, rows, rows, to_device(exec, offsets), to_device(exec, columns),
                                      to_device(exec, values));

  const lacuna::Solver solver(exec, A);
  const lacuna::Vector<double> x("x", A.local_rows());
  const auto result = solver.solve(exec, to_device(exec, std::vector<double>(A.local_rows(), 1)), x);

  const auto whole = distributed::gather(exec, rows, x);
  if (rows.communicator().rank() > 0) return result.converged();
  std::cout << result.iterations << " iterations; the middle moves by " << whole(499) << '\n';
  return result.converged() && std::abs(whole(499) - 500.0 * 501 / 2) < 0.1;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  bool solved = false;
  try {
    Kokkos::InitializationSettings settings;
    lacuna::distributed::place_rank(MPI_COMM_WORLD, settings);
    const Kokkos::ScopeGuard kokkos(settings);
    solved = solve(MPI_COMM_WORLD);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  MPI_Finalize();
  return solved ? 0 : 1;
}
