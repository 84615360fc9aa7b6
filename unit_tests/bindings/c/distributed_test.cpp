// The C API over MPI, as part of the program that runs on 1 to 4 ranks.
#include "distributed/ranks.hpp"

#include <lacuna/lacuna_mpi.h>
#include <lacuna/solver.hpp>

namespace lacuna::test {
namespace {

template <class Value>
lacuna_array array(const std::vector<Value>& values) {
  const lacuna_type type = std::is_same_v<Value, double> ? LACUNA_DOUBLE
                           : sizeof(Value) == 4          ? LACUNA_INT32
                                                         : LACUNA_INT64;
  return lacuna_host_array(type, values.data(), std::ssize(values));
}

std::vector<double> real_parts(const Numbers& numbers) {
  std::vector<double> parts;
  for (const Number& number : numbers) parts.push_back(number.real());
  return parts;
}

struct SpreadFromC : RanksTest<Csr<double>> {
  const PlainCsr whole = generated("poisson7:10");
  const Partition rows = cut(world, whole.rows, Cut::first_empty);
  const std::int64_t count = rows.local_size();
  PlainCsr own = rows_of(whole, rows);
  lacuna_matrix* A = nullptr;
  lacuna_solver* solver = nullptr;

  ~SpreadFromC() override {
    lacuna_solver_destroy(solver);
    lacuna_matrix_destroy(A);
  }

  lacuna_status create() {
    return lacuna_matrix_create_distributed(MPI_COMM_WORLD, count, count, 0, array(own.offsets), array(own.columns),
                                            array(real_parts(own.values)), LACUNA_DEVICE, &A);
  }

  testing::AssertionResult fails(lacuna_status found, lacuna_status wanted, const std::string& words) const {
    const std::string text = lacuna_error_message();
    return testing::AssertionResult(found == wanted && text.find(words) != std::string::npos &&
                                    text.find(last_rank()) != std::string::npos)
           << found << ": " << text;
  }
};

TEST_F(SpreadFromC, AnOperatorAndAPreconditionerSpanTheRanks) {
  const Numbers exact = random(1).wholes(whole.rows);
  const std::vector<double> b = real_parts(part_of(multiply(whole, exact), rows));
  lacuna_spmv_plan* product = nullptr;
  lacuna_preconditioner_plan* cycle = nullptr;
  EXPECT_EQ(create(), LACUNA_SUCCESS);
  EXPECT_EQ(lacuna_spmv_plan_create(A, nullptr, &product), LACUNA_SUCCESS);
  const auto halve = [](void* context, lacuna_array x, lacuna_array y) {
    return lacuna_spmv_plan_apply(static_cast<lacuna_spmv_plan*>(context), 0.5, x, 0, y);
  };
  const lacuna_operator half{count, LACUNA_DOUBLE, LACUNA_DEVICE, halve, product};
  std::vector<double> x(count);
  EXPECT_EQ(lacuna_solver_create_matrix_free(&half, A, nullptr, nullptr, &solver), LACUNA_SUCCESS);
  EXPECT_EQ(lacuna_solver_solve(solver, array(b), array(x), nullptr), LACUNA_SUCCESS);
  for (std::int64_t i = 0; i < count; ++i) EXPECT_NEAR(x[i], 2 * exact[rows.first() + i].real(), 1e-5);

  EXPECT_EQ(lacuna_preconditioner_plan_create(A, nullptr, nullptr, &cycle), LACUNA_SUCCESS);
  EXPECT_EQ(lacuna_preconditioner_plan_apply(cycle, array(b), array(x)), LACUNA_SUCCESS);
  double squares = 0;
  for (std::int64_t i = 0; i < count; ++i) squares += std::norm(x[i] - exact[rows.first() + i]);
  EXPECT_LT(std::sqrt(world.sum(squares)), 0.4 * norm_of(exact));
  lacuna_preconditioner_plan_destroy(cycle);
  lacuna_spmv_plan_destroy(product);
}

TEST_F(SpreadFromC, SolvesAsCxxDoesAndFollowsNewValues) {
  const Numbers exact = random(1).wholes(whole.rows);
  const Numbers b = part_of(multiply(whole, exact), rows);
  const std::vector<double> ones(count, 1);
  lacuna_solver_options options{};
  options.near_null_space = array(ones);
  EXPECT_EQ(create(), LACUNA_SUCCESS);
  EXPECT_EQ(lacuna_solver_create_from_config(A, nullptr, &options, &solver), LACUNA_SUCCESS) << lacuna_error_message();
  const auto modes = vector(Numbers(count, 1));
  const auto expected = vector(Numbers(count));
  const lacuna::Solver<double> from_cxx(exec, spread(whole, rows, rows), {},
                                        {Dense<double>(modes.data(), count, 1), true});
  const SolveResult result = from_cxx.solve(exec, vector(b), expected);
  for (const double factor : {1.0, 2.0}) {
    EXPECT_EQ(lacuna_matrix_update_values(A, array(real_parts(plus(own.values, factor - 1, own.values)))),
              LACUNA_SUCCESS);
    std::vector<double> x(count);
    lacuna_solve_result found{};
    EXPECT_EQ(lacuna_solver_solve(solver, array(real_parts(b)), array(x), &found), LACUNA_SUCCESS);
    EXPECT_EQ(found.iterations, result.iterations);
    for (std::int64_t i = 0; i < count; ++i) EXPECT_NEAR(factor * x[i], exact[rows.first() + i].real(), 1e-6);
  }
}

TEST_F(SpreadFromC, AssemblesEntriesOfAnyRowAndMultiplies) {
  // Every rank adds 1 at (1, 3) of a 3 x 3 matrix whose rows the last rank owns, and whose columns the first.
  const std::int64_t own_rows = is_last() ? 3 : 0;
  const std::int64_t own_cols = world.rank() == 0 ? 3 : 0;
  EXPECT_EQ(
      lacuna_matrix_assemble_distributed(MPI_COMM_WORLD, own_rows, own_cols, 1, array<int>({1, -1, 2}),
                                         array<std::int64_t>({3, 1, -1}), array<double>({1, 5, 7}), LACUNA_DEVICE, &A),
      LACUNA_SUCCESS);
  lacuna_matrix_info info{};
  lacuna_matrix_get_info(A, &info);
  EXPECT_EQ(info.nnz, is_last() ? 1 : 0);
  lacuna_spmv_plan* plan = nullptr;
  EXPECT_EQ(lacuna_spmv_plan_create(A, nullptr, &plan), LACUNA_SUCCESS);
  std::vector<double> y(own_rows, 1);
  EXPECT_EQ(lacuna_spmv_plan_apply(plan, 2, array(std::vector<double>(own_cols, 10)), 1, array(y)), LACUNA_SUCCESS);
  EXPECT_EQ(y, is_last() ? std::vector<double>({1 + 20.0 * world.size(), 1, 1}) : std::vector<double>());
  y.resize(is_last() ? 4 : 0);
  EXPECT_TRUE(fails(lacuna_spmv_plan_apply(plan, 2, array(std::vector<double>(own_cols)), 1, array(y)),
                    LACUNA_ERROR_SHAPE, "y has 4"));
  lacuna_spmv_plan_destroy(plan);

  lacuna_matrix* other = nullptr;
  EXPECT_TRUE(
      fails(lacuna_matrix_assemble_distributed(MPI_COMM_WORLD, own_rows, own_cols, 1, array<int>({is_last() ? 0 : 1}),
                                               array<int>({1}), array<double>({1}), LACUNA_DEVICE, &other),
            LACUNA_ERROR_STRUCTURE, "row_indices is 0"));
  EXPECT_EQ(lacuna_spgemm(A, A, nullptr, &other), LACUNA_ERROR_ARGUMENT);
  EXPECT_EQ(other, nullptr);
}

TEST_F(SpreadFromC, AnErrorOfOneRankIsTheStatusOfAll) {
  const PlainCsr good = own;
  if (is_last()) own.columns.back() = 1000;
  EXPECT_TRUE(fails(create(), LACUNA_ERROR_STRUCTURE, "columns is 1000"));
  own = good;
  if (is_last()) own.offsets.pop_back();
  EXPECT_TRUE(fails(create(), LACUNA_ERROR_SHAPE, "offsets"));
  own = good;
  if (is_last()) own.values.back() = 0;
  EXPECT_EQ(create(), LACUNA_SUCCESS);
  EXPECT_TRUE(
      fails(lacuna_solver_create(A, LACUNA_CG, LACUNA_MULTIGRID, nullptr, &solver), LACUNA_ERROR_PIVOT, "diagonal"));
  EXPECT_EQ(lacuna_error_row(), 999);
  EXPECT_TRUE(fails(lacuna_solver_create_from_config(A, is_last() ? "{" : "", nullptr, &solver), LACUNA_ERROR_ARGUMENT,
                    "config"));
  const std::vector<double> values = real_parts(good.values);
  EXPECT_TRUE(fails(lacuna_matrix_update_values(A, is_last() ? array<double>({1}) : array(values)), LACUNA_ERROR_SHAPE,
                    "values has 1"));
  EXPECT_EQ(lacuna_matrix_update_values(A, array(values)), LACUNA_SUCCESS);
  EXPECT_EQ(lacuna_solver_create(A, LACUNA_CG, LACUNA_MULTIGRID, nullptr, &solver), LACUNA_SUCCESS);
  std::vector<double> x(count + (is_last() ? 1 : 0));
  EXPECT_TRUE(fails(lacuna_solver_solve(solver, array(std::vector<double>(count)), array(x), nullptr),
                    LACUNA_ERROR_SHAPE, "x has"));
}

}  // namespace
}  // namespace lacuna::test
