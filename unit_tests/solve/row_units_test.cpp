// A solve that says converged is accurate, whatever the units of the rows. Each is judged by its error in x.
#include "solve/systems.hpp"

#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

/// Multiplies some of the rows, or all of them, by powers of ten up to `decades` in either direction.
KnownSystem in_other_units(KnownSystem system, Random& random, int decades) {
  const int one_in = 1 << random.below(7);
  std::vector<double> factors(system.A.rows, 1);
  for (double& factor : factors) {
    if (random.below(one_in) == 0) factor = std::pow(10.0, random.below(2 * decades + 1) - decades);
  }
  system.A = changed(system.A, [&](int row, int, Number value) { return factors[row] * value; });
  for (int row = 0; row < system.A.rows; ++row) system.b[row] *= factors[row];
  return system;
}

/// Cells of `coefficient`, beside a first line of unit rows that hold x at 1.
KnownSystem beside_unit_rows(int side, double coefficient) {
  Rows rows = neumann_rows(side, side, [&](int cell) { return coefficient * (1 + cell * 7 % 10 / 10.0); });
  Numbers b(rows.size());
  for (int cell = 0; cell < side; ++cell) {
    rows[cell] = {{cell, 1}};
    b[cell] = 1;
  }
  return {from_rows(rows), b, Numbers(rows.size(), 1)};
}

template <class Matrix>
struct RowUnits : SolveTest<Matrix> {
  using Map = typename SolveTest<Matrix>::Map;

  std::vector<Map> preconditioners(const PlainCsr& A) const {
    const Matrix stored = this->matrix(A);
    return {Map(), Jacobi(this->exec, stored), GaussSeidel(this->exec, stored), Ilu0(this->exec, stored)};
  }

  /// Returns the iterations.
  std::int64_t expect_accurate(const typename SolveTest<Matrix>::Solver& with, const KnownSystem& system,
                               double error = 1e-6) const {
    const auto [result, x] = this->solved(with, system.b);
    EXPECT_EQ(result.status, SolveStatus::converged) << to_string(result.status);
    EXPECT_LE(result.scaled_residual, this->default_tolerance);
    EXPECT_LE(error_in(x, system.x), error);
    return result.iterations;
  }

  Map matrix_free(const PlainCsr& A) const {
    return {A.rows, A.rows, [plan = Map(SpmvPlan(this->exec, this->matrix(A)))](auto& exec, auto& x, auto& y) {
              plan.apply(exec, x, y);
            }};
  }
};
TYPED_TEST_SUITE(RowUnits, AllMatrices, MatrixName);

template <class Matrix>
using RowUnitsInDouble = RowUnits<Matrix>;
TYPED_TEST_SUITE(RowUnitsInDouble, DoubleMatrices, MatrixName);

TYPED_TEST(RowUnits, ChangeNoSolution) {
  for (unsigned seed = 0; seed < or_briefly(10U, 2U); ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->random(seed);
    const PlainCsr A = generated(seed % 2 == 0 ? "poisson7:6" : "stencil27:5:unsymmetric");
    const Numbers x = random.wholes(A.rows);
    const KnownSystem system = in_other_units({A, multiply(A, x), x}, random, this->epsilon > 1e-10 ? 6 : 20);
    for (const KrylovMethod method : {KrylovMethod::bicgstab, KrylovMethod::gmres}) {
      SCOPED_TRACE(to_string(method));
      const double error = 100 * this->default_tolerance;
      for (const auto& M : this->preconditioners(system.A)) {
        this->expect_accurate(this->solver(method, system.A, M), system, error);
      }
      this->expect_accurate({this->exec, method, this->matrix_free(system.A), {}}, system, error);
    }
    // The scaled matrix is not symmetric, so CG need not converge, but it must not say so wrongly.
    for (const auto& M : this->preconditioners(system.A)) {
      const auto found = this->solved(this->solver(KrylovMethod::cg, system.A, M, {.max_iterations = 200}), system.b);
      EXPECT_TRUE(!found.result.converged() || error_in(found.x, x) <= 100 * this->default_tolerance);
    }
  }
}

TYPED_TEST(RowUnits, AreDividedOutOfTheScaledResidual) {
  Random random = this->random(1);
  const PlainCsr A = any_square(random);
  const KnownSystem system = in_other_units({A, random.wholes(A.rows), {}}, random, 4);
  const Numbers guess = random.wholes(A.rows);
  Numbers residual = multiply(-1, system.A, guess, 1, system.b);
  Numbers b = system.b;
  for (int row = 0; row < A.rows; ++row) {
    double largest = 0;
    visit_row(system.A, row, [&](int, Number value) { largest = std::max(largest, std::abs(value)); });
    residual[row] /= largest;
    b[row] /= largest;
  }
  const auto solver = this->solver(KrylovMethod::gmres, system.A, {}, {.max_iterations = 0});
  EXPECT_NEAR(this->solved(solver, system.b, guess).result.scaled_residual * norm_of(b) / norm_of(residual), 1, 1e-4);
}

TYPED_TEST(RowUnitsInDouble, OfAPenaltyHideNoError) {
  for (const double penalty : {1e9, 1e30}) {
    const KnownSystem system = penalty_system(or_briefly(24, 10), penalty);
    auto preconditioners = this->preconditioners(system.A);
    preconditioners.push_back(Multigrid(this->exec, this->matrix(system.A), {.coarse_rows = 20}));
    for (const KrylovMethod method : krylov_methods) {
      SCOPED_TRACE(to_string(method));
      // Restarts leave the smoothest error, on which the condition of the grid has its full effect.
      const double error = method == KrylovMethod::gmres ? 3e-6 : 1e-6;
      for (const auto& M : preconditioners) this->expect_accurate(this->solver(method, system.A, M), system, error);
      this->expect_accurate({this->exec, method, this->matrix_free(system.A), {}}, system, error);
    }
  }
}

TYPED_TEST(RowUnitsInDouble, OfCoefficientsBesideUnitRowsNeitherHideAnErrorNorASolution) {
  for (const double coefficient : {1e-9, 2e11}) {
    const KnownSystem system = beside_unit_rows(10, coefficient);
    for (const KrylovMethod method : {KrylovMethod::bicgstab, KrylovMethod::gmres}) {
      SCOPED_TRACE(to_string(method));
      for (const auto& M : this->preconditioners(system.A)) {
        this->expect_accurate(this->solver(method, system.A, M), system);
      }
    }
  }
}

// An error that is constant in the stiff part hardly shows in the scaled residual.
TYPED_TEST(RowUnitsInDouble, OfOneRowHideNoErrorInAStiffInclusion) {
  constexpr int side = 30;
  const auto inside = [](int i) { return i >= 10 && i < 19; };
  Rows rows =
      neumann_rows(side, side, [&](int cell) { return inside(cell / side) && inside(cell % side) ? 1e7 : 1.0; });
  Numbers b(rows.size());
  for (int cell = 0; cell < side; ++cell) rows[cell][cell] += b[cell] = 1;
  for (auto& [column, value] : rows[3]) value *= 1e10;
  b[3] *= 1e10;
  const KnownSystem system{from_rows(rows), b, Numbers(b.size(), 1)};
  const Ilu0 M(this->exec, this->matrix(system.A));
  this->expect_accurate(this->solver(KrylovMethod::gmres, system.A, M, {.restart = 200}), system, 1e-4);
}

TYPED_TEST(RowUnitsInDouble, AreProbedWhereTheGivenOnesAreZero) {
  const PlainCsr A = from_table({{4, -1, 1}, {-1, 4, 0}, {1e-12, 0, 0}});
  typename TestFixture::Solver solver(this->exec, KrylovMethod::gmres, this->matrix_free(A), {});
  solver.set_row_sizes(this->vector({4, 4, 0}));
  this->expect_accurate(solver, {A, multiply(A, {1, 1, 1}), {1, 1, 1}});
}

TYPED_TEST(RowUnitsInDouble, CanBeGivenForAFunction) {
  const KnownSystem system = penalty_system(10, 1e20);
  const auto product = this->matrix_free(system.A);
  int products = 0;
  const typename TestFixture::Map counted(100, 100, [&](auto& exec, auto& x, auto& y) {
    ++products;
    product.apply(exec, x, y);
  });
  typename TestFixture::Solver solver(this->exec, KrylovMethod::cg, counted, {}, {.max_iterations = 0});
  const auto products_of_a_solve = [&] {
    products = 0;
    this->solved(solver, system.b);
    return products;
  };
  const int with_probes = products_of_a_solve();
  Numbers diagonal(100);
  for (int row = 0; row < 100; ++row) diagonal[row] = -row_of(system.A, row).at(row);
  solver.set_row_sizes(this->vector(diagonal));
  EXPECT_EQ(products_of_a_solve(), with_probes - 3);
  solver.set_options({});
  this->expect_accurate(solver, system);
  EXPECT_TRUE(throws<ShapeError>([&] { solver.set_row_sizes(this->vector({1})); }, {"set_row_sizes", "100"}));
}

TYPED_TEST(RowUnitsInDouble, CostMultigridNoIterations) {
  const auto iterations = [&](double factor) {
    constexpr int side = 40;
    Rows rows = neumann_rows(side, side, [&](int) { return factor; });
    for (int cell = 0; cell < side * side; ++cell) {
      if (cell / side % (side - 1) == 0 || cell % side % (side - 1) == 0) rows[cell] = {{cell, 1}};
    }
    const PlainCsr A = from_rows(rows);
    const Numbers x = this->random(2).wholes(A.rows);
    Multigrid M(this->exec, this->matrix(A));
    EXPECT_LE(M.report().levels.front().largest_eigenvalue, 2.01);
    return this->expect_accurate(this->solver(KrylovMethod::gmres, A, M), {A, multiply(A, x), x});
  };
  EXPECT_LE(iterations(1e9), iterations(1) + 2);
}

TYPED_TEST(RowUnitsInDouble, CostAWellScaledSystemAtMostTwoIterations) {
  for (const char* name : {"poisson7:12", "mesh:10", "fem3:6"}) {
    const PlainCsr A = generated(name);
    for (const KrylovMethod method : krylov_methods) {
      std::int64_t by_plain_residual = INT64_MAX;
      const auto monitor = [&](const SolveProgress& now) {
        if (now.relative_residual <= 1e-8) by_plain_residual = std::min(by_plain_residual, now.iteration);
      };
      const auto solver = this->solver(method, A, Jacobi(this->exec, this->matrix(A)), {.monitor = monitor});
      EXPECT_LE(this->expect_solves(solver, A, this->random(3).wholes(A.rows)) - 2, by_plain_residual) << name;
    }
  }
}

TYPED_TEST(RowUnitsInDouble, AnAbsoluteToleranceAloneIsMet) {
  const PlainCsr A = generated("poisson7:8");
  const Numbers b(A.rows, 1);
  for (const KrylovMethod method : krylov_methods) {
    const auto [result, x] = this->solved(this->solver(method, A, {}, {.absolute_tolerance = 1e-12}), b);
    EXPECT_TRUE(result.converged());
    EXPECT_LE(norm_of(multiply(-1, A, x, 1, b)), 1.1e-12);
  }
}

}  // namespace
}  // namespace lacuna::test
