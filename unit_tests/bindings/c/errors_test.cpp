// What the C API refuses, and how it says so.
#include "bindings/c/objects.hpp"

#include <thread>

namespace lacuna::test {
namespace {

template <class Matrix>
struct CErrors : CTest<Matrix> {
  const PlainCsr good = from_table({{2, 1, 0}, {0, 2, 1}, {0, 0, 2}});

  std::string row(int from_zero) const { return "row " + std::to_string(from_zero + this->base) + ' '; }
};
TYPED_TEST_SUITE(CErrors, DoubleMatrices, MatrixName);

TYPED_TEST(CErrors, BadIndicesAreNamedFromTheCallersBase) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    this->vary(seed);
    const auto number = [&](int from_zero) { return std::to_string(from_zero + this->base); };
    const auto expect = [&](std::vector<std::int64_t> offsets, std::vector<int> columns, int row,
                            const std::string& words) {
      lacuna_matrix* matrix = nullptr;
      EXPECT_TRUE(fails(this->create({3, 3, std::move(offsets), std::move(columns), this->good.values}, &matrix),
                        LACUNA_ERROR_STRUCTURE, "lacuna_matrix_create: " + this->row(row) + words));
      EXPECT_EQ(lacuna_error_row(), row + this->base);
      EXPECT_EQ(matrix, nullptr);
    };
    const int to_other_base = 1 - 2 * this->base;
    expect(shifted(this->good.offsets, to_other_base), this->good.columns, 0,
           "starts at offset " + number(to_other_base) + " but base is " + number(0) + "; should base be");
    expect({0, 4, 2, 5}, this->good.columns, 1, "has decreasing offsets " + number(4) + " and " + number(2));
    expect({0, 2, 900, 5}, this->good.columns, 1, "ends at offset " + number(900));
    expect({0, 2, 4, 4}, this->good.columns, 2, "ends at offset " + number(4));
    expect(this->good.offsets, {0, 1, 1, 3, 2}, 1, "has column " + number(3));
    expect(this->good.offsets, {0, 1, 1, 2, -1}, 2, "has column " + number(-1));
  }
}

TYPED_TEST(CErrors, AWideIndexIsNotCutDownToAValidOne) {
  const std::array<std::int64_t, 2> offsets = {0, 1};
  const std::array<std::int64_t, 2> wide = {std::int64_t{1} << 32, (std::int64_t{1} << 32) + 1};
  const auto create = [&](const std::int64_t* starts, const std::int64_t* columns) {
    lacuna_matrix* matrix = nullptr;
    return lacuna_matrix_create(1, 1, 0, lacuna_host_array(LACUNA_INT64, starts, 2),
                                lacuna_host_array(LACUNA_INT64, columns, 1), this->array({1}), this->space, &matrix);
  };
  EXPECT_TRUE(fails(create(offsets.data(), wide.data()), LACUNA_ERROR_STRUCTURE, "column 4294967296"));
  EXPECT_TRUE(fails(create(wide.data(), offsets.data()), LACUNA_ERROR_STRUCTURE, "offset 4294967296"));
}

TYPED_TEST(CErrors, BadArgumentsOfAMatrixAreNamed) {
  const std::array<int, 2> indices = {0, 1};
  const lacuna_array offsets = lacuna_host_array(LACUNA_INT32, indices.data(), 2);
  const lacuna_array columns = lacuna_host_array(LACUNA_INT32, indices.data(), 1);
  const auto values = this->array({1});
  lacuna_matrix* A = nullptr;
  const auto create = lacuna_matrix_create;
  EXPECT_TRUE(fails(create(-1, 1, 0, offsets, columns, values, LACUNA_HOST, &A), LACUNA_ERROR_SHAPE, "negative"));
  EXPECT_TRUE(
      fails(create(1, INT64_MAX, 0, offsets, columns, values, LACUNA_HOST, &A), LACUNA_ERROR_OVERFLOW, "limit"));
  const lacuna_array no_columns = lacuna_host_array(LACUNA_INT32, nullptr, 0);
  EXPECT_TRUE(fails(create(0, 0, 1, columns, no_columns, this->array({}), LACUNA_HOST, &A), LACUNA_ERROR_STRUCTURE,
                    "but base is 1"));
  EXPECT_TRUE(fails(create(1, 1, 2, offsets, columns, values, LACUNA_HOST, &A), LACUNA_ERROR_ARGUMENT, "base is 2"));
  EXPECT_TRUE(fails(create(2, 1, 0, offsets, columns, values, LACUNA_HOST, &A), LACUNA_ERROR_SHAPE,
                    "offsets has 2 elements but needs 3"));
  EXPECT_TRUE(fails(create(1, 1, 0, offsets, offsets, values, LACUNA_HOST, &A), LACUNA_ERROR_SHAPE, "values has 1"));
  EXPECT_TRUE(fails(create(1, 1, 0, offsets, values, values, LACUNA_HOST, &A), LACUNA_ERROR_ARGUMENT,
                    "columns has the type LACUNA_DOUBLE"));
  EXPECT_TRUE(
      fails(create(1, 1, 0, offsets, columns, columns, LACUNA_HOST, &A), LACUNA_ERROR_ARGUMENT, "type of values"));
  EXPECT_TRUE(fails(create(1, 1, 0, offsets, columns, values, LACUNA_CG, &A), LACUNA_ERROR_ARGUMENT,
                    "LACUNA_DEVICE or LACUNA_HOST"));
  EXPECT_TRUE(
      fails(create(1, 1, 0, offsets, columns, values, LACUNA_HOST, nullptr), LACUNA_ERROR_ARGUMENT, "matrix is null"));
  if (!is_compiled<float> && !is_compiled<float, int, std::int64_t>) {
    const float one = 1;
    EXPECT_TRUE(fails(create(1, 1, 0, offsets, columns, lacuna_host_array(LACUNA_FLOAT, &one, 1), LACUNA_HOST, &A),
                      LACUNA_ERROR_NOT_BUILT, "LACUNA_TYPES"));
  }
  EXPECT_EQ(A, nullptr);
  EXPECT_EQ(lacuna_error_row(), -1);
}

TYPED_TEST(CErrors, ABadVectorLeavesTheOutputAlone) {
  const auto A = this->c_matrix(this->good);
  const auto spmv = created(lacuna_spmv_plan_destroy, lacuna_spmv_plan_create, A.get(), nullptr);
  const auto sweep = created(lacuna_gauss_seidel_plan_destroy, lacuna_gauss_seidel_plan_create, A.get(), nullptr);
  const auto lower =
      created(lacuna_triangular_plan_destroy, lacuna_triangular_plan_create, A.get(), LACUNA_LOWER, nullptr);
  const auto solver = created(lacuna_solver_destroy, lacuna_solver_create, A.get(), LACUNA_GMRES, LACUNA_ILU, nullptr);
  const std::vector<std::function<lacuna_status(lacuna_array, lacuna_array)>> calls = {
      [&](lacuna_array x, lacuna_array y) { return lacuna_spmv_plan_apply(spmv.get(), 1, x, 0, y); },
      [&](lacuna_array b, lacuna_array x) { return lacuna_gauss_seidel_plan_sweep(sweep.get(), b, x); },
      [&](lacuna_array b, lacuna_array x) { return lacuna_triangular_plan_apply(lower.get(), b, x); },
      [&](lacuna_array b, lacuna_array x) { return lacuna_solver_solve(solver.get(), b, x, nullptr); }};
  std::array<double, 4> held = {5, 6, 7, 8};
  const lacuna_array output = lacuna_host_array(LACUNA_DOUBLE, held.data(), 3);
  const auto input = this->array({1, 2, 3});
  const void* const data = lacuna_array(input).data;
  for (const auto& call : calls) {
    EXPECT_TRUE(fails(call(this->array({1, 2}), output), LACUNA_ERROR_SHAPE, "has 2 elements but needs 3"));
    EXPECT_TRUE(
        fails(call(input, lacuna_host_array(LACUNA_DOUBLE, held.data(), 4)), LACUNA_ERROR_SHAPE, "has 4 elements"));
    EXPECT_TRUE(fails(call(lacuna_host_array(LACUNA_FLOAT, data, 3), output), LACUNA_ERROR_ARGUMENT,
                      "LACUNA_FLOAT but needs LACUNA_DOUBLE"));
    EXPECT_TRUE(
        fails(call(lacuna_host_array(LACUNA_DOUBLE, nullptr, 3), output), LACUNA_ERROR_ARGUMENT, "null pointer"));
    EXPECT_TRUE(fails(call({held.data(), 3, LACUNA_DOUBLE, 0}, output), LACUNA_ERROR_ARGUMENT, "the space of"));
    EXPECT_TRUE(fails(call(lacuna_host_array(LACUNA_DOUBLE, &held[1], 3), output), LACUNA_ERROR_SHAPE, "overlaps"));
#ifdef LACUNA_ENABLE_CUDA
    const Vector<double> on_device("on_device", 3);
    EXPECT_TRUE(
        fails(call(lacuna_device_array(LACUNA_DOUBLE, data, 3), output), LACUNA_ERROR_ARGUMENT, "is the host's"));
    EXPECT_TRUE(fails(call(lacuna_host_array(LACUNA_DOUBLE, on_device.data(), 3), output), LACUNA_ERROR_ARGUMENT,
                      "is the device's"));
#endif
  }
  EXPECT_TRUE(fails(lacuna_spmv_plan_apply_complex(spmv.get(), {1, 1}, input, {0, 0}, output), LACUNA_ERROR_ARGUMENT,
                    "alpha has an imaginary part"));
  EXPECT_EQ(held, (std::array<double, 4>{5, 6, 7, 8}));
  EXPECT_TRUE(fails(lacuna_matrix_update_values(A.get(), input), LACUNA_ERROR_SHAPE, "needs 5"));
  EXPECT_TRUE(fails(lacuna_matrix_get_values(A.get(), input), LACUNA_ERROR_SHAPE, "needs 5"));
  EXPECT_EQ(this->read(A.get()), this->good);
}

TYPED_TEST(CErrors, ABadPivotNamesItsRowAndLaterValuesStillServe) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    this->vary(seed);
    const auto A = this->c_matrix(this->good);
    const auto solver =
        created(lacuna_solver_destroy, lacuna_solver_create, A.get(), LACUNA_GMRES, LACUNA_ILU, nullptr);
    const auto b = this->array({3, 3, 2});
    const auto x = this->array({9, 9, 9});
    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(A.get(), this->array({2, 1, 0, 1, 2}))));
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(fails(lacuna_solver_solve(solver.get(), b, x, nullptr), LACUNA_ERROR_PIVOT,
                        this->row(1) + "has a zero pivot (rows count from " + std::to_string(this->base)));
      EXPECT_EQ(lacuna_error_row(), 1 + this->base);
    }
    EXPECT_EQ(x.elements(), Numbers(3, 9));
    lacuna_gauss_seidel_plan* sweep = nullptr;
    EXPECT_TRUE(fails(lacuna_gauss_seidel_plan_create(A.get(), nullptr, &sweep), LACUNA_ERROR_PIVOT, this->row(1)));

    EXPECT_TRUE(succeeds(lacuna_matrix_update_values(A.get(), this->array(this->good.values))));
    EXPECT_TRUE(succeeds(lacuna_solver_solve(solver.get(), b, x, nullptr)));
    EXPECT_TRUE(this->matches(x.elements(), Numbers(3, 1)));
  }
}

TYPED_TEST(CErrors, ConstantsInTheWrongPlaceAndUnsuitableMatricesAreRefused) {
  const auto A = this->c_matrix(this->good);
  const auto wide = this->c_matrix(from_table({{1, 2}}));
  lacuna_solver* solver = nullptr;
  EXPECT_TRUE(fails(lacuna_solver_create(A.get(), LACUNA_JACOBI, LACUNA_CG, nullptr, &solver), LACUNA_ERROR_ARGUMENT,
                    "must be LACUNA_CG, LACUNA_BICGSTAB or LACUNA_GMRES"));
  EXPECT_TRUE(fails(lacuna_solver_create(A.get(), LACUNA_CG, 0, nullptr, &solver), LACUNA_ERROR_ARGUMENT,
                    "preconditioner is 0"));
  EXPECT_TRUE(
      fails(lacuna_solver_create(wide.get(), LACUNA_CG, LACUNA_JACOBI, nullptr, &solver), LACUNA_ERROR_SHAPE, "1 x 2"));
  EXPECT_TRUE(fails(lacuna_solver_create(nullptr, LACUNA_CG, LACUNA_JACOBI, nullptr, &solver), LACUNA_ERROR_ARGUMENT,
                    "A is null"));
  lacuna_solver_options fill{};
  fill.fill_level = 1;
  EXPECT_TRUE(
      fails(lacuna_solver_create(A.get(), LACUNA_CG, LACUNA_IC, &fill, &solver), LACUNA_ERROR_ARGUMENT, "no fill"));
  EXPECT_EQ(solver, nullptr);
  EXPECT_TRUE(fails(lacuna_solver_solve(solver, {}, {}, nullptr), LACUNA_ERROR_ARGUMENT, "solver is null"));

  const lacuna_gauss_seidel_options options{0, 0, 0, 2.5};
  lacuna_gauss_seidel_plan* sweep = nullptr;
  EXPECT_TRUE(fails(lacuna_gauss_seidel_plan_create(A.get(), &options, &sweep), LACUNA_ERROR_ARGUMENT, "relaxation"));
  lacuna_matrix* C = nullptr;
  EXPECT_TRUE(fails(lacuna_spgemm(A.get(), wide.get(), nullptr, &C), LACUNA_ERROR_SHAPE, "lacuna_spgemm"));
  if (is_compiled<double, int, std::int64_t>) {
    const auto other =
        created(lacuna_matrix_destroy, lacuna_matrix_create, 3, 3, 0,
                CallersArray<std::int64_t>(this->good.offsets, LACUNA_HOST),
                CallersArray<int>(this->good.columns, LACUNA_HOST), this->array(this->good.values), this->space);
    EXPECT_TRUE(fails(lacuna_spgemm(A.get(), other.get(), nullptr, &C), LACUNA_ERROR_ARGUMENT,
                      "B is LACUNA_DOUBLE with LACUNA_INT64 offsets"));
  }
  EXPECT_EQ(C, nullptr);
}

TEST(CRuntime, EachThreadHasItsOwnMessage) {
  EXPECT_TRUE(fails(lacuna_spgemm_plan_update_values(nullptr), LACUNA_ERROR_ARGUMENT, "plan is null"));
  std::thread([] { EXPECT_STREQ(lacuna_error_message(), ""); }).join();
}

TEST(CRuntime, TheApplicationsKokkosIsLeftRunning) {
  EXPECT_TRUE(succeeds(lacuna_initialize(nullptr)));
  EXPECT_TRUE(fails(lacuna_set_pool_limit(-1), LACUNA_ERROR_ARGUMENT, "must not be negative"));
  EXPECT_TRUE(succeeds(lacuna_release_pool()));
  EXPECT_TRUE(succeeds(lacuna_finalize()));
  EXPECT_TRUE(Kokkos::is_initialized());
  EXPECT_TRUE(fails(lacuna_finalize(), LACUNA_ERROR_STATE, "no lacuna_initialize"));
}

}  // namespace
}  // namespace lacuna::test
