// Plans and solvers compute with the values that are in the caller's arrays, and a solver keeps its plans alive.
#include "kernels/spmv/products.hpp"
#include "solve/systems.hpp"
#include "support/tools.hpp"

#include <lacuna/chebyshev.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>
#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct CurrentValues : SolveTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Map = typename SolveTest<Matrix>::Map;

  void overwrite(const Matrix& A, const PlainCsr& with) const {
    Kokkos::deep_copy(A.values(), this->vector(with.values));
  }

  /// Changes that a careless check would miss: all values alike, none, two signs, an exchange, and the last alone.
  static std::vector<PlainCsr> changes_of(const PlainCsr& A) {
    std::vector<PlainCsr> all(2, changed(A, [](int, int, Number value) { return 2.0 * value; }));
    const auto next = [&]() -> Numbers& { return all.emplace_back(PlainCsr(all.back())).values; };
    Numbers& signs = next();
    signs[1] = -signs[1];
    signs[A.offsets[1]] = -signs[A.offsets[1]];
    Numbers& exchanged = next();
    std::swap(exchanged[1], exchanged[2]);
    next().back() *= 2;
    return all;
  }
};
TYPED_TEST_SUITE(CurrentValues, AllMatrices, MatrixName);

template <class Matrix>
using CurrentValuesInDouble = CurrentValues<Matrix>;
TYPED_TEST_SUITE(CurrentValuesInDouble, DoubleMatrices, MatrixName);

TYPED_TEST(CurrentValues, ReachEveryProductThatWasNotPromisedOtherwise) {
  using Scalar = typename TestFixture::Scalar;
  const std::vector<SpmvOptions> unpromised = {{},
                                               {.expected_products = INT64_MAX},
                                               {.tune = true},
                                               {.format = Format::short_csr},
                                               {.format = Format::row_patterns}};
  for (const char* name : {"poisson7:10", "poisson7:30", "fem3:8", "mesh:14"}) {
    Random random = this->random(1);
    const PlainCsr first = family(name, random);
    if (runs_briefly() && first.rows > 5000) continue;
    const Numbers x = random.wholes(first.rows);
    for (const Operation operation : {Operation::none, Operation::conjugate_transpose}) {
      const auto A = this->matrix(first);
      const auto plans = all_plans(A, operation, unpromised);
      const Dense<Scalar, typename TestFixture::Space> xs("x", first.rows, 8), ys("y", first.rows, 8);
      Kokkos::deep_copy(Kokkos::subview(xs, Kokkos::ALL, 7), this->vector(x));
      for (int turn = 0; const PlainCsr& now : this->changes_of(first)) {
        this->overwrite(A, now);
        const Numbers expected = multiply(operated(now, operation), x);
        for (const auto& plan : plans) {
          SCOPED_TRACE(name + (' ' + name_of(plan->report())));
          if (turn % 2 == 0) {
            ASSERT_EQ(this->applied(*plan, x), expected);
            continue;
          }
          plan->apply(this->exec, xs, ys);
          ASSERT_EQ(download(Vector<Scalar, typename TestFixture::Space>(Kokkos::subview(ys, Kokkos::ALL, 7))),
                    expected);
        }
        ++turn;
      }
    }
  }
}

TYPED_TEST(CurrentValues, ReachEverySweepAndTriangularSolve) {
  Random random = this->random(2);
  const PlainCsr first = generated(or_briefly("stencil7:24:unsymmetric", "stencil7:8:unsymmetric"));
  const Numbers b = random.wholes(first.rows);
  const auto expect_follows = [&](const auto& make, const auto& expected) {
    const auto A = this->matrix(first);
    const auto plan = make(A);
    for (const PlainCsr& now : this->changes_of(first)) {
      this->overwrite(A, now);
      ASSERT_TRUE(this->matches(this->applied(plan, b), expected(now)));
    }
  };
  for (const GaussSeidelOptions& options : all_sweep_options(this->exec)) {
    SCOPED_TRACE(name_of(options));
    expect_follows([&](const auto& A) { return GaussSeidel(this->exec, A, options); },
                   [&](const PlainCsr& A) { return sequential_sweeps(A, &b, Numbers(A.rows), options); });
    for (const Operation operation : {Operation::none, Operation::transpose}) {
      const TriangularOptions lower{.operation = operation, .variant = options.variant};
      expect_follows([&](const auto& A) { return TriangularSolve(this->exec, A, lower); },
                     [&](const PlainCsr& A) { return sequential_solve(A, b, lower); });
    }
  }
  expect_follows([&](const auto& A) { return Jacobi(this->exec, A); },
                 [&](const PlainCsr& A) { return over_diagonal(A, b); });
}

TYPED_TEST(CurrentValuesInDouble, ReachEverySolve) {
  Random random = this->random(3);
  const PlainCsr first = generated(or_briefly("poisson7:30", "poisson7:10"));
  const Numbers x = random.wholes(first.rows);
  const auto& exec = this->exec;
  const auto A = this->matrix(first);
  const SpmvPlan plan(exec, A);
  Multigrid multigrid(exec, A, {.smoother = Smoother::multicolor_gauss_seidel});
  std::vector<typename TestFixture::Solver> solvers;
  for (const auto& M : std::vector<typename TestFixture::Map>{
           {}, Jacobi(exec, A), Chebyshev(exec, A), GaussSeidel(exec, A), Ic0(exec, A), Multigrid(exec, A)}) {
    solvers.emplace_back(exec, KrylovMethod::cg, plan, M);
  }
  solvers.emplace_back(exec, KrylovMethod::cg, multigrid.matrix_operator(), multigrid);

  const PlainCsr scaled = changed(first, [](int, int, Number value) { return 64.0 * value; });
  const PlainCsr shifted = changed(first, [](int i, int j, Number value) { return i == j ? value + 3.0 : value; });
  for (const auto& solver : solvers) {
    std::vector<std::int64_t> iterations;
    for (const PlainCsr* now : {&first, &scaled, &shifted}) {
      this->overwrite(A, *now);
      const Solved found = this->solved(solver, multiply(*now, x));
      EXPECT_TRUE(found.result.converged());
      EXPECT_LE(error_in(found.x, x), 1e-5);
      iterations.push_back(found.result.iterations);
    }
    EXPECT_EQ(iterations[1], iterations[0]);
  }
}

TYPED_TEST(CurrentValuesInDouble, AreLookedAtOnceInASolveAndNeverAfterThePromise) {
  const auto A = this->matrix(generated("poisson7:10"));
  const auto b = this->vector(Numbers(A.rows(), 1));
  for (const bool fixed : {false, true}) {
    const GaussSeidel sweeps(this->exec, A, {.order = Order::multicolor, .fixed_values = fixed});
    const Cg cg(this->exec, SpmvPlan(this->exec, A), sweeps);
    const auto x = this->vector(Numbers(A.rows()));
    const auto looks = [](const Events& events) { return std::ranges::count(events.kernels, "lacuna::watch_values"); };
    EXPECT_EQ(looks(record([&] { EXPECT_GT(cg.solve(this->exec, b, x).iterations, 5); })), fixed ? 0 : 1);
    EXPECT_EQ(looks(record([&] { sweeps.apply(this->exec, b, x); })), fixed ? 0 : 1);
  }
}

template <class Matrix>
using SharedPlans = SolveTest<Matrix>;
TYPED_TEST_SUITE(SharedPlans, DoubleMatrices, MatrixName);

TYPED_TEST(SharedPlans, OutliveTheFunctionThatBuiltTheSolver) {
  const PlainCsr A = generated("poisson7:8");
  const auto with = [&](const auto& make) {
    const auto stored = this->matrix(A);
    SpmvPlan plan(this->exec, stored);
    const auto M = make(this->exec, stored);
    return Cg(this->exec, plan, M);
  };
  const Numbers b(A.rows, 1);
  this->expect_solves(with([](auto& exec, auto& stored) { return Jacobi(exec, stored); }), A, b);
  this->expect_solves(with([](auto& exec, auto& stored) { return Chebyshev(exec, stored); }), A, b);
  this->expect_solves(with([](auto& exec, auto& stored) { return GaussSeidel(exec, stored); }), A, b);
  this->expect_solves(with([](auto& exec, auto& stored) { return Ilu0(exec, stored); }), A, b);
  this->expect_solves(with([](auto& exec, auto& stored) { return Ic0(exec, stored); }), A, b);
  this->expect_solves(with([](auto& exec, auto& stored) { return Multigrid(exec, stored); }), A, b);
}

TYPED_TEST(SharedPlans, MoveWithAStructInAGrowingVectorAndStayTheSame) {
  using Matrix = typename TestFixture::Matrix;
  struct Field {
    PlanFor<Matrix> plan;
    Cg<double, typename TestFixture::Space> cg{{}, plan};

    explicit Field(const Matrix& A) : plan({}, A) {}
  };
  std::vector<Field> fields;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): it must grow.
  for (int k = 0; k < 9; ++k) fields.emplace_back(this->matrix(tridiagonal(20, -1, 3 + k, -1)));
  for (int k = 0; k < 9; ++k) this->expect_solves(fields[k].cg, tridiagonal(20, -1, 3 + k, -1), Numbers(20, 1));

  const PlainCsr other = tridiagonal(20, 1, 4, 1);
  fields[0].plan.update_values(this->exec, this->matrix(other));
  this->expect_solves(fields[0].cg, other, Numbers(20, 1));
}

}  // namespace
}  // namespace lacuna::test
