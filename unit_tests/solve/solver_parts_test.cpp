// What other frameworks ask of a Solver: its preconditioner alone, their own operator, and new tolerances.
#include "solve/systems.hpp"

#include <lacuna/preconditioners.hpp>
#include <lacuna/solver.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct SolverParts : SolveTest<Matrix> {
  template <class Inverse>
  Numbers applied(const Inverse& M) const {
    const auto x = this->vector(Numbers(poisson.rows, NAN));
    M.apply(this->exec, this->vector(exact), x);
    return download(x);
  }

  /// The result, and the error in x.
  template <class Whole>
  std::pair<SolveResult, double> solve(const Whole& solver, const PlainCsr& A) const {
    const auto x = this->vector(Numbers(A.rows));
    const SolveResult result = solver.solve(this->exec, this->vector(multiply(A, exact)), x);
    return {result, error_in(download(x), exact)};
  }

  const PlainCsr poisson = generated("poisson7:9");
  const PlainCsr skewed = changed(poisson, [](int row, int column, Number value) {
    return column == row - 1 ? 1.5 * value : column == row + 1 ? 0.5 * value : value;
  });
  const Numbers exact = this->random(3).wholes(poisson.rows);
};
TYPED_TEST_SUITE(SolverParts, DoubleMatrices, MatrixName);

TYPED_TEST(SolverParts, APreconditionerIsTheClassThatItsTreeNames) {
  const auto& exec = this->exec;
  const auto A = this->matrix(this->poisson);
  Preconditioner chosen(exec, A);
  EXPECT_EQ(this->applied(chosen), this->applied(Multigrid(exec, A)));
  EXPECT_EQ(chosen.multigrid()->levels.front().rows, A.rows());
  EXPECT_EQ(this->applied(Preconditioner(exec, A, chosen.config())), this->applied(chosen));
  EXPECT_EQ(this->applied(Preconditioner(exec, A, R"({"preconditioner": "ilu0"})")), this->applied(Ilu0(exec, A)));
  EXPECT_EQ(this->applied(Preconditioner(exec, A, "none")), this->exact);
  EXPECT_EQ(Preconditioner(exec, A, "jacobi").multigrid(), nullptr);
  EXPECT_LT(relative_residual(this->poisson, this->exact, this->applied(Preconditioner(exec, A, "cg"))), 1e-8);
  EXPECT_TRUE(throws<ArgumentError>([&] { return Preconditioner(exec, A, R"({"sweep": 1})"); }, {"sweep"}));

  const Numbers before = this->applied(chosen);
  chosen.update_values(exec, this->matrix(changed(this->poisson, [](int, int, Number value) { return 4.0 * value; })));
  EXPECT_LT(error_in(plus(Numbers(A.rows()), 4, this->applied(chosen)), before), 1e-12);
  EXPECT_LT(this->solve(Cg(exec, SpmvPlan(exec, A), chosen), this->poisson).second, 1e-6);
}

TYPED_TEST(SolverParts, AnOperatorIsSolvedForAndItsMatrixOnlyPreconditions) {
  const SpmvPlan plan(this->exec, this->matrix(this->skewed));
  const Operator<double, typename TypeParam::memory_space> product(
      plan.rows(), plan.cols(), [&](const auto&... arguments) { plan.apply(arguments...); });
  const auto P = this->matrix(this->poisson);
  // The matrix suggests CG, which the operator does not allow.
  const Solver solver(this->exec, P, {}, {.product = product});
  const auto [result, error] = this->solve(solver, this->skewed);
  EXPECT_TRUE(result.converged());
  EXPECT_LT(error, 1e-6);
  EXPECT_TRUE(throws<ShapeError>(
      [&] { return Solver(this->exec, this->matrix(generated("poisson7:2")), {}, {.product = product}); },
      {"the operator is 729 x 729"}));
}

TYPED_TEST(SolverParts, NewTolerancesGiveTheSolveOfATreeThatHasThem) {
  const auto A = this->matrix(this->poisson);
  Solver solver(this->exec, A);
  for (const auto& [relative, absolute, most] :
       {std::tuple(1e-2, 0.0, 99), {1e-13, 0.0, 99}, {0.0, 1e-3, 99}, {1e-9, 0.0, 2}}) {
    solver.set_tolerances(relative, absolute, most);
    const auto tree =
        Config().set("relative_tolerance", relative).set("absolute_tolerance", absolute).set("max_iterations", most);
    const Solver fresh(this->exec, A, tree);
    EXPECT_EQ(this->solve(solver, this->poisson).second, this->solve(fresh, this->poisson).second);
    EXPECT_EQ(solver.config().get("max_iterations"), fresh.config().get("max_iterations"));
    EXPECT_TRUE(throws<ArgumentError>([&] { solver.set_tolerances(-1, 0, 1); }, {"relative_tolerance"}));
  }
}

}  // namespace
}  // namespace lacuna::test
