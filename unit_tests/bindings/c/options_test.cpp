// Each option of a C solver must have the effect of its C++ counterpart, which shows in an early iterate.
#include "bindings/c/objects.hpp"
#include "solve/model_problems.hpp"

#include <lacuna/lacuna.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
struct COptions : CTest<Matrix> {
  const PlainCsr A = generated("poisson7:10");
  const Numbers b = this->random(1).wholes(A.rows);

  std::pair<Numbers, lacuna_solve_result> solve(lacuna_method method, lacuna_preconditioner kind,
                                                const lacuna_solver_options& options) const {
    const auto solver =
        created(lacuna_solver_destroy, lacuna_solver_create, this->c_matrix(A).get(), method, kind, &options);
    const auto x = this->array(Numbers(A.rows));
    lacuna_solve_result result{};
    const lacuna_status status = lacuna_solver_solve(solver.get(), this->array(b), x, &result);
    EXPECT_EQ(status, result.stop_reason == LACUNA_STOP_CONVERGED ? LACUNA_SUCCESS : LACUNA_NOT_CONVERGED);
    return {x.elements(), result};
  }

  testing::AssertionResult agree(lacuna_preconditioner kind, const std::function<void(lacuna_solver_options&)>& set,
                                 const typename CTest<Matrix>::Map& M) const {
    lacuna_solver_options options{};
    options.max_iterations = 3;
    options.restart = 2;
    set(options);
    const auto solver = this->solver(KrylovMethod::gmres, A, M, {.max_iterations = 3, .restart = 2});
    return this->matches(solve(LACUNA_GMRES, kind, options).first, this->solved(solver, b).x);
  }
};
TYPED_TEST_SUITE(COptions, DoubleMatrices, MatrixName);

TYPED_TEST(COptions, BringCoordinatesAndFields) {
  const Truss beam = truss(2, 150, 5);
  const auto matrix = this->c_matrix(beam.A);
  const auto iterations = [&](const lacuna_solver_options& options, const char* choice) {
    const auto solver = created(lacuna_solver_destroy, lacuna_solver_create_from_config, matrix.get(), "", &options);
    EXPECT_TRUE(std::string(lacuna_solver_explanation(solver.get())).starts_with(choice));
    const Numbers exact = this->random(1).wholes(beam.A.rows);
    lacuna_solve_result result{};
    EXPECT_TRUE(succeeds(lacuna_solver_solve(solver.get(), this->array(multiply(beam.A, exact)),
                                             this->array(Numbers(exact.size())), &result)));
    return result.iterations;
  };
  const auto points = this->array({beam.coordinates.begin(), beam.coordinates.end()});
  lacuna_solver_options options{};
  options.coordinates = points;
  lacuna_solver* refused = nullptr;
  EXPECT_TRUE(fails(lacuna_solver_create_from_config(matrix.get(), "", &options, &refused), LACUNA_ERROR_ARGUMENT,
                    "dimensions is 0"));
  options.dimensions = 2;
  EXPECT_LT(2 * iterations(options, "cg with amg"), iterations({}, "cg with amg"));

  std::vector<int> fields(beam.A.rows);
  fields.back() = 1;
  const CallersArray<std::int32_t> given(fields, this->arrays);
  options = {};
  options.fields = given;
  iterations(options, "gmres with schur");
}

TYPED_TEST(COptions, HoldForEachOfSeveralRightHandSides) {
  const PlainCsr whole = bilinear(20, 1);
  const auto matrix = this->c_matrix(whole);
  constexpr int count = 5;
  Numbers exact(whole.rows);
  Numbers b(whole.rows);
  for (int k = 1; k < count; ++k) {
    const Numbers column = this->random(k).wholes(whole.rows);
    std::ranges::copy(column, std::back_inserter(exact));
    std::ranges::copy(multiply(whole, column), std::back_inserter(b));
  }
  const auto solve = [&](const char* config, int vectors, const auto& x, lacuna_solve_result* results) {
    const auto solver = created(lacuna_solver_destroy, lacuna_solver_create_from_config, matrix.get(), config, nullptr);
    return lacuna_solver_solve_several(solver.get(), vectors, this->array(b), x, results);
  };
  const auto x = this->array(Numbers(b.size()));
  std::array<lacuna_solve_result, count> results{};
  EXPECT_TRUE(fails(solve("", count - 1, x, nullptr), LACUNA_ERROR_SHAPE, "count times the rows"));
  EXPECT_TRUE(fails(solve("", -1, x, nullptr), LACUNA_ERROR_ARGUMENT, "count is -1"));
  EXPECT_TRUE(fails(solve(R"({"max_iterations": 1})", count, x, results.data()), LACUNA_NOT_CONVERGED, "vector 1"));
  EXPECT_EQ(results.front().stop_reason, LACUNA_STOP_CONVERGED);
  EXPECT_EQ(results.back().stop_reason, LACUNA_STOP_ITERATION_LIMIT);
  EXPECT_TRUE(succeeds(solve("", count, x, nullptr)));
  EXPECT_LT(error_in(x.elements(), exact), 1e-6);
}

TYPED_TEST(COptions, ReachThePreconditioners) {
  const auto& exec = this->exec;
  const auto A = this->matrix(this->A);
  const auto two_colored_sweeps = [](auto& options) {
    options.sweeps = 2;
    options.order = LACUNA_MULTICOLOR;
    options.smoother = LACUNA_GAUSS_SEIDEL;
  };
  const auto shifts = [](auto& options) {
    options.shift = 0.5;
    options.relative_shift = 0.25;
  };
  EXPECT_TRUE(this->agree(LACUNA_NO_PRECONDITIONER, shifts, {}));
  EXPECT_TRUE(this->agree(
      LACUNA_CHEBYSHEV, [](auto& options) { options.degree = 2; }, Chebyshev(exec, A, {.degree = 2})));
  EXPECT_TRUE(this->agree(LACUNA_GAUSS_SEIDEL, two_colored_sweeps,
                          GaussSeidel(exec, A, {.order = Order::multicolor, .sweeps = 2})));
  EXPECT_TRUE(this->agree(LACUNA_ILU, shifts, Ilu0(exec, A, {.shift = 0.5, .relative_shift = 0.25})));
  EXPECT_TRUE(this->agree(LACUNA_IC, shifts, Ic0(exec, A, {.shift = 0.5, .relative_shift = 0.25})));
  EXPECT_TRUE(this->agree(LACUNA_MULTIGRID, two_colored_sweeps,
                          Multigrid(exec, A, {.smoother = Smoother::multicolor_gauss_seidel, .sweeps = 2})));

  const Numbers vectors = this->random(2).wholes(2 * this->A.rows);
  const auto given = this->array(vectors);
  const auto own = this->vector(vectors);
  const auto near_null = [&](auto& options) {
    options.smoother = LACUNA_JACOBI;
    options.unknowns_per_node = 2;
    options.near_null_space = given;
  };
  EXPECT_TRUE(this->agree(LACUNA_MULTIGRID, near_null,
                          Multigrid(exec, A, Dense<double, typename TestFixture::Space>(own.data(), A.rows(), 2),
                                    {.smoother = Smoother::jacobi, .unknowns_per_node = 2})));
#ifdef LACUNA_ENABLE_KOKKOS_KERNELS
  EXPECT_TRUE(this->agree(
      LACUNA_ILU, [](auto& options) { options.fill_level = 2; }, Iluk(exec, A, {.fill_level = 2})));
#else
  lacuna_solver_options fill{};
  fill.fill_level = 2;
  lacuna_solver* solver = nullptr;
  EXPECT_TRUE(fails(lacuna_solver_create(this->c_matrix(this->A).get(), LACUNA_GMRES, LACUNA_ILU, &fill, &solver),
                    LACUNA_ERROR_NOT_BUILT, "LACUNA_ENABLE_KOKKOS_KERNELS"));
#endif
}

TYPED_TEST(COptions, EitherToleranceAloneDecidesAndTheMonitorSeesEachIteration) {
  std::vector<double> history;
  lacuna_solver_options options{};
  options.relative_tolerance = 1e-3;
  options.monitor_context = &history;
  options.monitor = [](void* context, std::int64_t iteration, double residual) {
    auto& seen = *static_cast<std::vector<double>*>(context);
    EXPECT_EQ(iteration, std::ssize(seen));
    seen.push_back(residual);
  };
  const auto loose = this->solve(LACUNA_CG, LACUNA_JACOBI, options).second;
  ASSERT_EQ(std::ssize(history), loose.iterations + 1);
  EXPECT_LE(history.back(), 1e-3);
  EXPECT_GT(history.at(history.size() - 2), 1e-3);

  options = {};
  options.absolute_tolerance = 1e-10;
  EXPECT_LE(this->solve(LACUNA_CG, LACUNA_JACOBI, options).second.residual_norm, 1e-10);

  options.max_iterations = 2;
  EXPECT_EQ(this->solve(LACUNA_CG, LACUNA_JACOBI, options).second.stop_reason, LACUNA_STOP_ITERATION_LIMIT);
  EXPECT_NE(std::string(lacuna_error_message()).find("after 2 iterations"), std::string::npos);
}

}  // namespace
}  // namespace lacuna::test
