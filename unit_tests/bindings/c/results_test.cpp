// What the C API computes, against plain loops. Kokkos is the application's here; lifetime_test.c has the other case.
#include "bindings/c/objects.hpp"

namespace lacuna::test {
namespace {

constexpr std::array<std::pair<lacuna_operation, Operation>, 3> c_operations = {
    {{LACUNA_NO_TRANSPOSE, Operation::none},
     {LACUNA_TRANSPOSE, Operation::transpose},
     {LACUNA_CONJUGATE_TRANSPOSE, Operation::conjugate_transpose}}};

/// Each row's entries in any order, and some of them twice.
PlainCsr scrambled(const PlainCsr& A, Random& random) {
  PlainCsr result{A.rows, A.cols};
  for (int row = 0; row < A.rows; ++row) {
    std::vector<int> columns;
    visit_row(A, row, [&](int column, Number) { columns.insert(columns.end(), 1 + random.below(5) / 4, column); });
    random.shuffle(columns);
    result.columns.insert(result.columns.end(), columns.begin(), columns.end());
    result.offsets.push_back(std::ssize(result.columns));
  }
  return with_values(result, random.wholes(result.columns.size()));
}

PlainCsr summed(const PlainCsr& A) {
  return by_rows(A.rows, A.cols, [&](int row) {
    PlainRow entries;
    visit_row(A, row, [&](int column, Number value) { entries[column] += value; });
    return entries;
  });
}

template <class Matrix>
struct CResults : CTest<Matrix> {};
TYPED_TEST_SUITE(CResults, AllMatrices, MatrixName);

TYPED_TEST(CResults, RowsInAnyOrderAreSortedAndTakeNewValuesInThatOrder) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->vary(seed);
    PlainCsr A = seed < 4 ? random.any_matrix() : scrambled(random.any_matrix(), random);
    const auto matrix = seed % 3 == 0 ? this->template c_matrix<std::int64_t>(A) : this->c_matrix(A);
    EXPECT_TRUE(same(this->read(matrix.get()), summed(A)));

    A.values = random.wholes(A.values.size());
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), this->array(A.values))));
    EXPECT_TRUE(same(this->read(matrix.get()), summed(A)));
  }
}

TYPED_TEST(CResults, MatricesWithoutEntriesOrRowsWork) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    this->vary(seed);
    for (const PlainCsr& A : {no_entries(0, 0), no_entries(0, 3), no_entries(3, 0), no_entries(2, 3)}) {
      const auto matrix = this->c_matrix(A);
      EXPECT_EQ(this->read(matrix.get()), A);
      const auto plan = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, matrix.get(), nullptr);
      const auto y = this->array(Numbers(A.rows, NAN));
      EXPECT_TRUE(succeeds(lacuna_spmv_plan_apply(plan.get(), 1, this->array(Numbers(A.cols, 1)), 0, y)));
      EXPECT_EQ(y.elements(), Numbers(A.rows));
    }
  }
}

TYPED_TEST(CResults, ProductsWithAVectorFollowTheMatrixEvenOnceItIsDestroyed) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->vary(seed);
    PlainCsr A = seed < 6 ? random.any_matrix() : random.banded(700, 900);
    const auto [constant, operation] = c_operations.at(seed % 3);
    auto matrix = this->c_matrix(A);
    const lacuna_spmv_options options{constant, seed % 5};
    const auto plan = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, matrix.get(), &options);

    const PlainCsr used = operated(A, operation);
    const Numbers x = random.wholes(used.cols);
    const auto y = this->array(Numbers(used.rows, NAN));
    EXPECT_TRUE(succeeds(lacuna_spmv_plan_apply(plan.get(), 2, this->array(x), 0, y)));
    const Numbers first = y.elements();
    EXPECT_EQ(first, multiply(2, used, x, 0, Numbers(used.rows)));

    A.values = random.wholes(A.values.size());
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), this->array(A.values))));
    matrix.reset();
    const Number alpha = random.whole();
    const Number beta = random.whole();
    EXPECT_TRUE(succeeds(lacuna_spmv_plan_apply_complex(plan.get(), {alpha.real(), alpha.imag()}, this->array(x),
                                                        {beta.real(), beta.imag()}, y)));
    EXPECT_EQ(y.elements(), multiply(alpha, operated(A, operation), x, beta, first));
  }
}

TYPED_TEST(CResults, AComplexArrayNeedsOnlyTheAlignmentOfItsParts) {
  using Scalar = typename TestFixture::Scalar;
  constexpr int parts = is_complex<Scalar> ? 2 : 1;
  const auto matrix = this->c_matrix(from_table({{3}}));
  const auto plan = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, matrix.get(), nullptr);
  alignas(16) std::array<RealOf<Scalar>, 5> numbers = {0, 1, 1, 1, 1};
  EXPECT_TRUE(succeeds(lacuna_spmv_plan_apply(plan.get(), 1, lacuna_host_array(c_type<Scalar>(), &numbers[1], 1), 2,
                                              lacuna_host_array(c_type<Scalar>(), &numbers[3], 1))));
  EXPECT_EQ(numbers, (std::array<RealOf<Scalar>, 5>{0, 1, 1, 5, parts == 2 ? 5 : 1}));
}

TYPED_TEST(CResults, SweepsAndTriangularSolvesAreTheSequentialOnes) {
  constexpr std::array directions = {std::pair(LACUNA_SYMMETRIC_SWEEP, Direction::symmetric),
                                     std::pair(LACUNA_FORWARD_SWEEP, Direction::forward),
                                     std::pair(LACUNA_BACKWARD_SWEEP, Direction::backward)};
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->vary(seed);
    const PlainCsr old = random_square(random, std::vector<int>(300, 5), 40);
    // With a diagonal of one half, a unit one gives another solution that still fits single precision.
    const PlainCsr whole = rescaled(old, random);
    const PlainCsr A =
        changed(whole, [&](int row, int, Number value) { return 0.5 * value / row_of(whole, row).at(row); });
    const auto matrix = this->c_matrix(old);
    const bool late = seed >= 6;
    const lacuna_gauss_seidel_options sweeps{late ? LACUNA_MULTICOLOR : 0, directions.at(seed % 3).first, late ? 2 : 0,
                                             late ? 0.75 : 0};
    const auto smoother =
        created(lacuna_gauss_seidel_plan_destroy, lacuna_gauss_seidel_plan_create, matrix.get(), &sweeps);
    const lacuna_triangular_options triangle{seed % 4 == 1 ? LACUNA_UNIT_DIAGONAL : 0, c_operations.at(seed % 3).first};
    const auto solve = created(lacuna_triangular_plan_destroy, lacuna_triangular_plan_create, matrix.get(),
                               late ? LACUNA_UPPER : LACUNA_LOWER, &triangle);
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), this->array(A.values))));

    const Numbers b = random.wholes(A.rows);
    const Numbers guess = random.wholes(A.rows);
    const auto x = this->array(guess);
    EXPECT_TRUE(succeeds(lacuna_gauss_seidel_plan_sweep(smoother.get(), this->array(b), x)));
    EXPECT_TRUE(this->matches(
        x.elements(), sequential_sweeps(A, &b, guess,
                                        {late ? Order::multicolor : Order::natural, directions.at(seed % 3).second,
                                         late ? 2 : 1, late ? 0.75 : 1})));

    const auto in_place = this->array(b);
    EXPECT_TRUE(succeeds(lacuna_triangular_plan_apply(solve.get(), in_place, in_place)));
    EXPECT_TRUE(this->matches(in_place.elements(), sequential_solve(A, b,
                                                                    {late ? Triangle::upper : Triangle::lower,
                                                                     seed % 4 == 1 ? Diagonal::unit : Diagonal::stored,
                                                                     c_operations.at(seed % 3).second})));
  }
}

TYPED_TEST(CResults, AProductOfMatricesIsRefreshedAndPassesThatOn) {
  for (unsigned seed = 0; seed < 9; ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->vary(seed);
    const auto [constant_a, operation_a] = c_operations.at(seed % 3);
    const auto [constant_b, operation_b] = c_operations.at(seed / 3);
    PlainCsr left = random.banded(60, 80);
    const PlainCsr right = random.banded(80, 50);
    const auto A = this->c_matrix(operated(left, operation_a));
    const auto B = this->c_matrix(operated(right, operation_b));
    const lacuna_spgemm_options options{constant_a, constant_b};
    const auto once = created(lacuna_matrix_destroy, lacuna_spgemm, A.get(), B.get(), &options);
    EXPECT_TRUE(same(this->read(once.get()), times(left, right)));

    lacuna_matrix* product = nullptr;
    const auto plan =
        created(lacuna_spgemm_plan_destroy, lacuna_spgemm_plan_create, A.get(), B.get(), &options, &product);
    const Owned<lacuna_matrix> C(product, lacuna_matrix_destroy);
    // A transposed plan keeps a copy, which only the news of the change can refresh.
    const lacuna_spmv_options transposed{LACUNA_TRANSPOSE, 0};
    const auto follower = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, product, &transposed);
    left.values = random.wholes(left.values.size());
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(A.get(), this->array(operated(left, operation_a).values))));
    EXPECT_TRUE(succeeds(lacuna_spgemm_plan_update_values(plan.get())));
    EXPECT_TRUE(same(this->read(product), times(left, right)));
    const Numbers x = random.wholes(60);
    const auto y = this->array(Numbers(50));
    EXPECT_TRUE(succeeds(lacuna_spmv_plan_apply(follower.get(), 1, this->array(x), 0, y)));
    EXPECT_EQ(y.elements(), multiply(operated(times(left, right), Operation::transpose), x));
  }
}

TYPED_TEST(CResults, EveryMethodAndPreconditionerSolvesBeforeAndAfterNewValues) {
  const PlainCsr A = generated("poisson7:9");
  const PlainCsr later =
      changed(A, [](int row, int column, Number value) { return row == column ? value + 1.0 : value; });
  unsigned seed = 0;
  for (const lacuna_method method : {LACUNA_CG, LACUNA_BICGSTAB, LACUNA_GMRES}) {
    for (lacuna_preconditioner kind = LACUNA_NO_PRECONDITIONER; kind <= LACUNA_MULTIGRID; ++kind) {
      SCOPED_TRACE(testing::Message() << method << ' ' << kind);
      const Numbers b = this->vary(seed++).wholes(A.rows);
      const auto matrix = this->c_matrix(A);
      const auto solver = created(lacuna_solver_destroy, lacuna_solver_create, matrix.get(), method, kind, nullptr);
      for (const PlainCsr* now : {&A, &later}) {
        const auto x = this->array(Numbers(A.rows));
        lacuna_solve_result result{};
        EXPECT_TRUE(succeeds(lacuna_solver_solve(solver.get(), this->array(b), x, &result)));
        EXPECT_EQ(result.stop_reason, LACUNA_STOP_CONVERGED);
        EXPECT_LE(relative_residual(*now, b, x.elements()), 1.1 * this->default_tolerance);
        EXPECT_NEAR(result.residual_norm, result.relative_residual * norm_of(b), 0.01 * result.residual_norm);
        EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), this->array(later.values))));
      }
    }
  }
}

TYPED_TEST(CResults, APenaltyHidesNoError) {
  const KnownSystem system = penalty_system(8, 1e20);
  const auto matrix = this->c_matrix(system.A);
  for (const lacuna_method method : {LACUNA_CG, LACUNA_BICGSTAB, LACUNA_GMRES}) {
    const auto solver =
        created(lacuna_solver_destroy, lacuna_solver_create, matrix.get(), method, LACUNA_JACOBI, nullptr);
    const auto x = this->array(Numbers(system.A.rows));
    lacuna_solve_result result{};
    EXPECT_TRUE(succeeds(lacuna_solver_solve(solver.get(), this->array(system.b), x, &result))) << method;
    EXPECT_LE(result.scaled_residual, this->default_tolerance);
    EXPECT_LE(error_in(x.elements(), system.x), 100 * this->default_tolerance);
  }
}

TYPED_TEST(CResults, ANullSpaceGivesTheAttainableResidual) {
  const auto matrix = this->c_matrix(from_table({{4, -2}, {-2, 1}}));
  const auto null_vector = this->array({1, 2});
  lacuna_solver_options options{};
  options.null_space = null_vector;
  const auto solver =
      created(lacuna_solver_destroy, lacuna_solver_create, matrix.get(), LACUNA_CG, LACUNA_JACOBI, &options);
  const auto x = this->array({0, 0});
  lacuna_solve_result result{};
  EXPECT_TRUE(fails(lacuna_solver_solve(solver.get(), this->array({11, -3}), x, &result), LACUNA_NOT_CONVERGED,
                    "inconsistent"));
  EXPECT_EQ(result.stop_reason, LACUNA_STOP_INCONSISTENT);
  EXPECT_TRUE(this->matches(x.elements(), {2, -1}));
}

}  // namespace
}  // namespace lacuna::test
