// Transposing, adding, scaling and permuting, and the Galerkin product.
#include "kernels/spgemm/plain_algebra.hpp"
#include "support/tools.hpp"

#include <lacuna/add.hpp>
#include <lacuna/galerkin.hpp>
#include <lacuna/permute.hpp>
#include <lacuna/scale.hpp>
#include <lacuna/transpose.hpp>

#include <numeric>

namespace lacuna::test {
namespace {

template <class Matrix>
using Algebra = MatrixTest<Matrix>;
TYPED_TEST_SUITE(Algebra, AllMatrices, MatrixName);

template <class Matrix>
using AlgebraContract = MatrixTest<Matrix>;
TYPED_TEST_SUITE(AlgebraContract, DoubleMatrices, MatrixName);

PlainCsr renewed(const PlainCsr& A, Random& random) { return with_values(A, random.wholes(A.values.size())); }

PlainCsr plain_sum(Number alpha, const PlainCsr& A, Number beta, const PlainCsr& B) {
  return by_rows(A.rows, A.cols, [&](int row) {
    PlainRow sums;
    for (const auto& [column, value] : row_of(A, row)) sums[column] += alpha * value;
    for (const auto& [column, value] : row_of(B, row)) sums[column] += beta * value;
    return sums;
  });
}

PlainCsr diagonal_matrix(const Numbers& elements) {
  const auto size = static_cast<int>(elements.size());
  return by_rows(size, size, [&](int row) { return PlainRow{{row, elements[row]}}; });
}

/// The matrix that, from the left, brings row `order[i]` to row i.
PlainCsr selection(const std::vector<int>& order) {
  const auto size = static_cast<int>(order.size());
  return by_rows(size, size, [&](int row) { return PlainRow{{order[row], 1}}; });
}

std::vector<int> any_order(int size, Random& random) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return order;
}

TYPED_TEST(Algebra, ATransposeFollowsNewValues) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    auto random = this->random(seed);
    const PlainCsr A = seed == 0 ? family("mesh:5", random) : random.any_matrix();
    for (const Operation operation : {Operation::transpose, Operation::conjugate_transpose}) {
      EXPECT_TRUE(same(to_plain(transpose(this->exec, this->matrix(A), operation)), operated(A, operation)));
      const auto given = this->matrix(A);
      TransposePlan plan(this->exec, given, operation);
      EXPECT_TRUE(given.nnz() == 0 || plan.matrix().columns().data() != given.columns().data());
      const PlainCsr next = renewed(A, random);
      plan.update_values(this->exec, this->vector(next.values));
      EXPECT_TRUE(same(to_plain(plan.matrix()), operated(next, operation)));
      plan.update_values(this->exec, this->matrix(A));
      EXPECT_TRUE(same(to_plain(plan.matrix()), operated(A, operation)));
    }
  }
}

TYPED_TEST(Algebra, ASumUnitesThePatterns) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    auto random = this->random(seed);
    const int cols = seed % 2 == 0 ? 30 : 3000;
    const PlainCsr A = uneven(random, 200, cols, 2000);
    const PlainCsr B = seed == 0 ? A : seed == 1 ? no_entries(200, cols) : uneven(random, 200, cols, 2000);
    const Number alpha = random.whole();
    const Number beta = random.whole();
    const auto scalar = converted<typename TestFixture::Scalar, Number>;
    EXPECT_TRUE(same(to_plain(add(this->exec, scalar(beta), this->matrix(B), scalar(alpha), this->matrix(A))),
                     plain_sum(alpha, A, beta, B)));
    AddPlan plan(this->exec, 1, this->matrix(A), -1, this->matrix(B));
    EXPECT_TRUE(same(to_plain(plan.matrix()), plain_sum(1, A, -1, B)));
    const PlainCsr next = renewed(B, random);
    plan.update_values(this->exec, scalar(alpha), this->vector(A.values), scalar(beta), this->vector(next.values));
    EXPECT_TRUE(same(to_plain(plan.matrix()), plain_sum(alpha, A, beta, next)));
    plan.update_values(this->exec, 3, this->matrix(A), 2, this->matrix(B));
    EXPECT_TRUE(same(to_plain(plan.matrix()), plain_sum(3, A, 2, B)));
  }
}

TYPED_TEST(Algebra, AFactorOfZeroLeavesItsValuesUnread) {
  const auto poison = this->matrix(from_table({{NAN, NAN, 0}}));
  const auto A = this->matrix(from_table({{0, 1, 2}}));
  EXPECT_EQ(download(add(this->exec, 0, poison, 2, A).values()), (Numbers{0, 2, 4}));
  EXPECT_EQ(download(add(this->exec, 2, A, 0, poison).values()), (Numbers{0, 2, 4}));
}

TYPED_TEST(Algebra, ScalingIsAProductWithDiagonalMatrices) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    auto random = this->random(seed);
    const PlainCsr A = random.any_matrix();
    const Numbers rows = random.wholes(A.rows);
    const Numbers columns = random.wholes(A.cols);
    const auto given = this->matrix(A);
    EXPECT_TRUE(same(to_plain(scale(this->exec, given, this->vector(rows), {})), times(diagonal_matrix(rows), A)));
    ScalePlan plan(this->exec, given, {}, this->vector(columns));
    EXPECT_TRUE(same(to_plain(plan.matrix()), times(A, diagonal_matrix(columns))));
    const PlainCsr next = renewed(A, random);
    plan.update_values(this->exec, this->vector(next.values), this->vector(rows), this->vector(columns));
    EXPECT_TRUE(same(to_plain(plan.matrix()), times(times(diagonal_matrix(rows), next), diagonal_matrix(columns))));
    plan.update_values(this->exec, given, {}, {});
    EXPECT_TRUE(same(to_plain(plan.matrix()), A));
  }
}

TYPED_TEST(Algebra, PermutingIsAProductWithPermutationMatrices) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    auto random = this->random(seed);
    const PlainCsr A = random.any_matrix();
    const auto rows = any_order(A.rows, random);
    const auto columns = any_order(A.cols, random);
    const PlainCsr left = selection(rows);
    const PlainCsr right = operated(selection(columns), Operation::transpose);
    const auto given = this->matrix(A);
    EXPECT_TRUE(same(to_plain(permute(this->exec, given, this->indices(rows), {})), times(left, A)));
    EXPECT_TRUE(same(to_plain(permute(this->exec, given, {}, this->indices(columns))), times(A, right)));
    PermutePlan plan(this->exec, given, this->indices(rows), this->indices(columns));
    const PlainCsr next = renewed(A, random);
    plan.update_values(this->exec, this->vector(next.values));
    EXPECT_TRUE(same(to_plain(plan.matrix()), times(times(left, next), right)));
    plan.update_values(this->exec, given);
    EXPECT_TRUE(same(to_plain(plan.matrix()), times(times(left, A), right)));
  }
}

TYPED_TEST(Algebra, AGalerkinProductFollowsNewValues) {
  auto random = this->random(1);
  const auto& exec = this->exec;
  // A square P with a symmetric pattern lends that to its transpose.
  for (const bool square : {false, true}) {
    const PlainCsr A = family("stencil27:6", random);
    const PlainCsr P = square ? family("stencil7:6", random) : uneven(random, A.rows, 40, 6);
    const PlainCsr R = uneven(random, 25, A.rows, 60);
    const auto adjoint = [](const PlainCsr& M) { return operated(M, Operation::conjugate_transpose); };
    EXPECT_TRUE(
        same(to_plain(galerkin(exec, this->matrix(R), this->matrix(A), this->matrix(P))), times(times(R, A), P)));
    EXPECT_TRUE(same(to_plain(galerkin(exec, this->matrix(A), this->matrix(P))), times(times(adjoint(P), A), P)));

    GalerkinPlan with_r(exec, this->matrix(R), this->matrix(A), this->matrix(P));
    GalerkinPlan without_r(exec, this->matrix(A), this->matrix(P));
    const PlainCsr next_r = renewed(R, random);
    const PlainCsr next_a = renewed(A, random);
    const PlainCsr next_p = renewed(P, random);
    with_r.update_values(exec, this->matrix(next_r), this->matrix(next_a), this->matrix(next_p));
    without_r.update_values(exec, this->matrix(next_a), this->matrix(next_p));
    EXPECT_TRUE(same(to_plain(with_r.matrix()), times(times(next_r, next_a), next_p)));
    EXPECT_TRUE(same(to_plain(with_r.restriction()), next_r));
    EXPECT_TRUE(same(to_plain(without_r.matrix()), times(times(adjoint(next_p), next_a), next_p)));
    EXPECT_TRUE(same(to_plain(without_r.restriction()), adjoint(next_p)));
  }
}

TYPED_TEST(Algebra, EmptyMatricesKeepTheirShapes) {
  for (const TypeParam& A :
       {TypeParam(), this->matrix(no_entries(0, 3)), this->matrix(no_entries(3, 0)), this->matrix(no_entries(2, 2))}) {
    const PlainCsr empty = no_entries(A.rows(), A.cols());
    EXPECT_EQ(to_plain(transpose(this->exec, A)), no_entries(A.cols(), A.rows()));
    EXPECT_EQ(to_plain(add(this->exec, 1, A, 1, A)), empty);
    EXPECT_EQ(to_plain(permute(this->exec, A, {}, {})), empty);
    const auto scaled = scale(this->exec, A, {}, {});
    EXPECT_EQ(std::tuple(scaled.rows(), scaled.cols(), scaled.nnz()), std::tuple(A.rows(), A.cols(), 0));
    EXPECT_EQ(to_plain(galerkin(this->exec, this->matrix(no_entries(A.rows(), A.rows())), A)),
              no_entries(A.cols(), A.cols()));
  }
}

TYPED_TEST(AlgebraContract, ARepeatOnlyLaunchesKernelsOnItsInstance) {
  auto random = this->random(2);
  const auto instance = own_instance<typename TypeParam::execution_space>();
  const auto A = this->matrix(family("rmat:8", random));
  const auto factors = this->vector(random.wholes(A.rows()));
  const auto order = this->indices(any_order(A.rows(), random));
  TransposePlan transposed(instance, A);
  AddPlan sum(instance, 1, A, 1, A);
  ScalePlan scaled(instance, A, factors, factors);
  PermutePlan permuted(instance, A, order, order);
  const auto repeat = [&](const auto& exec) {
    transposed.update_values(exec, A.values());
    sum.update_values(exec, 1, A.values(), 2, A.values());
    scaled.update_values(exec, A.values(), factors, factors);
    permuted.update_values(exec, A.values());
  };
  EXPECT_EQ(contract_breaches(instance, repeat), std::vector<std::string>{});
  GalerkinPlan coarse(instance, A, A);
  EXPECT_EQ(record([&] { coarse.update_values(instance, A, A); }).allocations, std::vector<std::string>{});
}

TYPED_TEST(AlgebraContract, BadArgumentsAreNamed) {
  const auto& exec = this->exec;
  const auto wide = this->matrix(from_table({{1, 2, 3}, {4, 5, 6}}));
  const auto A = this->matrix(from_table({{1, 2}, {3, 4}}));
  const auto unsorted = this->matrix({2, 2, {0, 1, 3}, {0, 1, 0}, {1, 1, 1}});
  EXPECT_TRUE(throws<ArgumentError>([&] { return transpose(exec, A, Operation::none); }, {"operation"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return add(exec, 1, A, 1, wide); }, {"2 x 2", "2 x 3"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return scale(exec, wide, {}, this->vector({1, 2})); }, {"column_factors"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return permute(exec, wide, this->indices({0, 1, 2}), {}); }, {"row_order"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        return permute(exec, wide, {}, this->indices({2, 0, 2}));
      },
      {"element 2 of column_order is 2", "element 0"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return permute(exec, wide, this->indices({0, -1}), {}); }, {"is -1"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return galerkin(exec, wide, A, A); }, {"R is 2 x 3", "A is 2 x 2"}));

  EXPECT_TRUE(throws<StructureError>([&] { return transpose(exec, unsorted); }, {"row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return add(exec, 1, A, 1, unsorted); }, {"B: row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return scale(exec, unsorted, {}, {}); }, {"row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return permute(exec, unsorted, {}, {}); }, {"row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return galerkin(exec, A, unsorted); }, {"P: row 1"}));
  EXPECT_TRUE(throws<StructureError>([&] { return galerkin(exec, unsorted, A, A); }, {"R: row 1"}));
}

TYPED_TEST(AlgebraContract, ARefusedRepeatChangesNothing) {
  const auto& exec = this->exec;
  const PlainCsr plain = from_table({{1, 0}, {0, 2}});
  const auto A = this->matrix(plain);
  const auto other = this->matrix(from_table({{0, 7}, {7, 0}}));
  // `update(values)` takes a matrix or its values.
  const auto expect_refusals = [&](const auto& plan, const auto& update) {
    EXPECT_TRUE(throws<StructureError>([&] { update(other); }, {"another pattern"}));
    EXPECT_TRUE(throws<ShapeError>([&] { update(this->vector({1, 2, 3})); }, {"3 values"}));
    EXPECT_TRUE(throws<ShapeError>([&] { update(plan.matrix().values()); }, {"overlap"}));
    EXPECT_EQ(to_plain(plan.matrix()), plain);
  };
  TransposePlan transposed(exec, A);
  expect_refusals(transposed, [&](const auto& given) { transposed.update_values(exec, given); });
  PermutePlan permuted(exec, A, {}, {});
  expect_refusals(permuted, [&](const auto& given) { permuted.update_values(exec, given); });
  ScalePlan scaled(exec, A, {}, {});
  expect_refusals(scaled, [&](const auto& given) { scaled.update_values(exec, given, {}, {}); });
  AddPlan sum(exec, 2, A, -1, A);
  expect_refusals(sum, [&](const auto& given) { sum.update_values(exec, 1, given, 1, given); });

  GalerkinPlan coarse(exec, A, A);
  EXPECT_TRUE(throws<StructureError>([&] { coarse.update_values(exec, A, other); }, {"P: ", "another pattern"}));
  EXPECT_TRUE(throws<ShapeError>([&] { coarse.update_values(exec, coarse.matrix(), A); }, {"overlap"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { coarse.update_values(exec, A, A, A); }, {"without an R"}));
  EXPECT_EQ(download(coarse.matrix().values()), (Numbers{1, 8}));
}

}  // namespace
}  // namespace lacuna::test
