// Singular systems, and solves that cannot succeed: they stop soon, say why, and return no worse an x than the guess.
#include "solve/systems.hpp"

#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

/// First-order upwind differences for a flow that circles in a square.
PlainCsr recirculation(int side, double diffusivity) {
  Rows rows(static_cast<std::size_t>(side) * side);
  const double h = 2.0 / (side + 1);
  for (int cell = 0; cell < side * side; ++cell) {
    const int place[] = {cell % side, cell / side};
    const double u = -1 + h * (place[0] + 1);
    const double v = -1 + h * (place[1] + 1);
    const double wind[] = {2 * v * (1 - u * u), -2 * u * (1 - v * v)};
    for (const int axis : {0, 1}) {
      for (const int step : {-1, 1}) {
        const double weight = diffusivity / h + std::max(0.0, -step * wind[axis]);
        rows[cell][cell] += weight;
        if (place[axis] + step >= 0 && place[axis] + step < side) {
          rows[cell][cell + step * (axis == 0 ? 1 : side)] = -weight;
        }
      }
    }
  }
  return from_rows(rows);
}

template <class Matrix>
struct Singular : SolveTest<Matrix> {
  using Map = typename SolveTest<Matrix>::Map;

  Map multigrid(const PlainCsr& A) const { return Multigrid(this->exec, this->matrix(A), {.coarse_rows = 30}); }

  auto columns(const Numbers& elements, int count) const {
    Dense<typename Matrix::scalar_type, typename Matrix::memory_space> all("columns", elements.size() / count, count);
    Kokkos::deep_copy(decltype(this->vector({}))(all.data(), all.size()), this->vector(elements));
    return all;
  }
};
TYPED_TEST_SUITE(Singular, DoubleMatrices, MatrixName);

template <class Matrix>
using FailedSolves = Singular<Matrix>;
TYPED_TEST_SUITE(FailedSolves, DoubleMatrices, MatrixName);

TYPED_TEST(Singular, ConvergesOnHighContrastWithoutBeingTold) {
  constexpr int side = 60;
  const PlainCsr A = from_rows(neumann_rows(side, side, [](int cell) {
    const int line = cell / side;
    return std::sin(9.0 * line / side) * std::sin(11.0 * (cell % side) / side) > 0.4 ? 1e5 : 1.0;
  }));
  Numbers b(A.rows);
  b.front() = 1;
  b.back() = -1;
  for (const KrylovMethod method : krylov_methods) {
    EXPECT_LE(this->expect_solves(this->solver(method, A, this->multigrid(A)), A, b), 60) << to_string(method);
  }
}

TYPED_TEST(Singular, LeavesOnlyThePartOfBOutsideTheRange) {
  const PlainCsr A = from_rows(neumann_rows(or_briefly(100, 30), 20));
  const Numbers x = without_mean(this->random(1).wholes(A.rows));
  const Numbers in_range = multiply(A, x);
  for (const double offset : {0.0, 1e-9, 1e-6, 1e-2}) {
    const Numbers b = plus(in_range, offset * norm_of(in_range) / std::sqrt(A.rows), Numbers(A.rows, 1));
    for (const KrylovMethod method : krylov_methods) {
      SCOPED_TRACE(testing::Message() << to_string(method) << ", off by " << offset);
      const auto found = this->solved(this->solver(method, A, this->multigrid(A)), b);
      EXPECT_EQ(found.result.status, offset < 1e-8 ? SolveStatus::converged : SolveStatus::inconsistent);
      EXPECT_LE(found.result.iterations, 40);
      EXPECT_LE(relative_residual(A, b, found.x), 1.01 * offset + 1e-8);
      EXPECT_LE(error_in(found.x, x), 1e-5);
    }
  }
}

TYPED_TEST(Singular, TakesANullSpaceOfSeveralVectors) {
  // Two bodies that do not touch, in other units than those in which the null vectors are constant.
  Rows rows = neumann_rows(12, 12);
  for (const auto& row : neumann_rows(9, 9)) {
    auto& added = rows.emplace_back();
    for (const auto& [column, value] : row) added[column + 144] = value;
  }
  const auto unit = [](int row) { return 1.0 + row % 3; };
  const PlainCsr A = changed(from_rows(rows), [&](int i, int j, Number value) { return unit(i) * value * unit(j); });
  Numbers first(A.rows);
  Numbers both(A.rows);
  for (int row = 0; row < A.rows; ++row) {
    both[row] = 1 / unit(row);
    first[row] = row < 144 ? both[row] : 0;
  }
  Numbers elements = first;
  elements.insert(elements.end(), both.begin(), both.end());
  const Numbers second = plus(both, -1, first);
  Numbers x = this->random(2).wholes(A.rows);
  for (const Numbers& vector : {first, second}) x = plus(x, -dot(vector, x) / dot(vector, vector), vector);

  for (const KrylovMethod method : krylov_methods) {
    auto solver = this->solver(method, A, Jacobi(this->exec, this->matrix(A)), {.relative_tolerance = 1e-10});
    solver.set_null_space(this->exec, this->columns(elements, 2));
    for (const double offset : {0.0, 1e-3}) {
      const auto found = this->solved(solver, plus(multiply(A, x), offset, second));
      EXPECT_EQ(found.result.status, offset == 0 ? SolveStatus::converged : SolveStatus::inconsistent);
      EXPECT_NEAR(found.result.residual_norm, offset * norm_of(second), 1e-7) << to_string(method);
      EXPECT_LE(error_in(found.x, x), 1e-6);
    }
  }
}

TYPED_TEST(Singular, DropsANullSpaceThatNewValuesHaveEnded) {
  const PlainCsr first = from_rows(neumann_rows(50, 1));
  const PlainCsr shifted = changed(first, [](int i, int j, Number value) { return i == j ? value + 1e-6 : value; });
  const auto A = this->matrix(first);
  Cg cg(this->exec, SpmvPlan(this->exec, A));
  cg.set_null_space(this->exec, this->vector(Numbers(50, 1)));
  Kokkos::deep_copy(A.values(), this->vector(shifted.values));
  const auto [result, x] = this->solved(cg, Numbers(50, 1e-6));
  EXPECT_TRUE(result.converged());
  EXPECT_LE(error_in(x, Numbers(50, 1)), 1e-6);
}

TYPED_TEST(Singular, RefusesWhatIsNoNullSpace) {
  auto solver = this->solver(KrylovMethod::cg, from_rows(neumann_rows(3, 1)));
  const auto refuses = [&](const auto& vectors, const char* cause) {
    return throws<Error>([&] { solver.set_null_space(this->exec, vectors); }, {"Cg::set_null_space", cause});
  };
  EXPECT_TRUE(refuses(this->vector({1, 1}), "3"));
  EXPECT_TRUE(refuses(this->vector({1, 2, 3}), "no null vector"));
  EXPECT_TRUE(refuses(this->vector({1, NAN, 1}), "not finite"));
  EXPECT_TRUE(refuses(this->vector({0, 0, 0}), "zero"));
  EXPECT_TRUE(refuses(this->columns({1, 1, 1, 2, 2, 2}, 2), "vector 1"));
  EXPECT_TRUE(refuses(this->columns(Numbers(195, 1), 65), "64"));
  solver.set_null_space(this->exec, this->vector({5, 5, 5}));
  EXPECT_TRUE(this->matches(this->solved(solver, {1, 0, -1}).x, {1, 0, -1}));
}

TYPED_TEST(FailedSolves, ReturnNoWorseAnXThanTheGuess) {
  for (unsigned seed = 0; seed < or_briefly(45U, 9U); ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->random(seed);
    // The columns of a Markov generator add up to zero, and those of b do not.
    const int size = 3 + random.below(10);
    Rows rows(size);
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        const double rate = i == j ? 0 : (1 + random.below(97)) / 97.0;
        rows[i][j] += rate;
        rows[j][j] -= rate;
      }
    }
    const PlainCsr A = from_rows(rows);
    const Numbers b = plus(Numbers(size, 3), 1, random.wholes(size));
    const Numbers guess = seed % 2 == 0 ? Numbers(size) : random.wholes(size);
    typename TestFixture::Map M;
    if (seed % 5 < 2) M = Jacobi(this->exec, this->matrix(A));
    const auto [result, x] = this->solved(this->solver(krylov_methods.at(seed % 3), A, M), b, guess);
    EXPECT_FALSE(result.converged());
    EXPECT_LE(result.iterations, 2500);
    EXPECT_LE(relative_residual(A, b, x), relative_residual(A, b, guess));
    EXPECT_NEAR(result.relative_residual, relative_residual(A, b, x), 1e-2);
  }
}

TYPED_TEST(FailedSolves, OutliveAPreconditionerThatBlowsUp) {
  const PlainCsr A = recirculation(or_briefly(100, 40), 1e-6);
  const Numbers b(A.rows, 1);
  const Multigrid M(this->exec, this->matrix(A), {.smoother = Smoother::gauss_seidel, .coarse_rows = 20});
  for (const KrylovMethod method : krylov_methods) {
    const auto [result, x] = this->solved(this->solver(method, A, M, {.max_iterations = 150}), b);
    EXPECT_LE(relative_residual(A, b, x), 1) << to_string(method);
    EXPECT_NEAR(result.relative_residual, relative_residual(A, b, x), 1e-6);
  }
}

TYPED_TEST(FailedSolves, ByCgNameAnAsymmetry) {
  for (const double diffusivity : {1e-2, 1e-4}) {
    const PlainCsr A = recirculation(40, diffusivity);
    for (const auto& M :
         {typename TestFixture::Map(), typename TestFixture::Map(Jacobi(this->exec, this->matrix(A)))}) {
      const SolveResult result = this->solved(this->solver(KrylovMethod::cg, A, M), Numbers(A.rows, 1)).result;
      EXPECT_EQ(result.status, SolveStatus::not_symmetric) << to_string(result.status);
      EXPECT_LE(result.iterations, 500);
      EXPECT_LE(result.relative_residual, 1);
    }
  }
}

// Its residual stays above that of the guess for half of as many iterations as there are rows.
TYPED_TEST(FailedSolves, DoNotIncludeASlowStart) {
  const PlainCsr A = tridiagonal(or_briefly(6000, 600), -1, 2, -1);
  for (const KrylovMethod method : {KrylovMethod::cg, KrylovMethod::bicgstab}) {
    EXPECT_TRUE(this->solved(this->solver(method, A), Numbers(A.rows, 1)).result.converged()) << to_string(method);
  }
}

TYPED_TEST(FailedSolves, DoNotIncludeTheHumpOfBicgstabOnConvection) {
  constexpr int side = 100;
  Rows rows = neumann_rows(side, side);
  for (int cell = 0; cell < side * side; ++cell) {
    rows[cell][cell] = 14;
    if (cell % side > 0) rows[cell][cell - 1] = -6;
    if (cell >= side) rows[cell][cell - side] = -6;
  }
  const PlainCsr A = from_rows(rows);
  double highest = 0;
  const auto monitor = [&](const SolveProgress& now) { highest = std::max(highest, now.relative_residual); };
  this->expect_solves(this->solver(KrylovMethod::bicgstab, A, {}, {.monitor = monitor}), A, Numbers(A.rows, 1));
  EXPECT_GT(highest, 1e11);
}

TYPED_TEST(FailedSolves, OfAFewIterationsStillPrecondition) {
  const PlainCsr A = generated("poisson7:12");
  const Numbers b(A.rows, 1);
  const auto inner = this->solver(KrylovMethod::cg, A, {}, {.max_iterations = 2});
  const typename TestFixture::Map M(A.rows, A.rows, [&](auto& exec, auto& x, auto& y) {
    Kokkos::deep_copy(exec, y, 0);
    inner.solve(exec, x, y);
  });
  EXPECT_LT(this->expect_solves(this->solver(KrylovMethod::gmres, A, M), A, b),
            this->expect_solves(this->solver(KrylovMethod::gmres, A), A, b));
}

TYPED_TEST(FailedSolves, ByIc0NameANegativeDefiniteMatrix) {
  EXPECT_TRUE(throws<PivotError>([&] { return Ic0(this->exec, this->matrix(tridiagonal(5, 1, -2, 1))); },
                                 {"row 0", "negative diagonal entry -2", "negate"}));
}

}  // namespace
}  // namespace lacuna::test
