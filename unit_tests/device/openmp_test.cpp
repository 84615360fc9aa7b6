// Calls on the host under the caller's own OpenMP regions and settings.
#include "kernels/spgemm/plain_algebra.hpp"
#include "support/tools.hpp"

#include <lacuna/lacuna.hpp>

#ifdef KOKKOS_ENABLE_OPENMP

#include <omp.h>

#include <functional>

namespace lacuna::test {
namespace {

struct OpenMp : MatrixTest<Csr<double, HostSpace>> {
  using Call = std::function<Numbers()>;

  const Matrix A = generate<double>(exec, parse_generator("poisson7:14"));
  const Vector<double, HostSpace> b = vector(random(1).wholes(A.rows()));
  const Vector<double, HostSpace> y = vector(Numbers(A.rows()));

  /// It reads y itself, since a copy is a call of its own.
  template <class Work>
  Call into_y(const Work& work) const {
    return [this, work] {
      std::fill_n(y.data(), y.size(), 0);
      work();
      return Numbers(y.data(), y.data() + y.size());
    };
  }

  template <class Make>
  static Call values_of(const Make& make) {
    return [make] {
      const auto values = make().values();
      return Numbers(values.data(), values.data() + values.size());
    };
  }

  template <class Plan>
  Call applying(Plan plan) const {
    return into_y([this, kept = std::make_shared<Plan>(std::move(plan))] { kept->apply(exec, b, y); });
  }

  template <class Solver>
  Call solving(Solver solver) const {
    return into_y([this, kept = std::make_shared<Solver>(std::move(solver))] {
      EXPECT_TRUE(kept->solve(exec, b, y).converged());
    });
  }

  std::map<std::string, Call> calls() const {
    const auto product = std::make_shared<SpgemmPlan<double, HostSpace>>(exec, A, A);
    return {
        {"generate", values_of([this] { return generate<double>(exec, parse_generator("mesh:5")); })},
        {"copy_to", values_of([this] { return copy_to<HostSpace>(exec, A); })},
        {"to_sell", values_of([this] { return to_sell(exec, A); })},
        {"to_csr", values_of([this, list = to_coo(exec, A)] { return to_csr(exec, list); })},
        {"transpose", values_of([this] { return transpose(exec, A); })},
        {"add", values_of([this] { return add(exec, 2.0, A, 1.0, A); })},
        {"spgemm", values_of([this] { return spgemm(exec, A, A); })},
        {"SpgemmPlan", values_of([this, product] {
           product->update_values(exec, A.values(), A.values());
           return product->matrix();
         })},
        {"spmv", into_y([this] { spmv(exec, A, b, y); })},
        {"new SpmvPlan", into_y([this] { SpmvPlan(exec, A).apply(exec, b, y); })},
        {"new GaussSeidel", into_y([this] { GaussSeidel(exec, A).apply(exec, b, y); })},
        {"SpmvPlan", applying(SpmvPlan(exec, A))},
        {"GaussSeidel", applying(GaussSeidel(exec, A))},
        {"Jacobi", applying(Jacobi(exec, A))},
        {"Ilu0", applying(Ilu0(exec, A))},
        {"Multigrid", applying(Multigrid(exec, A))},
        {"Cg", solving(Cg(exec, SpmvPlan(exec, A), Multigrid(exec, A)))},
        {"Gmres", solving(Gmres(exec, SpmvPlan(exec, A), Ilu0(exec, A)))},
    };
  }

  static double distance(const Numbers& first, const Numbers& second) {
    double sum = first.size() == second.size() ? 0 : INFINITY;
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) sum += std::abs(first[i] - second[i]);
    return sum;
  }

  void TearDown() override { omp_set_max_active_levels(levels_); }

 private:
  int levels_ = omp_get_max_active_levels();
};

TEST_F(OpenMp, ACallInsideARegionThrowsAndLeavesItsPlanFit) {
  omp_set_max_active_levels(1);
  for (const auto& named : calls()) {
    const Call& call = named.second;
    const Numbers expected = call();
    const auto expect_refusal = [&] { EXPECT_TRUE(throws<Error>(call, {"OpenMP parallel region"})) << named.first; };
#pragma omp parallel num_threads(1)
    expect_refusal();
#pragma omp parallel num_threads(3)
    {
#pragma omp single
      expect_refusal();
#pragma omp master
      expect_refusal();
#pragma omp barrier
#pragma omp critical
      expect_refusal();
    }
    EXPECT_EQ(distance(call(), expected), 0) << named.first;
  }
}

TEST_F(OpenMp, OneRegionAroundACallWorksWhereRegionsNest) {
  omp_set_max_active_levels(3);
  for (const auto& named : calls()) {
    const Call& call = named.second;
    const Numbers expected = call();
#pragma omp parallel num_threads(3)
#pragma omp single
    {
      EXPECT_LT(distance(call(), expected), 1e-6) << named.first;
#pragma omp parallel num_threads(1)
      EXPECT_TRUE(throws<Error>(call, {"OpenMP parallel region"})) << named.first;
    }
  }
}

TEST_F(OpenMp, DynamicTeamsChangeNothing) {
  // With more threads than cores, a dynamic team is sure to be smaller.
  const HostExec wide(omp_get_num_procs() + 2);
  const auto sweep = into_y([&] { GaussSeidel(wide, A).apply(wide, b, y); });
  const auto product = values_of([&] { return spgemm(wide, A, A); });
  for (const Call& call : {sweep, product}) {
    const Numbers expected = call();
    omp_set_dynamic(1);
    EXPECT_EQ(distance(call(), expected), 0);
  }
}

TEST_F(OpenMp, FewerThreadsThanKokkosHasAreNamed) {
  const HostExec pair(2);
  omp_set_max_active_levels(0);
  EXPECT_TRUE(throws<Error>([&] { validate(pair, A); }, {"2 threads", "grants 1", "OMP_MAX_ACTIVE_LEVELS"}));
  omp_set_max_active_levels(1);
#pragma omp teams num_teams(1) thread_limit(1)
  [&] { EXPECT_TRUE(throws<Error>([&] { validate(pair, A); }, {"2 threads", "grants 1", "OMP_THREAD_LIMIT"})); }();
}

}  // namespace
}  // namespace lacuna::test

#endif
