// The Krylov methods against their textbook forms, and the ways in which a solve ends.
#include "solve/systems.hpp"

#include <lacuna/jacobi.hpp>

namespace lacuna::test {
namespace {

// Each takes `steps` from zero, with Jacobi.

Numbers textbook_cg(const PlainCsr& A, Numbers r, int steps) {
  Numbers x(r.size());
  Numbers p = over_diagonal(A, r);
  for (int step = 0; step < steps; ++step) {
    const Number rho = dot(r, over_diagonal(A, r));
    const Number alpha = rho / dot(p, multiply(A, p));
    x = plus(x, alpha, p);
    r = plus(r, -alpha, multiply(A, p));
    p = plus(over_diagonal(A, r), dot(r, over_diagonal(A, r)) / rho, p);
  }
  return x;
}

Numbers textbook_bicgstab(const PlainCsr& A, const Numbers& b, int steps) {
  Numbers x(b.size());
  Numbers r = b;
  Numbers p = b;
  for (int step = 0; step < steps; ++step) {
    const Number rho = dot(b, r);
    const Numbers v = multiply(A, over_diagonal(A, p));
    const Number alpha = rho / dot(b, v);
    const Numbers s = plus(r, -alpha, v);
    const Numbers t = multiply(A, over_diagonal(A, s));
    const Number omega = dot(t, s) / dot(t, t);
    x = plus(plus(x, alpha, over_diagonal(A, p)), omega, over_diagonal(A, s));
    r = plus(s, -omega, t);
    p = plus(r, dot(b, r) / rho * alpha / omega, plus(p, -omega, v));
  }
  return x;
}

/// Generalised conjugate residuals, which minimise over the same space as GMRES by another road.
Numbers least_residual(const PlainCsr& A, Numbers r, int steps, int restart) {
  Numbers x(r.size());
  std::vector<std::pair<Numbers, Numbers>> earlier;
  for (int step = 0; step < steps; ++step) {
    if (step % restart == 0) earlier.clear();
    Numbers p = over_diagonal(A, r);
    for (const auto& [direction, image] : earlier)
      p = plus(p, -dot(image, multiply(A, p)) / dot(image, image), direction);
    const Numbers q = earlier.emplace_back(p, multiply(A, p)).second;
    x = plus(x, dot(q, r) / dot(q, q), p);
    r = plus(r, -dot(q, r) / dot(q, q), q);
  }
  return x;
}

template <class Matrix>
struct Krylov : SolveTest<Matrix> {};
TYPED_TEST_SUITE(Krylov, AllMatrices, MatrixName);

TYPED_TEST(Krylov, TakesTheStepsOfTheTextbook) {
  Random random = this->random(1);
  // Long enough for several CPU threads to share a vector.
  const PlainCsr definite = rescaled(generated("poisson7:19"), random);
  const PlainCsr skewed =
      changed(definite, [](int row, int column, Number value) { return row < column ? 0.5 * value : value; });
  const Numbers b = random.wholes(definite.rows);
  const auto expect_steps = [&](KrylovMethod method, const PlainCsr& A, int steps, const Numbers& expected,
                                bool single_reduction = false) {
    SCOPED_TRACE(to_string(method));
    const Jacobi jacobi(this->exec, this->matrix(A));
    // CG applies Jacobi within its own passes, unless it is hidden in a function.
    const typename TestFixture::Map hidden(A.rows, A.rows,
                                           [&](auto& exec, auto& x, auto& y) { jacobi.apply(exec, x, y); });
    for (const auto& M : {typename TestFixture::Map(jacobi), hidden}) {
      const SolverOptions options{
          .relative_tolerance = 0, .max_iterations = steps, .restart = 10, .single_reduction = single_reduction};
      const auto [result, x] = this->solved(this->solver(method, A, M, options), b);
      EXPECT_EQ(result.status, SolveStatus::iteration_limit);
      EXPECT_EQ(result.iterations, steps);
      EXPECT_LE(norm_of(plus(x, -1, expected)), 2000 * this->epsilon * norm_of(expected));
      EXPECT_NEAR(result.relative_residual, relative_residual(A, b, x), 100 * this->epsilon);
    }
  };
  expect_steps(KrylovMethod::cg, definite, 6, textbook_cg(definite, b, 6));
  expect_steps(KrylovMethod::cg, definite, 6, textbook_cg(definite, b, 6), true);
  expect_steps(KrylovMethod::bicgstab, skewed, 3, textbook_bicgstab(skewed, b, 3));
  expect_steps(KrylovMethod::gmres, skewed, 13, least_residual(skewed, b, 13, 10));
}

TYPED_TEST(Krylov, SolvesRandomSystemsOfAnyScaleWithTheSameBitsEachTime) {
  for (unsigned seed = 0; seed < or_briefly(12U, 3U); ++seed) {
    Random random = this->random(seed);
    const KrylovMethod method = krylov_methods.at(seed % 3);
    SCOPED_TRACE(seed);
    const PlainCsr A = method == KrylovMethod::cg
                           ? rescaled(generated("mesh:" + std::to_string(1 + random.below(or_briefly(20, 6)))), random)
                           : any_square(random);
    const auto solver = this->solver(method, A, Jacobi(this->exec, this->matrix(A)));
    const Numbers b = random.wholes(A.rows);
    this->expect_solves(solver, A, b);
    const Numbers x = this->solved(solver, b).x;
    // The squares of these are beyond the range of the type. A power of two changes no rounding.
    const double huge = this->epsilon > 1e-10 ? 0x1p80 : 0x1p700;
    for (const double scale : {1.0, huge, 1 / huge}) {
      const Numbers zeros(A.rows);
      EXPECT_EQ(this->solved(solver, plus(zeros, scale, b)).x, plus(zeros, scale, x));
    }
  }
}

TYPED_TEST(Krylov, MeasuresALongResidualAccurately) {
  constexpr int rows = 500 * 500;
  const typename TestFixture::Map A(rows, rows, [](auto& exec, auto& x, auto& y) { Kokkos::deep_copy(exec, y, x); });
  const auto found = this->solved({this->exec, KrylovMethod::cg, A, {}, {.max_iterations = 0}}, Numbers(rows, 0.3));
  EXPECT_NEAR(found.result.residual_norm, 150, 1e-4);
}

template <class Matrix>
struct KrylovEnds : SolveTest<Matrix> {};
TYPED_TEST_SUITE(KrylovEnds, DoubleMatrices, MatrixName);

TYPED_TEST(KrylovEnds, AtOnceIfThereIsNothingToDo) {
  const PlainCsr A = tridiagonal(3, -1, 2, -1);
  for (const KrylovMethod method : krylov_methods) {
    const auto solver = this->solver(method, A);
    for (const auto& [b, x] : {std::pair<Numbers, Numbers>{{0, 0, 4}, {1, 2, 3}}, {{0, 0, 0}, {0, 0, 0}}}) {
      const Solved found = this->solved(solver, b, {1, 2, 3});
      EXPECT_TRUE(found.result.converged());
      EXPECT_EQ(found.result.iterations, 0);
      EXPECT_EQ(found.result.relative_residual, 0);
      EXPECT_EQ(found.x, x);
    }
    EXPECT_TRUE(this->solved(this->solver(method, no_entries(0, 0)), {}).result.converged());
  }
}

TYPED_TEST(KrylovEnds, AfterOneStepOnAMultipleOfTheIdentity) {
  for (const KrylovMethod method : krylov_methods) {
    for (const double sign : {1, -1}) {
      const auto [result, x] = this->solved(this->solver(method, tridiagonal(3, 0, 2 * sign, 0)), {2, 4, 6});
      EXPECT_TRUE(result.converged());
      EXPECT_EQ(result.iterations, 1);
      EXPECT_TRUE(this->matches(x, {sign, 2 * sign, 3 * sign}));
    }
  }
}

TYPED_TEST(KrylovEnds, InABreakdownWithAFiniteX) {
  for (const KrylovMethod method : krylov_methods) {
    const auto [result, x] = this->solved(this->solver(method, from_table({{2, 0}, {0, 0}})), {0, 1});
    EXPECT_EQ(result.status, SolveStatus::breakdown) << to_string(method);
    EXPECT_EQ(result.relative_residual, 1);
    EXPECT_EQ(x, Numbers(2));
  }
  const PlainCsr indefinite = tridiagonal(50, -1, 1, -1);
  const Numbers b = this->random(2).wholes(50);
  EXPECT_EQ(this->solved(this->solver(KrylovMethod::cg, indefinite), b).result.status, SolveStatus::breakdown);
}

TYPED_TEST(KrylovEnds, AsNotFiniteWhereverTheNanComesFrom) {
  const PlainCsr A = tridiagonal(3, -1, 2, -1);
  const typename TestFixture::Map poison(3, 3, [](auto& exec, auto&, auto& y) { Kokkos::deep_copy(exec, y, NAN); });
  for (const KrylovMethod method : krylov_methods) {
    for (const Solved& found : {this->solved(this->solver(method, A), {1, INFINITY, 1}),
                                this->solved(this->solver(method, tridiagonal(3, NAN, 2, -1)), {1, 1, 1}),
                                this->solved(this->solver(method, A, poison), {1, 1, 1})}) {
      EXPECT_EQ(found.result.status, SolveStatus::not_finite) << to_string(method);
      EXPECT_EQ(found.x, Numbers(3));
    }
  }
}

TYPED_TEST(KrylovEnds, AlikeWithOneReductionAnIteration) {
  const Numbers many = this->random(2).wholes(216);
  const std::vector<std::pair<PlainCsr, Numbers>> systems = {{tridiagonal(3, 0, -2, 0), {2, 4, 6}},
                                                             {from_table({{2, 0}, {0, 0}}), {0, 1}},
                                                             {tridiagonal(216, -1, 1, -1), many},
                                                             {tridiagonal(3, NAN, 2, -1), {1, 1, 1}},
                                                             {no_entries(0, 0), {}},
                                                             {generated("poisson7:6"), many}};
  for (const auto& [A, b] : systems) {
    const Solved usual = this->solved(this->solver(KrylovMethod::cg, A), b);
    const Solved found = this->solved(this->solver(KrylovMethod::cg, A, {}, {.single_reduction = true}), b);
    EXPECT_EQ(found.result.status, usual.result.status) << to_string(usual.result);
    EXPECT_EQ(found.result.iterations, usual.result.iterations) << to_string(usual.result);
    EXPECT_LE(norm_of(plus(found.x, -1, usual.x)), 1e-10 * norm_of(usual.x)) << to_string(usual.result);
  }
}

TYPED_TEST(KrylovEnds, UnconvergedIfOnlyItsEstimateMeetsTheTolerance) {
  const PlainCsr A = generated("poisson7:6");
  const Numbers b = this->random(3).fractions(A.rows);
  for (const KrylovMethod method : krylov_methods) {
    double least_estimate = 1;
    const auto monitor = [&](const SolveProgress& now) {
      least_estimate = std::min(least_estimate, now.relative_residual);
    };
    const SolverOptions options{.relative_tolerance = 1e-19, .monitor = monitor};
    const SolveResult result = this->solved(this->solver(method, A, {}, options), b).result;
    EXPECT_LE(least_estimate, 1e-19) << to_string(method);
    EXPECT_EQ(result.status, SolveStatus::stagnated);
    EXPECT_LT(result.iterations, 2000);
    EXPECT_GT(result.relative_residual, 1e-19);
    EXPECT_LT(result.relative_residual, 1e-14);
  }
}

// Each is singular but for the rounding of its entries, and b is far from its range.
TYPED_TEST(KrylovEnds, UnconvergedIfOnlyRoundingCancelsTheResidual) {
  for (unsigned seed = 0; seed < or_briefly(60U, 12U); ++seed) {
    Random random = this->random(seed);
    const double u = 2 + random.below(6);
    const double v = 2 + random.below(6);
    const double scale = 0.1 * (1 + random.below(4));
    const PlainCsr A = from_table({{scale, scale * v}, {scale * u, scale * u * v}});
    const Jacobi jacobi(this->exec, this->matrix(A));
    const auto solver = this->solver(krylov_methods.at(seed % 3), A, jacobi, {.max_iterations = 200});
    EXPECT_FALSE(this->solved(solver, {1, 1}).result.converged()) << seed;
  }
  // Which of those cancel depends on the compiler. This product, which is rounded to whole numbers, always does.
  const typename TestFixture::Map coarse(1, 1, [&](auto& exec, auto& x, auto& y) {
    exec.fence();
    Kokkos::deep_copy(y, std::round(download(x).front().real()));
  });
  const SolveResult result = this->solved({this->exec, KrylovMethod::cg, coarse, {}}, {1}).result;
  EXPECT_EQ(result.status, SolveStatus::stagnated);
  EXPECT_GT(result.relative_residual, 0.1);
}

TYPED_TEST(KrylovEnds, ConvergedIfAFreshStartGetsPastABreakdown) {
  const PlainCsr A = from_table({{1, 0}, {0, 1e-20}});
  EXPECT_LE(this->expect_solves(this->solver(KrylovMethod::gmres, A), A, {1, 1}), 4);
}

TYPED_TEST(KrylovEnds, AtTheFirstIterationWithinEitherTolerance) {
  const PlainCsr A = generated("poisson7:8");
  const Numbers b = this->random(4).wholes(A.rows);
  for (const KrylovMethod method : krylov_methods) {
    std::vector<double> history;
    const auto monitor = [&](const SolveProgress& now) {
      EXPECT_EQ(now.iteration, std::ssize(history));
      EXPECT_NEAR(now.relative_residual * norm_of(b), now.residual_norm, 1e-12);
      history.push_back(now.residual_norm);
    };
    auto solver = this->solver(method, A);
    solver.set_options({.absolute_tolerance = 1e-3, .monitor = monitor});
    const SolveResult result = this->solved(solver, b).result;
    EXPECT_TRUE(result.converged());
    ASSERT_EQ(std::ssize(history), result.iterations + 1);
    EXPECT_NEAR(history.front(), norm_of(b), 1e-12);
    EXPECT_NEAR(history.back(), result.residual_norm, 1e-10);
    EXPECT_EQ(std::ranges::count_if(history, [](double norm) { return norm <= 1e-3; }), 1);
  }
}

}  // namespace
}  // namespace lacuna::test
