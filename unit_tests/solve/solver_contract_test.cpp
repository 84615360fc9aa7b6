// What solvers promise beyond their result: operators, the dot hook, new values, no allocation, and clear errors.
#include "solve/systems.hpp"
#include "support/tools.hpp"

#include <lacuna/chebyshev.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct Solvers : SolveTest<Matrix> {
  using Map = typename SolveTest<Matrix>::Map;

  /// Every preconditioner.
  std::vector<Map> preconditioners(const PlainCsr& plain, int coarse_rows = 20) const {
    const Matrix A = this->matrix(plain);
    const auto& on = this->exec;
    return {Jacobi(on, A),
            Chebyshev(on, A),
            GaussSeidel(on, A),
            GaussSeidel(on, A, {.order = Order::multicolor}),
            Ilu0(on, A),
            Ic0(on, A),
            Multigrid(on, A, {.coarse_rows = coarse_rows}),
            Multigrid(on, A, {.smoother = Smoother::multicolor_gauss_seidel, .cycle = MultigridCycle::w})};
  }

  const PlainCsr poisson = generated(or_briefly("poisson7:12", "poisson7:9"));
  const Numbers b = this->random(1).wholes(poisson.rows);
};
TYPED_TEST_SUITE(Solvers, DoubleMatrices, MatrixName);

TYPED_TEST(Solvers, GainFromEachPreconditionerAndAllocateNothing) {
  Random random = this->random(2);
  const PlainCsr A = rescaled(this->poisson, random);
  const auto b = this->vector(this->b);
  const auto preconditioners = this->preconditioners(A);
  for (const KrylovMethod method : krylov_methods) {
    const std::int64_t plain = this->expect_solves(this->solver(method, A), A, this->b);
    for (int k = 0; const auto& M : preconditioners) {
      SCOPED_TRACE(std::string(to_string(method)) + " with number " + std::to_string(k++));
      if (runs_briefly() && method != krylov_methods.at(k % krylov_methods.size())) continue;
      const auto solver = this->solver(method, A, M);
      const auto x = this->vector(Numbers(A.rows));
      const Events first = record([&] { solver.solve(this->exec, b, x); });
      EXPECT_EQ(first.allocations, std::vector<std::string>());
      EXPECT_LT(this->expect_solves(solver, A, this->b), plain);
    }
  }
}

TYPED_TEST(Solvers, PreconditionersOnlyEnqueueOnTheInstanceGiven) {
  const auto own = own_instance<typename TypeParam::execution_space>();
  const auto b = this->vector(this->b);
  const auto x = this->vector(this->b);
  for (const auto& M : this->preconditioners(this->poisson)) {
    EXPECT_EQ(contract_breaches(own, [&](const auto& exec) { M.apply(exec, b, x); }), std::vector<std::string>());
  }
}

TYPED_TEST(Solvers, SolveAndUpdateOnTheInstanceGiven) {
  const auto own = own_instance<typename TypeParam::execution_space>();
  const auto A = this->matrix(this->poisson);
  const auto b = this->vector(this->b);
  for (int k = 0; const auto& M : this->preconditioners(this->poisson)) {
    auto solver = this->solver(krylov_methods.at(k % 3), this->poisson, M);
    const auto x = this->vector(this->b);
    const Events events = record([&] {
      solver.update_values(own, A);
      EXPECT_TRUE(solver.solve(own, b, x).converged());
    });
    const std::vector on_own(events.kernels.size(), Kokkos::Tools::Experimental::device_id(own));
    EXPECT_EQ(events.kernel_instances, on_own) << k;
    ++k;
  }
}

TYPED_TEST(Solvers, TakeValuesThatChangedInPlace) {
  const PlainCsr next = changed(this->poisson, [](int, int, Number value) { return 3.0 * value; });
  const auto A = this->matrix(this->poisson);
  SpmvPlan plan(this->exec, A);
  Cg refreshed(this->exec, plan, Multigrid(this->exec, A));
  const Cg lagging(this->exec, plan, Multigrid(this->exec, this->matrix(this->poisson)));
  const std::int64_t before = this->expect_solves(refreshed, this->poisson, this->b);
  Kokkos::deep_copy(A.values(), this->vector(next.values));
  refreshed.update_values(this->exec, A);
  EXPECT_EQ(this->expect_solves(refreshed, next, this->b), before);
  EXPECT_EQ(this->expect_solves(lagging, next, this->b), before);
}

TYPED_TEST(Solvers, TakeNewValuesAsIfBuiltWithThem) {
  // The same connections stay strong, so multigrid's first aggregates, here its only ones, are those of a new plan.
  const PlainCsr next =
      changed(this->poisson, [](int row, int column, Number value) { return 3.0 * value + (row == column ? 0.5 : 0); });
  const auto fresh = this->preconditioners(next, 300);
  const auto matrix = this->matrix(next);
  for (int k = 0; const auto& M : this->preconditioners(this->poisson, 300)) {
    SCOPED_TRACE(k);
    auto solver = this->solver(KrylovMethod::cg, this->poisson, M);
    EXPECT_EQ(record([&] { solver.update_values(this->exec, matrix); }).allocations, std::vector<std::string>());
    const Numbers expected = this->solved(this->solver(KrylovMethod::cg, next, fresh[k++]), this->b).x;
    EXPECT_EQ(this->solved(solver, this->b).x, expected);

    const auto other_pattern = this->matrix(tridiagonal(next.rows, -1, 2, -1));
    EXPECT_TRUE(throws<StructureError>([&] { solver.update_values(this->exec, other_pattern); }, {"update_values"}));
    const auto singular = this->matrix(changed(next, [](int row, int, Number value) { return row == 7 ? 0 : value; }));
    EXPECT_TRUE(throws<PivotError>([&] { solver.update_values(this->exec, singular); }, {"row 7 "}));
    EXPECT_EQ(this->solved(solver, this->b).x, expected);
  }
}

// A hook that multiplies by 4 stands for four processes that hold the same block. A sum that missed it would upset x.
TYPED_TEST(Solvers, PassEverySumThroughTheHook) {
  for (const KrylovMethod method : krylov_methods) {
    SCOPED_TRACE(to_string(method));
    typename TestFixture::Map A = SpmvPlan(this->exec, this->matrix(this->poisson));
    const Solved alone = this->solved({this->exec, method, A, {}, {.restart = 100}}, this->b);
    std::int64_t calls = 0;
    A.set_dot_hook([&](const auto& exec, const auto& sums) {
      ++calls;
      exec.fence();
      const Numbers shares = download(sums);
      Kokkos::deep_copy(sums, this->vector(plus(shares, 3, shares)));
    });
    const Solved spread = this->solved({this->exec, method, A, {}, {.restart = 100}}, this->b);
    EXPECT_EQ(spread.x, alone.x);
    EXPECT_EQ(spread.result.residual_norm, 2 * alone.result.residual_norm);
    EXPECT_LE(calls, 2 * spread.result.iterations + 4);
  }
}

TYPED_TEST(Solvers, ShareTheirErrorsThroughTheAgreementHook) {
  typename TestFixture::Map A = SpmvPlan(this->exec, this->matrix(this->poisson));
  const Numbers expected = this->solved(Cg(this->exec, A), this->b).x;
  bool other_has_failed = false;
  int own_failures = 0;
  A.set_agreement_hook([&](const std::exception_ptr& failure, const std::string&) {
    own_failures += failure ? 1 : 0;
    if (failure) std::rethrow_exception(failure);
    if (other_has_failed) throw std::range_error("elsewhere");
  });
  const Cg solver(this->exec, A);
  other_has_failed = true;
  EXPECT_TRUE(throws<std::range_error>([&] { return this->solved(solver, this->b); }, {"elsewhere"}));
  other_has_failed = false;
  EXPECT_EQ(this->solved(solver, this->b).x, expected);
  EXPECT_EQ(own_failures, 0);
  EXPECT_THROW(solver.solve(this->exec, this->vector({1, 2}), this->vector({0, 0})), ShapeError);
  EXPECT_GT(own_failures, 0);
}

TYPED_TEST(Solvers, GmresTakesAnInnerSolveThatDiffersEachTime) {
  const SpmvPlan plan(this->exec, this->matrix(this->poisson));
  const Cg inner(this->exec, plan, {.relative_tolerance = 0.2});
  const typename TestFixture::Map M(plan.rows(), plan.cols(), [&](auto& exec, auto& x, auto& y) {
    Kokkos::deep_copy(exec, y, 0);
    inner.solve(exec, x, y);
  });
  const typename TestFixture::Map free(plan.rows(), plan.cols(),
                                       [&](auto& exec, auto& x, auto& y) { plan.apply(exec, x, y); });
  // Each iteration gains at least what the inner solve does, and 0.2^12 is below the tolerance.
  EXPECT_LE(this->expect_solves(Gmres(this->exec, free, M), this->poisson, this->b), 12);
}

TYPED_TEST(Solvers, GoOnAfterAMonitorHasThrown) {
  auto solver = Bicgstab(this->exec, SpmvPlan(this->exec, this->matrix(this->poisson)));
  const Numbers expected = this->solved(solver, this->b).x;
  solver.set_options({.monitor = [](const SolveProgress& now) {
    if (now.iteration == 3) throw std::range_error("enough");
  }});
  EXPECT_TRUE(throws<std::range_error>([&] { return this->solved(solver, this->b); }, {"enough"}));
  solver.set_options({});
  EXPECT_EQ(this->solved(solver, this->b).x, expected);
}

TYPED_TEST(Solvers, NameWhatIsWrongWithTheirArguments) {
  using Map = typename TestFixture::Map;
  const auto& exec = this->exec;
  const auto matrix = this->matrix(tridiagonal(3, -1, 2, -1));
  const SpmvPlan plan(exec, matrix);
  const auto with = [&](const SolverOptions& options) { return [&, options] { return Cg(exec, plan, options); }; };
  EXPECT_TRUE(throws<ArgumentError>(with({.relative_tolerance = NAN}), {"Cg: relative_tolerance is nan"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.absolute_tolerance = -1}), {"absolute_tolerance is -1"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.max_iterations = -1}), {"max_iterations is -1"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.restart = 0}), {"restart is 0"}));
  EXPECT_TRUE(throws<MemoryError>([&] { return Gmres(exec, plan, {.restart = INT32_MAX}); }, {"Gmres", "workspace"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return Cg(exec, Map()); }, {"A is empty"}));
  EXPECT_TRUE(throws<ArgumentError>([] { return Map(2, 2, nullptr); }, {"function is empty"}));
  EXPECT_TRUE(
      throws<ShapeError>([&] { return this->solver(KrylovMethod::gmres, no_entries(2, 3)); }, {"2 x 3", "square"}));
  EXPECT_TRUE(
      throws<ShapeError>([&] { return this->solver(KrylovMethod::cg, this->poisson, plan); }, {"preconditioner"}));

  Gmres gmres(exec, plan);
  const auto three = this->vector({1, 2, 3});
  EXPECT_TRUE(throws<ShapeError>([&] { return gmres.solve(exec, this->vector({1, 2}), three); }, {"Gmres: b has 2"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return gmres.solve(exec, three, this->vector({1})); }, {"x has 1"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return gmres.solve(exec, three, three); }, {"x overlaps b"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { gmres.set_options({.restart = 31}); }, {"built with 30"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { gmres.update_values(exec, matrix); }, {"given as const"}));
  EXPECT_EQ(download(three), (Numbers{1, 2, 3}));
}

}  // namespace
}  // namespace lacuna::test
