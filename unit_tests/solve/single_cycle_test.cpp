// Multigrid's cycle in single precision: against the one in double, and by the errors in x that it leaves.
#include "solve/model_problems.hpp"
#include "support/tools.hpp"

#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct RoughTest : ModelTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Map = Operator<Scalar, typename Matrix::memory_space>;
  static constexpr bool is_double = sizeof(RealOf<Scalar>) == sizeof(double);

  Numbers applied_roughly(const Map& M, const Numbers& b) const {
    const auto x = this->vector(Numbers(b.size(), NAN));
    detail::OperatorAccess::model(M)->apply_roughly(this->exec, this->vector(b), x);
    this->exec.fence();
    return download(x);
  }

  /// The difference from the cycle in double precision.
  template <class Cycle>
  double rounding_of(const Cycle& M, const Numbers& b) const {
    return error_in(applied_roughly(M, b), this->applied(M, b));
  }

  static Config with_precision(bool single, const char* type = "automatic") {
    return Config(type).set("preconditioner", "multigrid").set("preconditioner.single_precision", single);
  }
};

template <class Matrix>
struct SingleCycles : RoughTest<Matrix> {};
TYPED_TEST_SUITE(SingleCycles, AllMatrices, MatrixName);

TYPED_TEST(SingleCycles, AreTheDoubleOnesButForRounding) {
  Random random = this->random(1);
  const PlainCsr grid = generated("poisson7:9");
  const Numbers b = random.wholes(grid.rows);
  const auto check = [&](const PlainCsr& A, MultigridOptions options) {
    options.single_precision = true;
    const Multigrid M(this->exec, this->matrix(A), options);
    ASSERT_EQ(M.report().single_precision, this->is_double);
    const double rounding = this->rounding_of(M, b);
    EXPECT_LT(rounding, 1e-5);
    EXPECT_EQ(rounding > 1e-10, this->is_double);
  };
  const PlainCsr A = rescaled(grid, random);
  for (const Smoother smoother : {Smoother::chebyshev, Smoother::jacobi, Smoother::l1_jacobi}) {
    for (int sweeps = 1; sweeps <= or_briefly(4, 2); ++sweeps) {
      const MultigridCycle cycle = sweeps % 2 == 0 ? MultigridCycle::w : MultigridCycle::v;
      SCOPED_TRACE(std::string(to_string(smoother)) + ' ' + std::to_string(sweeps));
      check(A, {.smoother = smoother, .sweeps = sweeps, .cycle = cycle, .aggressive = false, .coarse_rows = 10});
    }
  }
  check(A, {.max_levels = 1});
  check(A, {.coarse_rows = 0, .max_levels = 2});
  check(recirculation(27, 1e-3), {.coarse_rows = 20});
}

template <class Matrix>
struct SinglePrecision : RoughTest<Matrix> {};
TYPED_TEST_SUITE(SinglePrecision, DoubleMatrices, MatrixName);

TYPED_TEST(SinglePrecision, TakesLargeLevelsAndLongRowsAndGivesTheSameBitsEachTime) {
  for (const char* family : or_briefly<Names>({"poisson7:44", "poisson27:32", "mesh:36", "rmat:12:8"}, {"rmat:10:8"})) {
    SCOPED_TRACE(family);
    const PlainCsr A = generated(family);
    const Numbers b = this->random(2).fractions(A.rows);
    const Multigrid M(this->exec, this->matrix(A), {.fixed_values = true, .single_precision = true});
    ASSERT_TRUE(M.report().single_precision);
    EXPECT_LT(this->rounding_of(M, b), 1e-5);
    const Numbers first = this->applied_roughly(M, b);
    for (int repeat = 0; repeat < or_briefly(10, 1); ++repeat) ASSERT_EQ(this->applied_roughly(M, b), first);

    const typename TestFixture::Map map = M;
    const auto input = this->vector(b);
    const auto output = this->vector(b);
    const auto apply = [&](const auto& exec) {
      detail::OperatorAccess::model(map)->apply_roughly(exec, input, output);
    };
    EXPECT_EQ(contract_breaches(own_instance<typename TypeParam::execution_space>(), apply),
              std::vector<std::string>());
  }
}

TYPED_TEST(SinglePrecision, DoesNotDependOnTheUnitsOfTheMatrixOrTheVector) {
  const PlainCsr grid = generated("poisson7:10");
  const Numbers b = this->random(3).fractions(grid.rows);
  for (const double of_matrix : {1e-120, 1.0, 1e120}) {
    const PlainCsr A = changed(grid, [&](int, int, Number value) { return of_matrix * value; });
    const Multigrid M(this->exec, this->matrix(A), {.single_precision = true});
    ASSERT_TRUE(M.report().single_precision);
    for (const double of_b : {1e-150, 1.0, 1e150})
      EXPECT_LT(this->rounding_of(M, plus(Numbers(b.size()), of_b, b)), 1e-5);
    EXPECT_EQ(this->applied_roughly(M, Numbers(b.size())), Numbers(b.size()));
  }
}

TYPED_TEST(SinglePrecision, LeavesTheErrorsAndTheIterationsOfDouble) {
  const int side = or_briefly(60, 24);
  const PlainCsr islands = transport(side, 0, [](int x, int y, int) { return (x / 6 + y / 6) % 2 == 0 ? 1 : 1e3; });
  const PlainCsr square = bilinear(side, 1);
  const std::vector<double> units = random_scales(square.rows, 2);
  const std::vector<std::pair<PlainCsr, std::vector<double>>> systems = {
      {bilinear(side, 30), {}},        {boundary_layer(side), {}},          {islands, {}},
      {recirculation(side, 1e-4), {}}, {test::truss(2, 5 * side, 4).A, {}}, {penalty_system(side, 1e30).A, {}},
      {rescaled(square, units), units}};
  for (std::size_t k = 0; k < systems.size(); ++k) {
    SCOPED_TRACE(k);
    const auto& [A, of_x] = systems[k];
    const Numbers exact = this->random(4).wholes(A.rows);
    const Numbers b = multiply(A, exact);
    for (const char* method : {k == 3 ? "gmres" : "cg", "gmres"}) {
      std::array<Solved, 2> found;
      for (const bool single : {false, true}) {
        const auto solver = this->chosen(A, this->with_precision(single, method));
        EXPECT_EQ(solver.report().multigrid->single_precision, single);
        const auto x = this->vector(Numbers(A.rows));
        found[single] = {solver.solve(this->exec, this->vector(b), x), download(x)};
      }
      EXPECT_EQ(found[1].result.status, found[0].result.status) << method;
      EXPECT_LE(found[1].result.iterations, found[0].result.iterations * 5 / 4 + 1) << method;
      EXPECT_LE(error_in(found[1].x, exact), 3 * error_in(found[0].x, exact) + 1e-8);
    }
  }
}

TYPED_TEST(SinglePrecision, IsAsAccurateAtAnyContrast) {
  for (const int width : or_briefly<std::vector<int>>({3, 6, 15}, {6})) {
    for (int decades = 2; decades <= 9; decades += or_briefly(1, 4)) {
      const PlainCsr A = transport(60, 0, [&](int x, int y, int) {
        return x / width % 2 == 1 && y / width % 2 == 1 ? std::pow(10, decades) : 1;
      });
      const Numbers exact = this->random(decades).wholes(A.rows);
      const auto error = [&](bool single) {
        const auto x = this->vector(Numbers(A.rows));
        std::ignore =
            this->chosen(A, this->with_precision(single, "cg")).solve(this->exec, this->vector(multiply(A, exact)), x);
        return error_in(download(x), exact);
      };
      EXPECT_LE(error(true), 1.5 * error(false)) << "islands of width " << width << " and 1e" << decades;
    }
  }
}

TYPED_TEST(SinglePrecision, ReachesTheResidualsOfDouble) {
  const PlainCsr A = bilinear(50, 1);
  const auto solver = this->chosen(A, this->with_precision(true).set("relative_tolerance", 1e-14));
  this->expect_finds_x(solver, A, 1e-4);
  EXPECT_TRUE(solver.report().multigrid->single_precision);
}

TYPED_TEST(SinglePrecision, DoesNotHideThatAToleranceIsOutOfReach) {
  const PlainCsr A = bilinear(30, 1);
  const auto b = this->vector(this->random(7).fractions(A.rows));
  for (const char* method : {"cg", "gmres"}) {
    const auto solver = this->chosen(A, this->with_precision(true, method).set("relative_tolerance", 1e-20));
    EXPECT_EQ(solver.solve(this->exec, b, this->vector(Numbers(A.rows))).status, SolveStatus::stagnated) << method;
    EXPECT_FALSE(solver.report().multigrid->single_precision) << method;
  }
}

TYPED_TEST(SinglePrecision, IsLeftWhereItLacksTheRangeOrTheDigits) {
  const PlainCsr safe = transport(40, 0, [](int, int, int) { return 1.0; });
  const auto inside = [](int x, int y) { return std::min(x, y) > 8 && std::max(x, y) < 32; };
  const PlainCsr floating = transport(40, 0, [&](int x, int y, int) { return inside(x, y) ? 1e11 : 1; });
  std::vector<double> halves(safe.rows, 1);
  std::fill_n(halves.begin(), safe.rows / 2, 1e30);
  for (const PlainCsr& A : {floating, rescaled(safe, halves), rescaled(safe, random_scales(safe.rows, 8))}) {
    Multigrid M(this->exec, this->matrix(safe), {.rebuild = false, .single_precision = true});
    M.update_values(this->exec, this->matrix(A));
    EXPECT_FALSE(M.report().single_precision);
    const Numbers b = this->random(5).fractions(A.rows);
    EXPECT_EQ(this->applied_roughly(M, b), this->applied(M, b));
    M.update_values(this->exec, this->matrix(safe));
    EXPECT_TRUE(M.report().single_precision);
    EXPECT_LT(this->rounding_of(M, b), 1e-4);
  }
}

TYPED_TEST(SinglePrecision, FollowsValuesThatChangeInPlaceButNotRefusedOnes) {
  const PlainCsr changed_to = bilinear(40, 1.2, 0.1);
  const auto A = this->matrix(bilinear(40, 1));
  Multigrid M(this->exec, A, {.single_precision = true});
  Kokkos::deep_copy(A.values(), this->matrix(changed_to).values());
  this->expect_finds_x(Cg(this->exec, M.matrix_operator(), M), changed_to);
  EXPECT_TRUE(M.report().single_precision);
  const Numbers b = this->random(6).fractions(A.rows());
  EXPECT_LT(this->rounding_of(M, b), 1e-5);

  const Numbers before = this->applied_roughly(M, b);
  const auto singular =
      this->matrix(changed(changed_to, [](int row, int, Number value) { return row == 7 ? 0 : value; }));
  EXPECT_TRUE(throws<PivotError>([&] { M.update_values(this->exec, singular); }, {"row 7 "}));
  EXPECT_EQ(this->applied_roughly(M, b), before);
}

TYPED_TEST(SinglePrecision, IsNotForMethodsThatNeedOneFixedPreconditioner) {
  const PlainCsr A = bilinear(30, 1);
  for (const Config& config : {this->with_precision(true, "minres"), this->with_precision(true, "bicgstab"),
                               this->with_precision(true, "cg").set("single_reduction", true)}) {
    const auto solver = this->chosen(A, config);
    EXPECT_FALSE(solver.report().multigrid->single_precision);
    this->expect_finds_x(solver, A);
  }
}

/// The identity, whose rough form gives nothing of use.
template <class Scalar, class Space>
struct SpoiltWhenRough final : detail::OperatorModel<Scalar, Space> {
  std::int64_t length;
  Scalar result;
  bool is_rough = true;

  SpoiltWhenRough(std::int64_t size, Scalar given) : length(size), result(given) {}
  std::int64_t rows() const override { return length; }
  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) override {
    Kokkos::deep_copy(exec, x, b);
  }
  void apply_roughly(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
                     const Vector<Scalar, Space>& x) override {
    is_rough ? Kokkos::deep_copy(exec, x, result) : apply(exec, b, x);
  }
  bool raise_precision() override { return std::exchange(is_rough, false); }
};

TYPED_TEST(SinglePrecision, IsLeftByASolveThatItHurts) {
  const PlainCsr A = bilinear(8, 1, 1);
  for (const KrylovMethod method : {KrylovMethod::cg, KrylovMethod::gmres}) {
    for (const double result : {0.0, 1.0, HUGE_VAL}) {
      SCOPED_TRACE(std::string(to_string(method)) + ' ' + std::to_string(result));
      const auto spoilt = std::make_shared<SpoiltWhenRough<double, typename TestFixture::Space>>(A.rows, result);
      const auto M = detail::OperatorAccess::from_model(spoilt, typename TestFixture::Map());
      this->expect_finds_x(KrylovSolver(this->exec, method, SpmvPlan(this->exec, this->matrix(A)), M), A);
      EXPECT_FALSE(spoilt->is_rough);
    }
  }
}

}  // namespace
}  // namespace lacuna::test
