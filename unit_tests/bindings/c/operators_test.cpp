// What a caller keeps to itself: the arrays of a matrix, the operator, or the solver around a preconditioner.
#include "bindings/c/objects.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct COperators : CTest<Matrix> {
  /// Judges x against a solution that b was made from. Returns the iterations.
  std::int64_t expect_finds_x(lacuna_solver* solver, const PlainCsr& A) const {
    const auto x = this->array(Numbers(A.rows));
    lacuna_solve_result result{};
    EXPECT_TRUE(succeeds(lacuna_solver_solve(solver, this->array(multiply(A, exact)), x, &result)));
    EXPECT_LT(error_in(x.elements(), exact), 300 * this->default_tolerance);
    return result.iterations;
  }

  const PlainCsr poisson = generated("poisson7:9");
  const PlainCsr doubled = changed(poisson, [](int, int, Number value) { return 2.0 * value; });
  const Numbers exact = this->random(3).wholes(poisson.rows);
};
TYPED_TEST_SUITE(COperators, AllMatrices, MatrixName);

TYPED_TEST(COperators, EveryPlanOfAWrappedMatrixSeesAChangeInPlace) {
  using Scalar = typename TypeParam::scalar_type;
  for (unsigned seed = 0; seed < 4; ++seed) {
    this->vary(seed);
    const PlainCsr& A = this->poisson;
    const CallersArray<typename TypeParam::offset_type> offsets(shifted(A.offsets, this->base), this->arrays);
    const CallersArray<std::int32_t> columns(shifted(A.columns, this->base), this->arrays);
    const auto values = this->vector(A.values);
    const lacuna_array own{values.data(), std::ssize(A.values), c_type<Scalar>(), this->space};
    const auto matrix =
        created(lacuna_matrix_destroy, lacuna_matrix_wrap, A.rows, A.cols, this->base, offsets, columns, own);
    const lacuna_spmv_options transposed{.operation = LACUNA_TRANSPOSE, .expected_products = 0};
    const auto product = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, matrix.get(), &transposed);
    const auto lower =
        created(lacuna_triangular_plan_destroy, lacuna_triangular_plan_create, matrix.get(), LACUNA_LOWER, nullptr);
    const auto solver = created(lacuna_solver_destroy, lacuna_solver_create_from_config, matrix.get(), "", nullptr);

    Kokkos::deep_copy(values, this->vector(this->doubled.values));
    const auto y = this->array(Numbers(A.rows));
    EXPECT_TRUE(succeeds(lacuna_spmv_plan_apply(product.get(), 1, this->array(this->exact), 0, y)));
    EXPECT_EQ(y.elements(), multiply(this->doubled, this->exact));
    const PlainCsr L =
        changed(this->doubled, [](int row, int column, Number value) { return column > row ? 0.0 : value; });
    EXPECT_TRUE(succeeds(lacuna_triangular_plan_apply(lower.get(), this->array(multiply(L, this->exact)), y)));
    EXPECT_LT(error_in(y.elements(), this->exact), 10 * this->epsilon);
    this->expect_finds_x(solver.get(), this->doubled);

    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), own)));
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), this->array(A.values))));
    EXPECT_EQ(download(values), A.values);
    this->expect_finds_x(solver.get(), A);
  }
}

TYPED_TEST(COperators, WhatCannotBeWrappedIsRefused) {
  const CallersArray<std::int32_t> offsets(std::vector{0, 2}, LACUNA_HOST);
  const auto wrap = [&](const std::vector<int>& columns) {
    lacuna_matrix* matrix = nullptr;
    return lacuna_matrix_wrap(1, 2, 0, offsets, CallersArray<std::int32_t>(columns, LACUNA_HOST), this->array({1, 2}),
                              &matrix);
  };
  EXPECT_TRUE(fails(wrap({1, 0}), LACUNA_ERROR_STRUCTURE, "descend or repeat"));
  EXPECT_TRUE(fails(wrap({0, 2}), LACUNA_ERROR_STRUCTURE, "row 0 has column 2"));
}

TYPED_TEST(COperators, APreconditionerIsAppliedOnceAndFollowsItsMatrix) {
  const auto matrix = this->c_matrix(this->poisson);
  const auto plan_of = [&](const char* config) {
    return created(lacuna_preconditioner_plan_destroy, lacuna_preconditioner_plan_create, matrix.get(), config,
                   nullptr);
  };
  const auto jacobi = plan_of("jacobi");
  const auto cycle = plan_of(nullptr);
  const auto x = this->array(Numbers(this->poisson.rows, NAN));
  for (const PlainCsr& A : std::vector<PlainCsr>{this->poisson, this->doubled}) {
    const Numbers b = multiply(A, this->exact);
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(matrix.get(), this->array(A.values))));
    EXPECT_TRUE(succeeds(lacuna_preconditioner_plan_apply(jacobi.get(), this->array(b), x)));
    EXPECT_LT(error_in(x.elements(), over_diagonal(A, b)), 4 * this->epsilon);
    EXPECT_TRUE(succeeds(lacuna_preconditioner_plan_apply(cycle.get(), this->array(b), x)));
    const double error = error_in(x.elements(), this->exact);
    EXPECT_TRUE(error > 1e-3 && error < 0.4) << error;
  }
  EXPECT_TRUE(fails(lacuna_preconditioner_plan_apply(cycle.get(), x, x), LACUNA_ERROR_SHAPE, "overlaps"));
}

TYPED_TEST(COperators, AMatrixFreeOperatorIsSolvedForWithOrWithoutAMatrix) {
  const auto matrix = this->c_matrix(this->poisson);
  const auto plan = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, matrix.get(), nullptr);
  const auto twice = [](void* context, lacuna_array x, lacuna_array y) {
    return lacuna_spmv_plan_apply(static_cast<lacuna_spmv_plan*>(context), 2, x, 0, y);
  };
  lacuna_operator A{this->poisson.rows, c_type<typename TypeParam::scalar_type>(), this->space, twice, plan.get()};
  const auto iterations = [&](const lacuna_matrix* P) {
    const auto solver = created(lacuna_solver_destroy, lacuna_solver_create_matrix_free, &A, P, nullptr, nullptr);
    return this->expect_finds_x(solver.get(), this->doubled);
  };
  EXPECT_LT(2 * iterations(matrix.get()), iterations(nullptr));

  const auto create = [&](const lacuna_matrix* P, const char* config) {
    lacuna_solver* solver = nullptr;
    return lacuna_solver_create_matrix_free(&A, P, config, nullptr, &solver);
  };
  EXPECT_TRUE(fails(create(nullptr, R"({"preconditioner": "jacobi"})"), LACUNA_ERROR_ARGUMENT, "P is null"));
  A.context = nullptr;
  const auto failing = created(lacuna_solver_destroy, lacuna_solver_create_matrix_free, &A, nullptr, "cg", nullptr);
  EXPECT_TRUE(fails(lacuna_solver_solve(failing.get(), this->array(this->exact), this->array(this->exact), nullptr),
                    LACUNA_ERROR_OTHER, "apply has returned 2"));
  A.rows = 3;
  EXPECT_TRUE(fails(create(matrix.get(), ""), LACUNA_ERROR_SHAPE, "the operator is 3 x 3"));
  A.type = LACUNA_INT32;
  EXPECT_TRUE(fails(create(matrix.get(), ""), LACUNA_ERROR_ARGUMENT, "LACUNA_INT32"));
}

}  // namespace
}  // namespace lacuna::test
