#include "kernels/sweep/sweeps.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct Sweeps : SweepTest<Matrix> {};
TYPED_TEST_SUITE(Sweeps, AllMatrices, MatrixName);

TYPED_TEST(Sweeps, RowsCoupledOneWayOnly) {
  const auto A = this->matrix(from_rows({{{0, 2}, {1, 1}}, {{1, 2}, {2, 1}}, {{2, 2}}}));
  for (const SweepVariant variant : sweep_variants(this->exec)) {
    const GaussSeidel plan(this->exec, A, {.variant = variant});
    EXPECT_EQ(this->applied(plan, {3, 3, 2}), (Numbers{1, 1, 1})) << to_string(variant);
    EXPECT_EQ(plan.report().forward.levels, 1);
    EXPECT_EQ(plan.report().backward.levels, 3);
    EXPECT_EQ(plan.colors().size(), 0U);
  }
  const GaussSeidel colored(this->exec, A, {.order = Order::multicolor});
  EXPECT_EQ(download<int>(colored.colors()), (std::vector{0, 1, 0}));
}

TYPED_TEST(Sweeps, TheInPlaceFormReadsXAsItStands) {
  const auto A = this->matrix(from_rows({{{0, 2}, {1, 1}}, {{0, 1}, {1, 4}}}));
  for (const auto& options : all_sweep_options(this->exec)) {
    const GaussSeidel plan(this->exec, A, options);
    EXPECT_EQ(this->swept(plan, nullptr, {26, 18}, Direction::forward), (Numbers{4, 3.5})) << name_of(options);
    EXPECT_EQ(this->swept(plan, nullptr, {26, 18}), (Numbers{2.0625, -0.125})) << name_of(options);
  }
}

TYPED_TEST(Sweeps, AFullMatrixHasAColourForEachRowAndConverges) {
  Rows rows(130);
  for (int entry = 0; entry < 130 * 130; ++entry) rows[entry / 130][entry % 130] = entry % 131 == 0 ? 200 : -1;
  for (GaussSeidelOptions options : all_sweep_options(this->exec)) {
    options.sweeps = 30;
    const GaussSeidel plan(this->exec, this->matrix(from_rows(rows)), options);
    EXPECT_EQ(plan.report().colors, options.order == Order::multicolor ? 130 : 0);
    EXPECT_EQ(plan.report().forward.levels, 130);
    EXPECT_TRUE(this->matches(this->applied(plan, Numbers(130, 71)), Numbers(130, 1))) << name_of(options);
  }
}

TYPED_TEST(Sweeps, SeededUnsymmetricPatternsGiveTheSequentialIterates) {
  for (unsigned seed = 0; seed < or_briefly(36U, 6U); ++seed) {
    Random random = this->random(seed);
    const PlainCsr A = any_square(random);
    const Numbers b = multiply(A, random.wholes(A.rows));
    const Numbers guess = random.wholes(A.rows);
    for (GaussSeidelOptions options : all_sweep_options(this->exec, seed % 2 == 0 ? 1 : 1.25)) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << name_of(options));
      options.direction = static_cast<Direction>(seed / 2 % 3);
      options.sweeps = 1 + static_cast<int>(seed / 6 % 3);
      const GaussSeidel plan(this->exec, this->matrix(A), options);
      EXPECT_TRUE(this->matches(this->swept(plan, &b, guess), sequential_sweeps(A, &b, guess, options)));
      EXPECT_TRUE(this->matches(this->applied(plan, b), sequential_sweeps(A, &b, Numbers(A.rows), options)));
      if (options.order == Order::multicolor) {
        EXPECT_EQ(download<int>(plan.colors()), greedy_colors(A));
      }

      // In place, x shrinks with each pass, so it is held to the size that it had.
      options.direction = static_cast<Direction>((seed / 2 + 1) % 3);
      options.sweeps = 1 + static_cast<int>(seed / 18);
      Numbers found = this->swept(plan, nullptr, guess, options.direction, options.sweeps);
      Numbers expected = sequential_sweeps(A, nullptr, guess, options);
      found.emplace_back(0.1);
      expected.emplace_back(0.1);
      EXPECT_TRUE(this->matches(found, expected));
    }
  }
}

/// These are large enough for threads and teams to wait for each other.
TYPED_TEST(Sweeps, EachFamilyGivesTheSequentialIterates) {
  for (const char* name :
       {"stencil7:24", "stencil27:16", "fem3:9", "mesh:20", "rmat:12", "chains:30000", "circuit:8000"}) {
    const auto A = generate<typename TestFixture::Scalar, int, typename TestFixture::Offset>(
        this->exec, parse_generator(std::string(name) + ":unsymmetric"));
    const PlainCsr plain = to_plain(A);
    const Numbers guess = this->random(1).wholes(A.rows());
    const Numbers b = this->random(2).wholes(A.rows());
    for (const auto& options : all_sweep_options(this->exec)) {
      const GaussSeidel plan(this->exec, A, options);
      EXPECT_TRUE(this->matches(this->swept(plan, &b, guess), sequential_sweeps(plain, &b, guess, options)))
          << name << ", " << name_of(options);
      if (options.order == Order::natural) {
        EXPECT_EQ(plan.report().backward.levels, count_levels(plain, Triangle::upper)) << name;
      }
    }
  }
}

TYPED_TEST(Sweeps, AsAPreconditionerItIsHermitian) {
  constexpr int size = 40;
  Random random = this->random(4);
  Rows rows(size);
  for (int row = 0; row < size; ++row) {
    const int other = random.below(size);
    rows[other][row] = std::conj(rows[row][other] = random.whole());
    rows[(row + 1) % size][row] = std::conj(rows[row][(row + 1) % size] = random.whole());
  }
  for (int row = 0; row < size; ++row) rows[row][row] = 3.0 * static_cast<double>(rows[row].size());
  for (GaussSeidelOptions options : all_sweep_options(this->exec, 1.5)) {
    options.sweeps = 2;
    const GaussSeidel plan(this->exec, this->matrix(from_rows(rows)), options);
    Numbers inverse;
    for (int column = 0; column < size; ++column) {
      Numbers unit(size);
      unit[column] = 1;
      const Numbers image = this->applied(plan, unit);
      inverse.insert(inverse.end(), image.begin(), image.end());
    }
    Numbers mirrored;
    for (int i = 0; i < size * size; ++i) mirrored.push_back(std::conj(inverse[i % size * size + i / size]));
    EXPECT_TRUE(this->matches(inverse, mirrored)) << name_of(options);
    EXPECT_GT(inverse[0].real(), 0);
  }
}

TYPED_TEST(Sweeps, NewValuesAreUsedAndRefusedOnesAreNot) {
  Random random = this->random(5);
  const PlainCsr first = tridiagonal(600, 1, 4, 2);
  const PlainCsr second = tridiagonal(600, -2, 8, 3);
  const Numbers b = random.wholes(600);
  for (const auto& options : all_sweep_options(this->exec)) {
    GaussSeidel plan(this->exec, this->matrix(first), options);
    plan.update_values(this->exec, this->matrix(second));
    const auto updating = [&](const PlainCsr& A) {
      return [&, A] { plan.update_values(this->exec, this->matrix(A)); };
    };
    EXPECT_TRUE(throws<PivotError>(updating(tridiagonal(600, 1, 0, 1)), {"row 0 "}));
    EXPECT_TRUE(throws<StructureError>(updating(tridiagonal(599, 1, 1, 1)), {"599 x 599"}));
    EXPECT_TRUE(this->matches(this->swept(plan, &b, b), sequential_sweeps(second, &b, b, options))) << name_of(options);
  }
}

template <class Matrix>
struct SweepErrors : SweepTest<Matrix> {};
TYPED_TEST_SUITE(SweepErrors, DoubleMatrices, MatrixName);

TYPED_TEST(SweepErrors, AZeroOrMissingDiagonalNamesItsRow) {
  for (const auto& options : all_sweep_options(this->exec)) {
    for (const bool stored : {true, false}) {
      Rows rows = {{{0, 2}, {1, 1}}, {{0, 1}}};
      if (stored) rows[1][1] = 0;
      try {
        const GaussSeidel plan(this->exec, this->matrix(from_rows(rows)), options);
        ADD_FAILURE() << "nothing was thrown";
      } catch (const PivotError& error) {
        EXPECT_EQ(error.row(), 1);
        EXPECT_TRUE(std::string(error.what())
                        .starts_with(stored ? "GaussSeidel: row 1 has a zero" : "GaussSeidel: row 1 has no"));
      }
    }
  }
}

TYPED_TEST(SweepErrors, BadOptionsAndVectorsAreRefused) {
  const auto A = this->matrix(tridiagonal(2, 1, 4, 1));
  const auto planning = [&](GaussSeidelOptions options) {
    return [&, options] { return GaussSeidel(this->exec, A, options); };
  };
  for (const double relaxation : {0.0, 2.0, -1.0, double{NAN}}) {
    EXPECT_TRUE(throws<ArgumentError>(planning({.relaxation = relaxation}), {"relaxation is"}));
  }
  EXPECT_TRUE(throws<ArgumentError>(planning({.sweeps = -1}), {"sweeps is -1"}));
  EXPECT_TRUE(
      throws<ArgumentError>(planning({.order = Order::multicolor, .variant = SweepVariant::polled}), {"polled"}));

  const GaussSeidel plan(this->exec, A);
  const auto b = this->vector({1, 2});
  const auto x = this->vector({3, 4});
  EXPECT_TRUE(throws<ArgumentError>([&] { plan.sweep(this->exec, b, x, Direction::forward, -2); }, {"sweeps is -2"}));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.sweep(this->exec, this->vector({1}), x); }, {"b has 1 elements"}));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.apply(this->exec, x, x); }, {"x is b"}));
  EXPECT_EQ(download(x), (Numbers{3, 4}));
}

TYPED_TEST(SweepErrors, NoSweepsNoRowsAndNoCouplingAreNoErrors) {
  const Numbers b = {2, 8};
  for (const auto& options : all_sweep_options(this->exec)) {
    const GaussSeidel plan(this->exec, this->matrix(from_rows({{{0, 2}}, {{1, 4}}})), options);
    EXPECT_EQ(this->swept(plan, &b, {3, 4}, Direction::symmetric, 0), (Numbers{3, 4}));
    EXPECT_EQ(this->applied(plan, b, Direction::symmetric, 0), (Numbers{0, 0}));
    EXPECT_EQ(this->swept(plan, &b, {NAN, NAN}, Direction::symmetric, 2), (Numbers{1, 2})) << name_of(options);
    EXPECT_EQ(this->applied(GaussSeidel(this->exec, TypeParam(), options), {}), Numbers{});
  }
}

}  // namespace
}  // namespace lacuna::test
