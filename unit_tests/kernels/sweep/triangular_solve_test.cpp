#include "kernels/sweep/sweeps.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct Triangular : SweepTest<Matrix> {};
TYPED_TEST_SUITE(Triangular, AllMatrices, MatrixName);

TYPED_TEST(Triangular, AUnitDiagonalNeedNotBeStoredAndIsNotRead) {
  for (const Rows& rows : {Rows{{}, {{0, 2}}, {{1, 3}}}, Rows{{{0, 0}, {2, NAN}}, {{0, 2}, {1, NAN}}, {{1, 3}}}}) {
    const PlainCsr A = from_rows(rows);
    for (const SweepVariant variant : sweep_variants(this->exec)) {
      const TriangularSolve lower(this->exec, this->matrix(A), {.diagonal = Diagonal::unit, .variant = variant});
      EXPECT_EQ(this->applied(lower, {1, 4, 9}), (Numbers{1, 2, 3})) << to_string(variant);
      EXPECT_EQ(lower.report().levels, 3);
      const TriangularSolve upper(this->exec, this->matrix(operated(A, Operation::transpose)),
                                  {.triangle = Triangle::upper, .diagonal = Diagonal::unit, .variant = variant});
      EXPECT_EQ(this->applied(upper, {5, 11, 3}), (Numbers{1, 2, 3})) << to_string(variant);
    }
  }
}

TYPED_TEST(Triangular, SeededPatternsGiveTheSequentialSolution) {
  for (unsigned seed = 0; seed < or_briefly(48U, 12U); ++seed) {
    Random random = this->random(seed);
    PlainCsr A = any_square(random);
    TriangularOptions options{.triangle = static_cast<Triangle>(seed % 2),
                              .diagonal = static_cast<Diagonal>(seed / 2 % 2),
                              .operation = static_cast<Operation>(seed / 4 % 3)};
    if (options.diagonal == Diagonal::unit) {
      for (int row = 0; row < A.rows; ++row) {
        const double scale =
            std::exp2(-std::ceil(std::log2(4.0 * static_cast<double>(A.offsets[row + 1] - A.offsets[row]))));
        for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1]; ++k) A.values[k] *= scale;
      }
    }
    const Numbers b = random.wholes(A.rows);
    const Numbers expected = sequential_solve(A, b, options);
    const int levels = count_levels(A, options.triangle);
    for (const SweepVariant variant : sweep_variants(this->exec)) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << to_string(variant));
      options.variant = variant;
      const TriangularSolve plan(this->exec, this->matrix(A), options);
      EXPECT_TRUE(this->matches(this->applied(plan, b), expected));
      const auto x = this->vector(b);
      plan.apply(this->exec, x, x);
      EXPECT_TRUE(this->matches(download(x), expected));
      EXPECT_EQ(plan.report().levels, levels);
      EXPECT_EQ(plan.report().parallelism, 1.0 * A.rows / levels);
      EXPECT_TRUE(variant == SweepVariant::automatic || plan.report().variant == variant);
    }
  }
}

/// Whole numbers throughout, so that one lost entry of a long row shows in any precision.
TYPED_TEST(Triangular, RowsAtEachLimitOfLengthLoseNoEntry) {
  constexpr int free_rows = 9000;
  Random random = this->random(1);
  Rows rows(free_rows);
  for (const int limit : {8, 16, 32, 64, 128, 256, 512, 8192}) {
    for (const int length : {limit - 1, limit, limit + 1, limit + 1}) {
      auto& row = rows.emplace_back();
      while (std::ssize(row) < length) row[random.below(free_rows)] = random.whole();
    }
  }
  auto& last = rows.emplace_back();
  for (int column = 0; column + 1 < std::ssize(rows); ++column) last[column] = 1;
  const PlainCsr A = from_rows(rows);
  const Numbers x = random.wholes(A.rows);
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    const TriangularSolve plan(this->exec, this->matrix(A), {.diagonal = Diagonal::unit, .variant = variant});
    for (int repeat = 0; repeat < 2; ++repeat)
      EXPECT_EQ(this->applied(plan, multiply(1, A, x, 1, x)), x) << to_string(variant);
  }
}

TYPED_TEST(Triangular, SeveralRightHandSidesInAnyLayout) {
  using Scalar = typename TestFixture::Scalar;
  using Space = typename TestFixture::Space;
  Random random = this->random(2);
  std::vector<int> lengths(700, 5);
  lengths[650] = lengths[20] = 2000;
  const PlainCsr with_pieces = random_square(random, lengths, 700);
  const PlainCsr shared = shared_by_threads();
  for (const int count : {0, 1, 2, 3, 8, 19}) {
    const PlainCsr& A = count == 2 ? shared : with_pieces;
    TriangularOptions options{.triangle = static_cast<Triangle>(count % 2)};
    Numbers b;
    Numbers by_columns;
    Numbers by_rows(static_cast<std::size_t>(A.rows) * count);
    for (int vector = 0; vector < count; ++vector) {
      const Numbers one = random.wholes(A.rows);
      const Numbers solution = sequential_solve(A, one, options);
      b.insert(b.end(), one.begin(), one.end());
      by_columns.insert(by_columns.end(), solution.begin(), solution.end());
      for (int row = 0; row < A.rows; ++row) by_rows[row * count + vector] = solution[row];
    }
    for (const SweepVariant variant : sweep_variants(this->exec)) {
      SCOPED_TRACE(testing::Message() << count << " vectors, " << to_string(variant));
      options.variant = variant;
      const TriangularSolve plan(this->exec, this->matrix(A), options);
      const auto input = this->vector(b);
      const auto output = this->vector(Numbers(b.size(), NAN));
      const Dense<Scalar, Space> columns(input.data(), A.rows, count);
      plan.apply(this->exec, columns, Kokkos::View<Scalar**, Kokkos::LayoutRight, Space>(output.data(), A.rows, count));
      EXPECT_TRUE(this->matches(download(output), by_rows));
      plan.apply(this->exec, columns, columns);
      EXPECT_TRUE(this->matches(download(input), by_columns));
    }
  }
}

/// Each row doubles the error of the one before it, and 49 times its rounded reciprocal is not 1.
TYPED_TEST(Triangular, AnExactQuotientComesOutExact) {
  if (is_complex<typename TestFixture::Scalar>) GTEST_SKIP() << "a complex quotient rounds several times";
  Numbers b(60, -49);
  b[0] = 49;
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    const TriangularSolve plan(this->exec, this->matrix(tridiagonal(60, -98, 49, 0)), {.variant = variant});
    EXPECT_EQ(this->applied(plan, b), Numbers(60, 1)) << to_string(variant);
  }
}

TYPED_TEST(Triangular, NewValuesAreUsedAndRefusedOnesAreNot) {
  Random random = this->random(3);
  const PlainCsr first = random_square(random, std::vector<int>(400, 6), 50);
  PlainCsr second = first;
  for (Number& value : second.values) value *= random.below(2) == 0 ? 1 : -1;
  PlainCsr singular = first;
  singular.values[std::find(&first.columns[first.offsets[77]], &first.columns.back(), 77) - first.columns.data()] = 0;
  const Numbers b = random.wholes(400);
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    for (const Operation operation : {Operation::none, Operation::conjugate_transpose}) {
      const TriangularOptions options{.operation = operation, .variant = variant};
      TriangularSolve plan(this->exec, this->matrix(first), options);
      plan.update_values(this->exec, this->matrix(second));
      EXPECT_TRUE(throws<PivotError>([&] { plan.update_values(this->exec, this->matrix(singular)); }, {"row 77 "}));
      EXPECT_TRUE(throws<StructureError>(
          [&] { plan.update_values(this->exec, this->matrix(operated(first, Operation::transpose))); },
          {"another pattern"}));
      EXPECT_TRUE(this->matches(this->applied(plan, b), sequential_solve(second, b, options))) << to_string(variant);
    }
  }
}

TYPED_TEST(Triangular, ADiagonalAtEitherEndOfTheRangeIsDividedBy) {
  using Limits = std::numeric_limits<RealOf<typename TestFixture::Scalar>>;
  const double tiny = 4 * Limits::denorm_min();
  const double huge = std::ldexp(1.5, Limits::max_exponent - 1);
  const auto A = this->matrix(from_rows({{{0, tiny}}, {{1, huge}}}));
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    const TriangularSolve plan(this->exec, A, {.variant = variant});
    EXPECT_EQ(this->applied(plan, {3 * tiny, huge}), (Numbers{3, 1})) << to_string(variant);
  }
}

template <class Matrix>
struct TriangularErrors : SweepTest<Matrix> {};
TYPED_TEST_SUITE(TriangularErrors, DoubleMatrices, MatrixName);

TYPED_TEST(TriangularErrors, BadMatricesAreRefusedWithTheCause) {
  const auto plan_for = [&](const PlainCsr& A, TriangularOptions options = {}) {
    return [this, A, options] { return TriangularSolve(this->exec, this->matrix(A), options); };
  };
  EXPECT_TRUE(throws<ShapeError>(plan_for({1, 2, {0, 1}, {0}, {1}}), {"1 x 2", "square"}));
  EXPECT_TRUE(throws<StructureError>(plan_for({2, 2, {0, 1, 3}, {0, 1, 0}, {1, 1, 1}}), {"row 1"}));
  EXPECT_TRUE(throws<PivotError>(plan_for(from_rows({{{0, 1}}, {{0, 1}}, {}})), {"row 1 has no diagonal entry"}));
  EXPECT_TRUE(throws<PivotError>(plan_for(from_rows({{{0, 1}}, {{1, -0.0}}}), {.operation = Operation::transpose}),
                                 {"row 1 has a zero"}));
  EXPECT_TRUE(throws<ArgumentError>(plan_for({}, {.variant = static_cast<SweepVariant>(9)}), {"no variant 9"}));
}

TYPED_TEST(TriangularErrors, BadVectorsAreRefusedAndLeftAlone) {
  using Dense = Dense<double, typename TestFixture::Space>;
  const auto A = this->matrix(from_rows({{{0, 2}}, {{1, 4}}}));
  const TriangularSolve plan(this->exec, A);
  const auto all = this->vector({1, 2, 3, 4, 5, 6});
  const auto part = [&](int first, int last) { return Kokkos::subview(all, std::pair(first, last)); };
  const auto solving = [&](const auto& b, const auto& x) { return [&, b, x] { plan.apply(this->exec, b, x); }; };
  EXPECT_TRUE(throws<ShapeError>(solving(part(0, 3), part(4, 6)), {"b has 3 elements", "needs 2"}));
  EXPECT_TRUE(throws<ShapeError>(solving(part(0, 2), part(5, 6)), {"x has 1 elements"}));
  EXPECT_TRUE(throws<ShapeError>(solving(part(0, 2), part(1, 3)), {"x overlaps b"}));
  EXPECT_TRUE(throws<ShapeError>(solving(part(0, 2), A.values()), {"values of the matrix"}));
  EXPECT_TRUE(throws<ShapeError>(solving(Dense(all.data(), 2, 2), Dense(all.data() + 4, 2, 1)), {"2 x 1", "2 x 2"}));
  EXPECT_TRUE(throws<ShapeError>(solving(Dense(all.data(), 2, 2), Dense(all.data() + 2, 2, 2)), {"x overlaps b"}));
  EXPECT_EQ(download(all), (Numbers{1, 2, 3, 4, 5, 6}));
}

TYPED_TEST(TriangularErrors, AMatrixWithNoRowsOrNoEntriesIsNoError) {
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    const TriangularOptions options{.diagonal = Diagonal::unit, .operation = Operation::transpose, .variant = variant};
    TriangularSolve none(this->exec, TypeParam(), options);
    none.update_values(this->exec, TypeParam());
    EXPECT_EQ(this->applied(none, {}), Numbers{});
    EXPECT_EQ(none.report().levels, 0);
    const TriangularSolve identity(this->exec, TypeParam(3, 3, {}, {}, {}), options);
    EXPECT_EQ(this->applied(identity, {1, 2, 3}), (Numbers{1, 2, 3}));
  }
}

}  // namespace
}  // namespace lacuna::test
