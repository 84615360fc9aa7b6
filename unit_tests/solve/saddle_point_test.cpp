// MINRES and the block preconditioner.
#include "solve/model_problems.hpp"
#include "support/tools.hpp"

#include <lacuna/jacobi.hpp>
#include <lacuna/schur.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using SaddlePoints = ModelTest<Matrix>;
TYPED_TEST_SUITE(SaddlePoints, AllMatrices, MatrixName);

template <class Matrix>
using Blocks = ModelTest<Matrix>;
TYPED_TEST_SUITE(Blocks, DoubleMatrices, MatrixName);

/// Both minimise the residual over one space, so GMRES that does not restart is an oracle for every step.
TYPED_TEST(SaddlePoints, TakeMinresThroughTheResidualsOfGmres) {
  auto random = this->random(1);
  const PlainCsr A =
      rescaled(changed(generated("poisson7:5"), [](int i, int j, Number v) { return i == j ? v - 2.5 : v; }), random);
  const Numbers b = random.wholes(A.rows);
  for (const int steps : {1, 2, 3, 8}) {
    double estimate = 0;
    const SolverOptions options{.max_iterations = steps,
                                .monitor = [&](const SolveProgress& now) { estimate = now.relative_residual; }};
    const Solved oracle = this->solved(this->solver(KrylovMethod::gmres, A, {}, options), b);
    const Solved found = this->solved(this->solver(KrylovMethod::minres, A, {}, options), b);
    EXPECT_LT(error_in(found.x, oracle.x), 1e4 * this->epsilon) << steps;
    EXPECT_NEAR(estimate, relative_residual(A, b, found.x), 1e3 * this->epsilon);
  }
}

TYPED_TEST(SaddlePoints, AreSolvedInIterationsThatHardlyGrow) {
  for (const auto& [viscosity, drag] : {std::pair(1.0, 0.0), {0.0, 1.0}, {1.0, 0.1}, {-1.0, 0.0}}) {
    for (const char* const method : {"automatic", "minres"}) {
      SCOPED_TRACE(testing::Message() << method << ' ' << viscosity << ' ' << drag);
      std::vector<std::int64_t> counts;
      for (const int cells : {20, 50}) {
        const PlainCsr A = staggered_flow(cells, viscosity, drag);
        const auto solver = this->chosen(A, method);
        counts.push_back(this->expect_finds_x(solver, A, 1e4));
        EXPECT_EQ(solver.report().preconditioner, "schur");
      }
      EXPECT_LE(counts[1], method[0] == 'm' ? 80 : 40);
      EXPECT_LE(counts[1], 1.6 * counts[0] + 3);
    }
  }
}

TYPED_TEST(Blocks, LetMinresTakeADefinitePreconditionerOfEitherSignAndNoOther) {
  const PlainCsr definite = generated("poisson7:6");
  const PlainCsr A = changed(definite, [](int i, int j, Number value) { return i == j ? value - 2.5 : value; });
  const auto with = [&](const auto& sign) {
    const PlainCsr M = changed(definite, [&](int i, int, Number value) { return sign(i) * (1.0 + i % 3) * value; });
    return Minres(this->exec, SpmvPlan(this->exec, this->matrix(A)), Jacobi(this->exec, this->matrix(M)));
  };
  EXPECT_EQ(this->expect_finds_x(with([](int) { return 1; }), A),
            this->expect_finds_x(with([](int) { return -1; }), A));
  const Numbers b(A.rows, 1);
  EXPECT_EQ(this->solved(with([](int i) { return i % 2 == 0 ? 1 : -1; }), b).result.status, SolveStatus::breakdown);
  const PlainCsr flow = recirculation(30, 1e-4);
  EXPECT_EQ(this->solved(this->solver(KrylovMethod::minres, flow), Numbers(flow.rows, 1)).result.status,
            SolveStatus::not_symmetric);
}

/// With a diagonal first block the complement is exact. The preconditioned matrix then has a minimal polynomial of
/// degree 2, or 3 if the preconditioner is block diagonal, as Murphy, Golub and Wathen showed.
TYPED_TEST(Blocks, ThatAreExactTakeTwoOrThreeIterations) {
  const PlainCsr A = staggered_flow(12, 0, 3);
  const char* const exact =
      R"({"type": "schur", "first": "jacobi", "second": {"type": "cg", "relative_tolerance": 1e-13}})";
  EXPECT_EQ(this->expect_finds_x(this->chosen(A, Config("gmres").set("preconditioner", exact)), A), 2);
  EXPECT_EQ(this->expect_finds_x(this->chosen(A, Config("minres").set("preconditioner", exact)), A), 3);
}

TYPED_TEST(Blocks, TakeAnyConfiguration) {
  const PlainCsr A = staggered_flow(10, 1, 0);
  for (const char* const block :
       {"automatic", "none", "ilu0", "chebyshev", R"({"type": "gmres", "max_iterations": 3})"}) {
    SCOPED_TRACE(block);
    this->expect_finds_x(this->chosen(A, Config("gmres")
                                             .set("preconditioner", "schur")
                                             .set("preconditioner.first", block)
                                             .set("preconditioner.second", block)),
                         A);
  }
  EXPECT_TRUE(throws<ArgumentError>([&] { Schur(this->exec, this->matrix(A), {.second = "lux"}); }, {"second.type"}));
}

TYPED_TEST(Blocks, ComeFromTheCallersFields) {
  // Three coupled diffusions, whose diagonal tells nothing.
  const PlainCsr grid = bilinear(20, 1);
  Rows rows(3 * static_cast<std::size_t>(grid.rows));
  std::vector<int> fields;
  for (int row = 0; row < 3 * grid.rows; ++row) {
    fields.push_back(row % 3);
    for (const auto& [column, value] : row_of(grid, row / 3)) rows[row][3 * column + row % 3] = value;
    for (int k = 0; k < 3; ++k) rows[row][row / 3 * 3 + k] += k == row % 3 ? 0.02 : -0.01;
  }
  const PlainCsr A = from_rows(rows);
  const auto solver = this->chosen(A, {}, {.fields = this->indices(fields)});
  EXPECT_LE(this->expect_finds_x(solver, A), 20);
  EXPECT_EQ(solver.report().preconditioner, "schur");
  const Config nested = R"({"type": "gmres", "preconditioner": {"type": "schur", "second": "schur"}})";
  EXPECT_LE(this->expect_finds_x(this->chosen(A, nested, {.fields = this->indices(fields)}), A), 20);

  EXPECT_TRUE(throws<PivotError>([&] { return this->chosen(A, nested); }, {"second field is empty"}));
  fields[7] = -1;
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return this->chosen(A, {}, {.fields = this->indices(fields)}); }, {"row 7 is -1"}));
  fields.pop_back();
  EXPECT_TRUE(
      throws<ShapeError>([&] { return this->chosen(A, {}, {.fields = this->indices(fields)}); }, {"fields", "1200"}));
}

TYPED_TEST(Blocks, RefreshToWhatNewOnesAreAndKeepTheContract) {
  const auto next = this->matrix(staggered_flow(24, 4, 0));
  const Numbers b = this->random(1).wholes(next.rows());
  for (const bool triangular : {false, true}) {
    Schur M(this->exec, this->matrix(staggered_flow(24, 1, 0)), {.triangular = triangular});
    EXPECT_TRUE(record([&] { M.update_values(this->exec, next); }).allocations.empty());
    EXPECT_LT(error_in(this->applied(M, b), this->applied(Schur(this->exec, next, {.triangular = triangular}), b)),
              1e-12);
    const auto from = this->vector(b);
    const auto to = this->vector(b);
    EXPECT_EQ(contract_breaches(own_instance<typename TypeParam::execution_space>(),
                                [&](const auto& on) { M.apply(on, from, to); }),
              std::vector<std::string>());
  }
}

TYPED_TEST(Blocks, AreFollowedByOtherChoicesAfterAChangeInPlace) {
  const auto A = this->matrix(staggered_flow(24, 0, 1));
  const Solver solver(this->exec, A);
  this->expect_finds_x(solver, staggered_flow(24, 0, 1));
  const PlainCsr next = staggered_flow(24, 10, 0);
  Kokkos::deep_copy(A.values(), this->vector(next.values));
  EXPECT_LT(this->expect_finds_x(solver, next, 1e5), 1000);
}

}  // namespace
}  // namespace lacuna::test
