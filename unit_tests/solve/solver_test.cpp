// Solver: trees, the automatic choice and its replay; and solvers as operators.
#include "solve/systems.hpp"
#include "support/tools.hpp"

#include <lacuna/preconditioners.hpp>
#include <lacuna/solver.hpp>

#include <set>

namespace lacuna::test {
namespace {

template <class Matrix>
struct Trees : SolveTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;

  Solved run(const IterativeSolver<Scalar, Space>& solver, const Numbers& b, const Numbers& guess = {}) const {
    const auto x = this->vector(guess.empty() ? Numbers(b.size()) : guess);
    const SolveResult result = solver.solve(this->exec, this->vector(b), x);
    return {result, download(x)};
  }

  /// Judges x against a solution that b was made from. Returns the iterations.
  std::int64_t expect_finds_x(const IterativeSolver<Scalar, Space>& solver, const PlainCsr& A) const {
    const Numbers x = this->random(3).wholes(A.rows);
    const Solved found = run(solver, multiply(1, A, x, 0, x));
    EXPECT_TRUE(found.result.converged());
    EXPECT_LT(error_in(found.x, x), 300 * this->default_tolerance);
    return found.result.iterations;
  }

  const PlainCsr poisson = generated("poisson7:9");
  const PlainCsr convection = changed(poisson, [](int row, int column, Number value) {
    return column == row - 1 ? 1.5 * value : column == row + 1 ? 0.5 * value : value;
  });
};
TYPED_TEST_SUITE(Trees, AllMatrices, MatrixName);

template <class Matrix>
using Choices = Trees<Matrix>;
TYPED_TEST_SUITE(Choices, DoubleMatrices, MatrixName);

std::int64_t count_of(const Events& events, std::string_view label) {
  return std::ranges::count_if(events.kernels, [&](const std::string& each) { return each.starts_with(label); });
}

TYPED_TEST(Trees, ReachEveryMethodOfTheRegistryInEachOfItsRoles) {
  const auto A = this->matrix(this->poisson);
  const std::int64_t plain =
      this->expect_finds_x(Solver(this->exec, A, R"({"type": "gmres", "preconditioner": "none"})"), this->poisson);
  for (const MethodInfo& method : list_methods()) {
    SCOPED_TRACE(method.name);
#ifndef LACUNA_ENABLE_KOKKOS_KERNELS
    if (method.name == "iluk") continue;
#endif
    // The first needs two fields.
    if (method.name == "schur" || (!has_superlu && std::set<std::string>{"direct", "lu", "ilut"}.contains(method.name)))
      continue;
    Config tree = method.role == MethodRole::solver ? method.name : "gmres";
    if (method.role != MethodRole::smoother) {
      if (method.role == MethodRole::preconditioner) tree.set("preconditioner", method.name);
      EXPECT_LE(this->expect_finds_x(Solver(this->exec, A, tree), this->poisson), plain + 1);
    }
    if (method.role == MethodRole::solver || method.name == "none" || method.name == "automatic") continue;
    tree.set("preconditioner", "multigrid")
        .set("preconditioner.smoother", method.name)
        .set("preconditioner.coarse_rows", 10);
    EXPECT_LT(this->expect_finds_x(Solver(this->exec, A, tree), this->poisson), plain * 2 / 3);
  }
}

TYPED_TEST(Trees, GiveTheBitsOfTheClassesThatTheyName) {
  const auto& exec = this->exec;
  const auto A = this->matrix(this->poisson);
  const Numbers b = this->random(1).wholes(A.rows());
  const std::pair<const char*, typename TestFixture::Map> pairs[] = {
      {R"({"type": "chebyshev", "degree": 4, "eigenvalue_ratio": 9})", Chebyshev(exec, A, {4, 9})},
      {R"({"type": "sgs", "order": "multicolor", "relaxation": 1.25})",
       GaussSeidel(exec, A, {.order = Order::multicolor, .relaxation = 1.25})},
      {R"({"type": "ic0", "relative_shift": 0.5})", Ic0(exec, A, {.relative_shift = 0.5})},
      {R"({"type": "amg", "smoother": "jacobi", "sweeps": 3, "cycle": "w", "aggressive": false, "coarse_rows": 9})",
       Multigrid(exec, A,
                 {.smoother = Smoother::jacobi,
                  .sweeps = 3,
                  .cycle = MultigridCycle::w,
                  .aggressive = false,
                  .coarse_rows = 9})}};
  for (const auto& [child, M] : pairs) {
    const Solver solver(exec, A, Config("cg").set("max_iterations", 3).set("preconditioner", child));
    EXPECT_EQ(this->run(solver, b).x, this->run(Cg(exec, SpmvPlan(exec, A), M, {.max_iterations = 3}), b).x) << child;
  }
}

TYPED_TEST(Trees, ThatASolverGivesBackReplayItsChoice) {
  const std::pair<PlainCsr, const char*> cases[] = {
      {this->poisson, "cg with amg, since the matrix is symmetric"},
      {this->convection, "gmres with amg, since the matrix is not symmetric"},
      {from_table({{2, 1}, {1, 0}}), "gmres with schur"},
      {from_table({{0, 1}, {2, 0}}), "gmres with ilu0"},
      {from_table({{1, 2, 0}, {1, 0, 1}, {0, 1, 0}}), "gmres with ilu0"}};
  for (const auto& [plain, explanation] : cases) {
    SCOPED_TRACE(explanation);
    const auto A = this->matrix(plain);
    const Solver solver(this->exec, A);
    EXPECT_NE(to_string(solver.report()).find(explanation), std::string::npos) << to_string(solver.report());
    this->expect_finds_x(solver, plain);
    const Numbers b = this->random(2).wholes(plain.rows);
    const Solved first = this->run(solver, b);
    const Solver replay(this->exec, A, solver.config().to_json());
    EXPECT_EQ(this->run(replay, b).x, first.x);
    EXPECT_EQ(replay.config(), solver.config());
  }
}

TYPED_TEST(Choices, StartAgainFromTheGuessWhenTheValuesNoLongerSuit) {
  const auto A = this->matrix(this->poisson);
  const Solver solver(this->exec, A);
  const PlainCsr skewed = changed(this->poisson, [](int row, int column, Number value) {
    return column == row + 1 ? -4.0 * value : column == row - 1 ? 4.0 * value : value;
  });
  Kokkos::deep_copy(A.values(), this->vector(skewed.values));
  const Numbers b = this->random(1).wholes(A.rows());
  const Numbers guess = this->random(2).wholes(A.rows());
  const Solved found = this->run(solver, b, guess);
  EXPECT_EQ(solver.config().type(), "gmres");
  ASSERT_EQ(solver.report().tried_first.size(), 1U);
  EXPECT_TRUE(solver.report().tried_first[0].starts_with("cg with amg: "));
  EXPECT_EQ(this->run(Solver(this->exec, A, solver.config()), b, guess).x, found.x);
  this->expect_finds_x(solver, skewed);
  EXPECT_TRUE(solver.report().tried_first.empty());
}

TYPED_TEST(Choices, GoOnAfterNewValuesWithABadPivotUnlessTheyWerePinned) {
  const PlainCsr before = tridiagonal(5, -1, 3, -1);
  const PlainCsr after =
      changed(before, [](int row, int column, Number value) { return row == 2 && column == 2 ? 0 : value; });
  Solver open(this->exec, this->matrix(before));
  open.update_values(this->exec, this->matrix(after));
  this->expect_finds_x(open, after);

  Solver pinned(this->exec, this->matrix(before), R"({"type": "cg", "preconditioner": "amg"})");
  EXPECT_TRUE(throws<PivotError>([&] { pinned.update_values(this->exec, this->matrix(after)); }, {"row 2 "}));
  this->expect_finds_x(pinned, before);
  for (auto* const solver : {&open, &pinned}) {
    EXPECT_TRUE(throws<StructureError>([&] { solver->update_values(this->exec, this->matrix(this->poisson)); },
                                       {"Solver::update_values"}));
  }
  this->expect_finds_x(open, after);
}

TYPED_TEST(Choices, ReturnTheBestOfAllWhenNoneConverges) {
  const PlainCsr A = from_table({{1, 2, 0}, {2, 4, 0}, {0, 0, 1}});
  const Numbers b = {1, 0, 1};
  const Solver solver(this->exec, this->matrix(A));
  const Solved found = this->run(solver, b);
  EXPECT_FALSE(found.result.converged());
  EXPECT_LT(relative_residual(A, b, found.x), 1);
  EXPECT_NEAR(found.result.relative_residual, relative_residual(A, b, found.x), 1e-9);
  EXPECT_EQ(solver.report().tried_first.size() + solver.report().tried_after.size(), has_superlu ? 5U : 4U);
  EXPECT_NE(solver.report().advice.find("singular"), std::string::npos);
}

TYPED_TEST(Choices, AreNotDemotedByOneBadSolveOrByValuesThatWereStillZero) {
  const auto A = this->matrix(this->poisson);
  const Solver solver(this->exec, A);
  const std::int64_t iterations = this->expect_finds_x(solver, this->poisson);
  EXPECT_EQ(this->run(solver, Numbers(A.rows(), NAN)).result.status, SolveStatus::not_finite);
  EXPECT_EQ(this->expect_finds_x(solver, this->poisson), iterations);

  const auto zeros = this->matrix(changed(this->poisson, [](int, int, Number) { return 0; }));
  Solver updated(this->exec, zeros);
  const Solver in_place(this->exec, zeros);
  EXPECT_EQ(updated.report().preconditioner, "none");
  updated.update_values(this->exec, A);
  EXPECT_EQ(updated.config(), solver.config());
  Kokkos::deep_copy(zeros.values(), A.values());
  EXPECT_EQ(this->expect_finds_x(in_place, this->poisson), iterations);
}

TYPED_TEST(Choices, KeepTheOldMatrixIfASmootherRefusesTheNew) {
  const PlainCsr indefinite =
      changed(this->poisson, [](int row, int column, Number value) { return row == column ? 0.2 * value : value; });
  Solver solver(this->exec, this->matrix(this->poisson),
                R"({"type": "cg", "preconditioner": {"type": "amg", "smoother": "ic0"}})");
  const std::int64_t iterations = this->expect_finds_x(solver, this->poisson);
  EXPECT_TRUE(
      throws<PivotError>([&] { solver.update_values(this->exec, this->matrix(indefinite)); }, {"negative pivot"}));
  EXPECT_EQ(this->expect_finds_x(solver, this->poisson), iterations);
}

TYPED_TEST(Choices, WithinAnotherSolverGiveTheirLastIterateShiftAndLookOnce) {
  const auto& exec = this->exec;
  // The first step of CG is x = (b, b) / (b, A b) * b, which here raises the residual.
  const Numbers b = {10, 1};
  const auto x = this->vector(Numbers(2, NAN));
  Solver(exec, this->matrix(from_table({{1, 0}, {0, 100}})),
         R"({"type": "cg", "max_iterations": 1, "preconditioner": "none"})")
      .apply(exec, this->vector(b), x);
  EXPECT_LT(error_in(download(x), {5.05, 0.505}), 1e-14);

  const PlainCsr saddle = from_table({{2, 1, 0}, {1, 0, 1}, {0, 1, 0}});
  const Solver nested(exec, this->matrix(saddle), R"({"preconditioner": {"type": "gmres", "max_iterations": 1}})");
  EXPECT_EQ(this->expect_finds_x(nested, saddle), 1);
  EXPECT_EQ(nested.config().get("preconditioner.preconditioner.type"), "ilu0");

  const auto A = this->matrix(this->poisson);
  const Gmres outer(exec, SpmvPlan(exec, A), Solver(exec, A, R"({"max_iterations": 1})"));
  EXPECT_EQ(count_of(record([&] { EXPECT_GT(this->expect_finds_x(outer, this->poisson), 2); }), "lacuna::watch_values"),
            1);
}

TYPED_TEST(Choices, HandMultigridItsNearNullVectorsAndKeepACopy) {
  // Rows and columns with alternating signs have the same spectrum, but the smooth vector is no longer constant.
  const auto sign = [](int i) { return i % 2 == 0 ? 1.0 : -1.0; };
  const PlainCsr A = changed(generated("poisson7:15"),
                             [&](int row, int column, Number value) { return sign(row) * value * sign(column); });
  Numbers signs(A.rows);
  for (int i = 0; i < A.rows; ++i) signs[i] = sign(i);
  const auto smooth = this->vector(signs);
  const Dense<double, typename TestFixture::Space> modes(smooth.data(), A.rows, 1);
  const Solver informed(this->exec, this->matrix(A), {}, {.near_null_space = modes});
  Kokkos::deep_copy(smooth, NAN);
  EXPECT_LT(3 * this->expect_finds_x(informed, A), 2 * this->expect_finds_x(Solver(this->exec, this->matrix(A)), A));
  EXPECT_TRUE(throws<ArgumentError>([&] { return Solver(this->exec, this->matrix(A), {}, {.near_null_space = modes}); },
                                    {"not finite"}));
}

TYPED_TEST(Choices, NestAsClassesAndAsTrees) {
  const auto& exec = this->exec;
  const auto A = this->matrix(this->poisson);
  const PlainCsr next =
      changed(this->poisson, [](int row, int column, Number value) { return row == column ? 2.0 * value : value; });
  SpmvPlan plan(exec, A, {.format = Format::dia});
  Gmres by_class(exec, plan, Cg(exec, plan, Ic0(exec, A), {.relative_tolerance = 0.01}));
  Solver by_tree(exec, A, R"({"preconditioner": {"type": "cg", "relative_tolerance": 0.01, "preconditioner": "ic0"}})");
  Gmres of_solver(exec, plan, Solver(exec, A, R"({"relative_tolerance": 0.01})"));
  for (auto* const solver :
       std::initializer_list<IterativeSolver<double, typename TestFixture::Space>*>{&by_class, &by_tree, &of_solver}) {
    solver->update_values(exec, A);
    // Each iteration gains at least what the inner solve does.
    EXPECT_LE(this->expect_finds_x(*solver, this->poisson), 4);
    solver->update_values(exec, this->matrix(next));
    EXPECT_LE(this->expect_finds_x(*solver, next), 4);
  }
  const Operator whole = by_tree;
  EXPECT_EQ(whole.row_partition().global_size(), A.rows());
  EXPECT_EQ(whole.column_partition().ranks().size(), 1);
}

TYPED_TEST(Choices, ReadThePatternOnceAndRefreshEachPieceOnce) {
  const auto& exec = this->exec;
  const auto A = generate<double>(exec, parse_generator("poisson7:12"));
  for (const char* const smoother : {"chebyshev", "gauss_seidel", "ilu0"}) {
    SCOPED_TRACE(smoother);
    std::optional<Multigrid<double, typename TestFixture::Space>> multigrid;
    const Events setup =
        record([&] { multigrid.emplace(exec, A, MultigridOptions{.smoother = smoother, .coarse_rows = 5}); });
    EXPECT_EQ(count_of(setup, "lacuna::fingerprint"), 1);
    EXPECT_EQ(count_of(setup, "lacuna::validate::pattern"), 1);
    Cg cg(exec, multigrid->matrix_operator(), *multigrid);
    const Events refresh = record([&] { cg.update_values(exec, A); });
    EXPECT_EQ(count_of(refresh, "lacuna::fingerprint"), 1);
    EXPECT_EQ(refresh.allocations, std::vector<std::string>());
  }
  // A plan that keeps a copy refills it with as many kernels inside two solvers as alone.
  SpmvPlan plan(exec, A, {.format = Format::ell});
  Gmres nested(exec, plan, Cg(exec, plan));
  EXPECT_EQ(record([&] { nested.update_values(exec, A); }).kernels,
            record([&] { plan.update_values(exec, A); }).kernels);
}

TYPED_TEST(Choices, AllocateNothingInASolveOrAnUpdateThatSucceeds) {
  const auto A = this->matrix(this->poisson);
  const auto b = this->vector(Numbers(A.rows(), 1));
  const auto x = this->vector(Numbers(A.rows()));
  Solver solver(this->exec, A);
  const Events events = record([&] {
    solver.update_values(this->exec, A);
    EXPECT_TRUE(solver.solve(this->exec, b, x).converged());
  });
  EXPECT_EQ(events.allocations, std::vector<std::string>());
}

/// It takes any pattern, by building a new plan.
template <class Matrix>
struct Rebuilding {
  std::optional<Jacobi<double, typename Matrix::memory_space, int, typename Matrix::offset_type>> plan;

  int rows() const { return plan->rows(); }
  int cols() const { return rows(); }
  void apply(const auto& exec, const auto& b, const auto& x) const { plan->apply(exec, b, x); }
  void update_values(const typename Matrix::execution_space& exec, const Matrix& A) { plan.emplace(exec, A); }
};

TYPED_TEST(Choices, NeverTellTheCallerThatAPatternIsChecked) {
  const auto& exec = this->exec;
  const auto columns = upload<int, typename TestFixture::Space>(std::vector{0, 1, 0, 1});
  const auto full = this->matrix(from_table({{2, 1}, {1, 2}}));
  const TypeParam A(2, 2, full.offsets(), columns, full.values());
  const std::vector<TypeParam> handed_out = {Multigrid(exec, A).matrix(0), Ilu0(exec, A).factors()};
  Rebuilding<TypeParam> rebuilding{Jacobi(exec, full)};
  typename TestFixture::Map M = rebuilding;
  Kokkos::deep_copy(columns, 7);
  for (const auto& B : handed_out) EXPECT_TRUE(throws<StructureError>([&] { return SpmvPlan(exec, B); }, {"column 7"}));
  EXPECT_TRUE(throws<StructureError>([&] { M.update_values(exec, A); }, {"column 7"}));
}

}  // namespace
}  // namespace lacuna::test
