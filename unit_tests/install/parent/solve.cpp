#include <lacuna/lacuna.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

using Host = Kokkos::HostSpace;

bool solves() {
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = lacuna::generate<double>(exec, {lacuna::MatrixFamily::poisson7, 10});
  const lacuna::Vector<double> b("b", 1000);
  const lacuna::Vector<double> x("x", 1000);
  Kokkos::deep_copy(b, 1.0);
  const lacuna::Cg cg(exec, lacuna::SpmvPlan(exec, A), lacuna::Multigrid(exec, A));
  return cg.solve(exec, b, x).converged();
}

/// The threads of a sweep wait for each other's unknowns, which are NaN until they are ready. With the row sums as b, a
/// sweep from the solution, all ones, stays there.
bool sweeps() {
  const Kokkos::DefaultHostExecutionSpace host;
  const auto A = lacuna::generate<double>(host, {lacuna::MatrixFamily::poisson7, 50});
  const auto x = lacuna::filled_vector(host, A.rows(), 1.0);
  const auto b = lacuna::filled_vector(host, A.rows(), 0.0);
  lacuna::spmv(host, A, x, b);
  lacuna::GaussSeidel(host, A).sweep(host, b, x);
  // Under fast math only the bits can be trusted to show a NaN.
  return std::all_of(x.data(), x.data() + x.size(), [](double value) {
    return std::abs(std::bit_cast<std::int64_t>(value) - std::bit_cast<std::int64_t>(1.0)) < 1000;
  });
}

/// The padding of this matrix meets an infinity, and its last entry is subnormal.
bool keeps_padding_apart() {
  const Kokkos::DefaultHostExecutionSpace host;
  std::vector offsets = {0, 1, 2, 4};
  std::vector columns = {0, 1, 1, 2};
  std::vector values = {1.0, 2.0, 3.0, -1e-310};
  std::vector x = {std::bit_cast<double>(std::uint64_t{0x7ff} << 52U), 1.0, 1.0};
  const auto view = []<class Value>(std::vector<Value>& all) {
    return lacuna::Vector<Value, Host>(all.data(), all.size());
  };
  const auto A = lacuna::to_dia(host, lacuna::Csr<double, Host>(3, 3, view(offsets), view(columns), view(values)));
  const auto y = lacuna::filled_vector(host, 3, 0.0);
  lacuna::spmv(host, A, view(x), y);
  const auto bits = [](double value) { return std::bit_cast<std::int64_t>(value); };
  // The call of isnan gives this program a copy of it that always says no.
  return !Kokkos::isnan(y(1)) && bits(y(1)) == bits(2) && bits(lacuna::to_csr(host, A).values()(3)) == bits(values[3]);
}

}  // namespace

int main() {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_num_threads(4).set_disable_warnings(true));
  return solves() && sweeps() && keeps_padding_apart() && lacuna::version().number == LACUNA_VERSION ? 0 : 1;
}
