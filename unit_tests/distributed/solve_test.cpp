#include "distributed/ranks.hpp"
#include "support/tools.hpp"

#include <lacuna/chebyshev.hpp>
#include <lacuna/gauss_seidel.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/multigrid.hpp>
#include <lacuna/solver.hpp>

namespace lacuna::test {
namespace {

using distributed::block_jacobi;

template <class Matrix>
struct SpreadSolves : RanksTest<Matrix> {
  using Map = typename RanksTest<Matrix>::Map;
  using Solver = typename RanksTest<Matrix>::Solver;
  using Spread = typename RanksTest<Matrix>::Spread;

  Solver solver_for(KrylovMethod method, const Spread& A, const Map& M = {}, const SolverOptions& options = {}) const {
    return {this->exec, method, distributed::SpmvPlan(this->exec, A), M, options};
  }

  /// Returns the iterations. Rank 0 computes the residual with plain loops.
  std::int64_t expect_solution(const Solver& with, const PlainCsr& whole, const Partition& rows) const {
    const Numbers b = this->random(5).wholes(whole.rows);
    const auto x = this->vector(Numbers(rows.local_size()));
    const SolveResult result = with.solve(this->exec, this->vector(part_of(b, rows)), x);
    const Numbers solution = download(distributed::gather(this->exec, rows, x));
    EXPECT_EQ(result.status, SolveStatus::converged);
    EXPECT_EQ(this->world.max(result.residual_norm), result.residual_norm);
    if (this->world.rank() == 0) {
      EXPECT_LE(relative_residual(whole, b, solution), 1.1 * this->default_tolerance);
      EXPECT_NEAR(result.relative_residual, relative_residual(whole, b, solution), 0.1 * this->default_tolerance);
    }
    return result.iterations;
  }

  /// Judges this rank's part of x by the largest element of the whole.
  SolveResult expect_near(const Solver& with, const KnownSystem& system, const Partition& rows) const {
    const auto [result, part] = this->solved(with, part_of(system.b, rows));
    Numbers x = system.x;
    std::ranges::copy(part, x.begin() + rows.first());
    EXPECT_LE(error_in(x, system.x), 1e-6);
    return result;
  }
};
TYPED_TEST_SUITE(SpreadSolves, AllMatrices, MatrixName);

template <class Matrix>
using SpreadSolvers = SpreadSolves<Matrix>;
TYPED_TEST_SUITE(SpreadSolvers, DoubleMatrices, MatrixName);

TYPED_TEST(SpreadSolvers, ChooseFromTheWholeMatrixAndReplay) {
  const auto& exec = this->exec;
  const PlainCsr symmetric = generated("poisson7:8");
  // Each rank's own block stays symmetric if the rows are cut here.
  const PlainCsr skewed = changed(
      symmetric, [](int row, int column, Number value) { return row < 256 && column >= 256 ? 0.5 * value : value; });
  const Numbers x = this->random(1).wholes(symmetric.rows);
  for (const Cut how : cuts) {
    for (const auto& [whole, tree, chosen] :
         {std::tuple(symmetric, "", "cg"),
          {skewed, "", "gmres"},
          {symmetric, R"({"preconditioner": {"type": "cg", "max_iterations": 4}})", "gmres"}}) {
      auto A = this->spread(whole, how);
      const auto solved = [&, b = multiply(1, whole, x, 0, x)](const auto& solver) {
        const auto part = this->vector(Numbers(A.local_rows()));
        EXPECT_TRUE(solver.solve(exec, this->vector(part_of(b, A.row_partition())), part).converged());
        Numbers found = x;
        std::ranges::copy(download(part), found.begin() + A.row_partition().first());
        return found;
      };
      Solver solver(exec, A, tree);
      solver.update_values(exec, this->spread(whole, how));
      EXPECT_LT(error_in(solved(solver), x), 1e-6);
      EXPECT_EQ(solver.config().type(), chosen);
      EXPECT_EQ(solved(Solver(exec, A, solver.config())), solved(solver));
      EXPECT_EQ(Operator(solver).row_partition(), A.row_partition());
    }
  }
}

TYPED_TEST(SpreadSolvers, FallBackAndRefuseTreesOnAllRanks) {
  const PlainCsr whole =
      changed(tridiagonal(12, -1, 3, -2), [](int row, int, Number value) { return row == 11 ? 0 : value; });
  const auto A = this->spread(whole, Cut::even);
  EXPECT_TRUE(throws<PivotError>([&] { return Solver(this->exec, A, R"({"preconditioner": "jacobi"})"); },
                                 {this->last_rank()}));
  // Only the last rank meets the zero row, which leaves the Schur complement without a pivot.
  const Solver solver(this->exec, A);
  EXPECT_EQ(solver.report().preconditioner, "ilu0");
  EXPECT_TRUE(solver.report().tried_first.at(0).starts_with("gmres with schur"));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return Solver(this->exec, A, Config().set("restart", this->is_last() ? 0 : 5)); },
                            {"restart is 0", this->last_rank()}));
  if (this->world.size() == 1) return;
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return Solver(this->exec, A, this->is_last() ? "cg" : "gmres"); }, {"must agree"}));
}

TYPED_TEST(SpreadSolves, ByEveryMethodWithEveryPreconditioner) {
  auto random = this->random(1);
  const PlainCsr whole = rescaled(generated("stencil27:9"), random);
  const auto& exec = this->exec;
  for (int turn = 0; const KrylovMethod method : krylov_methods) {
    for (const Cut how : {cuts[turn], cuts[turn + 1]}) {
      const auto A = this->spread(whole, how);
      const auto iterations = [&](const typename TestFixture::Map& M) {
        return this->expect_solution(this->solver_for(method, A, M), whole, A.row_partition());
      };
      const auto plain = iterations({});
      EXPECT_LE(iterations(block_jacobi<Jacobi>(exec, A)), plain);
      EXPECT_LT(iterations(block_jacobi<Chebyshev>(exec, A, ChebyshevOptions{.eigenvalue_ratio = 4})), plain);
      EXPECT_LT(iterations(block_jacobi<GaussSeidel>(exec, A, GaussSeidelOptions{.order = Order::multicolor})), plain);
      EXPECT_LT(iterations(block_jacobi<GaussSeidel>(exec, A)), plain);
      EXPECT_LT(iterations(block_jacobi<Ilu0>(exec, A)), plain);
      EXPECT_LT(iterations(block_jacobi<Ic0>(exec, A)), plain);
      EXPECT_LT(iterations(block_jacobi<Multigrid>(exec, A)), plain);
    }
    ++turn;
  }
}

TYPED_TEST(SpreadSolvers, DoNotDependOnTheUnitsOfTheRows) {
  const KnownSystem system = penalty_system(12, 1e30);
  for (const Cut how : cuts) {
    const auto A = this->spread(system.A, how);
    for (const KrylovMethod method : krylov_methods) {
      const auto solver = this->solver_for(method, A, block_jacobi<Ilu0>(this->exec, A));
      EXPECT_TRUE(this->expect_near(solver, system, A.row_partition()).converged());
    }
  }
  // The largest entry of a row lies in another rank's column.
  const PlainCsr corners = from_table({{1, 0, 0, 8}, {0, 1, 0, 0}, {0, 0, 1, 0}, {4, 0, 0, 1}});
  const auto A = this->spread(corners, Cut::even);
  const auto solver = this->solver_for(KrylovMethod::gmres, A, {}, {.max_iterations = 0});
  const auto found =
      this->solved(solver, part_of({8, 1, 1, 4}, A.row_partition()), part_of({0, 1, 1, 0}, A.row_partition()));
  EXPECT_NEAR(found.result.scaled_residual, std::sqrt(0.5), 1e-14);
}

TYPED_TEST(SpreadSolvers, FindOrTakeANullSpace) {
  const PlainCsr whole = from_rows(neumann_rows(12, 12));
  const Numbers x = without_mean(this->random(1).wholes(whole.rows));
  const KnownSystem system{whole, plus(multiply(whole, x), 1e-4, Numbers(whole.rows, 1)), x};
  for (const Cut how : cuts) {
    const auto A = this->spread(whole, how);
    for (const KrylovMethod method : krylov_methods) {
      auto solver = this->solver_for(method, A, block_jacobi<Jacobi>(this->exec, A));
      EXPECT_EQ(this->expect_near(solver, system, A.row_partition()).status, SolveStatus::inconsistent);
      solver.set_null_space(this->exec, this->vector(Numbers(A.local_rows(), 3)));
      EXPECT_EQ(this->expect_near(solver, system, A.row_partition()).status, SolveStatus::inconsistent);
    }
  }
}

TYPED_TEST(SpreadSolvers, UseTheValuesThatTheMatrixHasNow) {
  const PlainCsr first = generated("poisson7:30");
  const PlainCsr second = changed(first, [](int i, int j, Number value) { return (i == j ? 3.0 : 2.0) * value; });
  const Numbers x = this->random(1).wholes(first.rows);
  const Numbers b = multiply(second, x);
  auto A = this->spread(first, Cut::even);
  const Partition rows = A.row_partition();
  const distributed::SpmvPlan plan(this->exec, A);
  const distributed::SpmvPlan transposed(this->exec, A, {.operation = Operation::transpose});
  const Cg cg(this->exec, plan, block_jacobi<Multigrid>(this->exec, A));
  A.update_values(this->exec, this->vector(rows_of(second, rows).values));
  EXPECT_EQ(this->applied(plan, part_of(x, rows)), part_of(b, rows));
  EXPECT_EQ(this->applied(transposed, part_of(x, rows)), part_of(b, rows));
  EXPECT_TRUE(this->expect_near(cg, {second, b, x}, rows).converged());
}

TYPED_TEST(SpreadSolvers, MakeTwoReductionsAnIterationAndAllocateNothing) {
  const auto A = this->spread(generated("poisson7:12"));
  const auto b = this->vector(Numbers(A.local_rows(), 1));
  for (const KrylovMethod method : krylov_methods) {
    auto solver = this->solver_for(method, A, block_jacobi<Jacobi>(this->exec, A));
    const auto reductions_in = [&](int iterations) {
      solver.set_options({.relative_tolerance = 0, .max_iterations = iterations});
      const auto x = this->vector(Numbers(A.local_rows()));
      const int before = reductions;
      EXPECT_EQ(record([&] { solver.solve(this->exec, b, x); }).allocations, std::vector<std::string>());
      return reductions - before;
    };
    EXPECT_EQ(reductions_in(13) - reductions_in(3), this->world.size() == 1 ? 0 : 20) << to_string(method);
  }
}

TYPED_TEST(SpreadSolvers, TakeNewValuesAndGiveTheSameBits) {
  auto random = this->random(2);
  const PlainCsr first = generated("poisson7:8");
  const PlainCsr second = rescaled(first, random);
  auto A = this->spread(first, Cut::first_empty);
  Cg cg(this->exec, distributed::SpmvPlan(this->exec, A), block_jacobi<Ic0>(this->exec, A));
  A.update_values(this->exec, this->vector(rows_of(second, A.row_partition()).values));
  cg.update_values(this->exec, A);
  this->expect_solution(cg, second, A.row_partition());

  const auto fresh = this->spread(second, Cut::first_empty);
  const Numbers b = random.fractions(A.local_rows());
  EXPECT_TRUE(this->solved(cg, b).x ==
              this->solved(this->solver_for(KrylovMethod::cg, fresh, block_jacobi<Ic0>(this->exec, fresh)), b).x);
  EXPECT_TRUE(throws<ArgumentError>([&] { cg.update_values(this->exec, A.local_block()); }, {"type of matrix"}));
}

TYPED_TEST(SpreadSolvers, TakeAProductOfTheCallersOwn) {
  const PlainCsr whole = generated("poisson7:6");
  const auto A = this->spread(whole);
  const distributed::SpmvPlan plan(this->exec, A);
  const typename TestFixture::Map product(A.local_rows(), A.local_rows(),
                                          [&](auto& exec, auto& x, auto& y) { plan.apply(exec, x, y); });
  this->expect_solution(Cg(this->exec, distributed::make_operator(A.row_partition(), product)), whole,
                        A.row_partition());
}

TYPED_TEST(SpreadSolvers, ABadPivotOfOneRankIsRaisedOnAllWithItsGlobalRow) {
  const PlainCsr good = generated("poisson7:4");
  const auto bad =
      this->spread(changed(good, [](int i, int j, Number value) { return i == 61 && j == i ? 0 : value; }));
  const auto pivot_row = [](const auto& call) -> std::int64_t {
    try {
      call();
    } catch (const PivotError& error) {
      return error.row();
    }
    return -1;
  };
  EXPECT_EQ(pivot_row([&] { return block_jacobi<Jacobi>(this->exec, bad); }), 61);
  EXPECT_EQ(pivot_row([&] { return block_jacobi<Ic0>(this->exec, bad); }), 61);
  EXPECT_EQ(pivot_row([&] { return block_jacobi<Multigrid>(this->exec, bad); }), 61);
  const auto A = this->spread(good);
  auto cg = this->solver_for(KrylovMethod::cg, A, block_jacobi<Jacobi>(this->exec, A));
  EXPECT_EQ(pivot_row([&] { cg.update_values(this->exec, bad); }), 61);
  this->expect_solution(cg, good, A.row_partition());
}

TYPED_TEST(SpreadSolvers, BadArgumentsOfOneRankAreRefusedOnAll) {
  const auto A = this->spread(generated("poisson7:4"));
  const bool last = this->is_last();
  const std::string rank = this->last_rank();
  const auto build = [&](const SolverOptions& options, KrylovMethod method = KrylovMethod::gmres) {
    return [=, this] {
      return this->solver_for(last ? method : KrylovMethod::gmres, A, {}, last ? options : SolverOptions());
    };
  };
  EXPECT_TRUE(throws<ArgumentError>(build({.max_iterations = -1}), {"max_iterations", rank}));
  EXPECT_TRUE(throws<MemoryError>(build({.restart = 1 << 30}), {"workspace", rank}));
  auto solver = build({})();
  const auto x = this->vector(Numbers(A.local_rows()));
  const auto b = this->vector(Numbers(A.local_rows() + (last ? 1 : 0)));
  EXPECT_TRUE(throws<ShapeError>([&] { return solver.solve(this->exec, b, x); }, {"b has", rank}));
  if (this->world.size() == 1) return;
  EXPECT_TRUE(throws<ArgumentError>(build({}, KrylovMethod::cg), {"must agree", "gmres", "cg"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.relative_tolerance = 1e-3}), {"must agree", "0.001"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { solver.set_options({.max_iterations = last ? 5 : 6}); }, {"must agree"}));
}

TYPED_TEST(SpreadSolvers, WhatACallersFunctionThrowsOnOneRankEndsTheSolveOnAll) {
  const PlainCsr whole = generated("poisson7:5");
  const auto A = this->spread(whole);
  const auto b = this->vector(Numbers(A.local_rows(), 1));
  for (const KrylovMethod method : krylov_methods) {
    for (const bool in_monitor : {false, true}) {
      int calls_left = -1;
      const auto count_down = [&](bool counts) {
        if (counts && this->is_last() && calls_left-- == 0) throw ArgumentError("the caller gives up");
      };
      const typename TestFixture::Map M(A.local_rows(), A.local_rows(), [&](auto& exec, auto& r, auto& z) {
        count_down(!in_monitor);
        Kokkos::deep_copy(exec, z, r);
      });
      const auto solver =
          this->solver_for(method, A, M, {.monitor = [&](const SolveProgress&) { count_down(in_monitor); }});
      const auto last_call =
          static_cast<int>(this->solved(solver, download(b)).result.iterations) - (in_monitor ? 0 : 1);
      for (const int call : {0, 1, 2, last_call}) {
        calls_left = call;
        const auto x = this->vector(Numbers(A.local_rows()));
        EXPECT_TRUE(
            throws<ArgumentError>([&] { return solver.solve(this->exec, b, x); }, {"gives up", this->last_rank()}));
        EXPECT_TRUE(std::isfinite(norm_of(download(x)))) << to_string(method) << ' ' << call;
      }
      this->expect_solution(solver, whole, A.row_partition());
    }
  }
}

TYPED_TEST(SpreadSolvers, ANanOnOneRankStopsAll) {
  const auto A = this->spread(generated("poisson7:4"));
  Numbers b(A.local_rows(), 1);
  if (this->is_last()) b.back() = NAN;
  for (const KrylovMethod method : krylov_methods) {
    EXPECT_EQ(this->solved(this->solver_for(method, A), b).result.status, SolveStatus::not_finite);
  }
}

}  // namespace
}  // namespace lacuna::test
