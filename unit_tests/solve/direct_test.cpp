// The factors from SuperLU, what they will cost, and when the automatic choice turns to them.
#include "solve/direct/fill_count.hpp"
#include "solve/direct/matching.hpp"
#include "solve/model_problems.hpp"
#include "support/public_files.hpp"
#include "support/tools.hpp"

#include <lacuna/lu.hpp>

#include <set>

namespace lacuna::test {
namespace {

template <class Matrix>
using DirectChoices = ModelTest<Matrix>;
TYPED_TEST_SUITE(DirectChoices, DoubleMatrices, MatrixName);

/// Indefinite, so that no preconditioner but the factors suits it.
PlainCsr standing_waves() { return bilinear(70, 1, -0.7); }

TEST(FillCount, IsThatOfAnEliminationOnADenseTable) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed, false);
    const PlainCsr A = random.matrix(std::vector<int>(25, 2), 25);
    std::vector<int> places(A.rows);
    std::iota(places.begin(), places.end(), 0);
    random.shuffle(places);
    const bool on_diagonal = seed % 2 == 0;
    const PlainCsr graph = on_diagonal ? A : times(A, operated(A, Operation::transpose));
    std::vector<std::set<int>> later(A.rows);
    for (int row = 0; row < A.rows; ++row) {
      for (const auto& [column, value] : row_of(graph, row)) {
        if (column != row) later[std::min(places[row], places[column])].insert(std::max(places[row], places[column]));
      }
    }
    detail::FactorCost expected;
    for (const std::set<int>& column : later) {
      for (const int row : column) later[row].insert(column.upper_bound(row), column.end());
      const auto length = static_cast<double>(column.size());
      expected = {expected.entries + 1 + 2 * length, expected.operations + 2 * length * length};
    }
    const detail::FactorCost found =
        detail::count_fill({{A.offsets.begin(), A.offsets.end()}, A.columns}, places, on_diagonal, {1e9, 1e9});
    EXPECT_EQ(found.entries, expected.entries);
    EXPECT_EQ(found.operations, expected.operations);
  }
}

TEST(Matching, HasTheGreatestProductOfAnyPermutation) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const PlainCsr A = Random(seed, false).matrix(std::vector<int>(6, 2 + static_cast<int>(seed % 3)), 6);
    std::vector<double> sizes = random_scales(static_cast<int>(A.values.size() + seed), 2);
    sizes.resize(A.values.size());
    for (double& size : sizes) size /= 100;
    const PlainCsr sized = with_values(A, {sizes.begin(), sizes.end()});
    const auto product = [&](const std::vector<int>& row_of_column) {
      double all = 1;
      for (int column = 0; column < 6; ++column) all *= row_of(sized, row_of_column[column])[column].real();
      return all;
    };
    double greatest = 0;
    std::vector<int> order = {0, 1, 2, 3, 4, 5};
    do {
      greatest = std::max(greatest, product(order));
    } while (std::next_permutation(order.begin(), order.end()));
    const detail::Matching found = detail::match_largest({{A.offsets.begin(), A.offsets.end()}, A.columns}, sizes);
    ASSERT_EQ(found.unmatched.has_value(), greatest == 0);
    if (found.unmatched) continue;
    EXPECT_NEAR(product(found.row_of_column) / greatest, 1, 1e-12);
    for (int row = 0; row < 6; ++row) {
      for (const auto& [column, size] : row_of(sized, row)) {
        const double scaled = size.real() * std::exp2(found.row_exponents[row] + found.column_exponents[column]);
        EXPECT_LE(found.row_of_column[column] == row ? std::abs(scaled - 1) : scaled - 1, 1e-12);
      }
    }
  }
}

TEST(Matching, EndsOnAChainThatEverySearchWouldWalkBackAlong) {
  const PlainCsr A = tridiagonal(200000, 6, 2, 4);
  std::vector<double> sizes;
  for (const Number& value : A.values) sizes.push_back(value.real());
  const auto found = detail::match_largest({{A.offsets.begin(), A.offsets.end()}, A.columns}, sizes);
  ASSERT_FALSE(found.unmatched);
  EXPECT_EQ(std::ssize(std::set(found.row_of_column.begin(), found.row_of_column.end())), A.rows);
}

TYPED_TEST(DirectChoices, AreGivenUpEarlyAndSayWhatToTryIfThereIsNoSolution) {
  // One row is zero, so no x matches this b.
  const PlainCsr flow = recirculation(50, 1e-4);
  const PlainCsr A = changed(flow, [&](int i, int, Number value) { return i == flow.rows / 2 ? 0 : value; });
  std::int64_t iterations = 0;
  const auto solver = this->chosen(A, {}, {.monitor = [&](const SolveProgress&) { ++iterations; }});
  const SolveResult result = solver.solve(this->exec, this->vector(Numbers(A.rows, 1)), this->vector(Numbers(A.rows)));
  EXPECT_FALSE(result.converged());
  EXPECT_LE(result.relative_residual, 1);
  EXPECT_LT(iterations, 3000);
  const std::string text = to_string(solver.report());
  EXPECT_NE(text.find("1 zeros on its diagonal"), std::string::npos) << text;
  EXPECT_NE(text.find("what to try: "), std::string::npos) << text;
  EXPECT_EQ(solver.report().advice.find("row 1250 is zero") != std::string::npos, has_superlu) << text;
}

TYPED_TEST(DirectChoices, GiveTheBestSlowMethodAllItsIterationsIfNoOtherIsLeft) {
  // With one level, multigrid is only a smoother.
  const PlainCsr A = tridiagonal(6000, -1, 2, -1);
  const auto solver =
      this->chosen(A, R"({"type": "cg", "relative_tolerance": 1e-12, "preconditioner": {"max_levels": 1}})");
  EXPECT_GT(this->expect_finds_x(solver, A), 1000);
  EXPECT_EQ(solver.report().tried_first.size(), 2);
  EXPECT_NE(solver.report().reason.find("most promising"), std::string::npos);
  this->expect_finds_x(solver, A);
  EXPECT_TRUE(solver.report().tried_first.empty());
}

#ifdef LACUNA_ENABLE_SUPERLU

template <class Matrix>
using PivotedFactors = ModelTest<Matrix>;
TYPED_TEST_SUITE(PivotedFactors, AllMatrices, MatrixName);

TYPED_TEST(PivotedFactors, InvertShuffledAndScaledRows) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    auto random = this->random(seed);
    const PlainCsr dominant = any_square(random);
    const auto scales = random_scales(dominant.rows, 8);
    Rows rows;
    for (int row = 0; row < dominant.rows; ++row) rows.push_back(row_of(dominant, row));
    if (seed % 4 > 0) random.shuffle(rows);
    const PlainCsr A = changed(from_rows(rows), [&](int i, int, Number value) { return value * scales[i]; });
    const auto matrix = this->matrix(A);
    const Numbers x = random.wholes(A.rows);
    if (A.rows == 0) continue;
    EXPECT_LT(error_in(this->applied(Lu(this->exec, matrix), multiply(A, x)), x), 1e3 * this->epsilon) << seed;
    EXPECT_LE(this->expect_finds_x(Gmres(this->exec, SpmvPlan(this->exec, matrix), Ilut(this->exec, matrix)), A), 10);
  }
}

TYPED_TEST(PivotedFactors, SurviveSingularMatrices) {
  int refused = 0;
  for (unsigned seed = 0; seed < or_briefly(300U, 10U); ++seed) {
    auto random = this->random(seed);
    const int size = 2 + static_cast<int>(seed % 40);
    PlainCsr A = random.matrix(std::vector<int>(size, std::min(size, 1 + static_cast<int>(seed % 5))), size);
    if (seed % 2 == 0) A = with_values(A, Numbers(A.values.size(), 1));
    for (const char* const type : {"lu", "ilut"}) {
      try {
        const auto solver = this->chosen(A, Config("gmres").set("preconditioner", type));
        const Numbers b = random.wholes(size);
        const auto x = this->vector(Numbers(size));
        if (solver.solve(this->exec, this->vector(b), x).converged() && norm_of(b) > 0) {
          EXPECT_LT(relative_residual(A, b, download(x)), 1e3 * this->default_tolerance);
        }
      } catch (const PivotError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
}

TYPED_TEST(DirectChoices, NameWhatCannotBeFactoredAndKeepTheOldFactors) {
  const auto refuses = [&](const std::vector<Numbers>& table, const char* cause) {
    return throws<PivotError>([&] { Lu(this->exec, this->matrix(from_table(table))); }, {"Lu: ", cause});
  };
  EXPECT_TRUE(refuses({{1, 2}, {0, 0}}, "row 1 is zero"));
  EXPECT_TRUE(refuses({{0, 2}, {0, 1}}, "column 0 is zero"));
  EXPECT_TRUE(refuses({{1, 2}, {2, 4}}, "depends on others"));
  EXPECT_TRUE(refuses({{1, 2}, {INFINITY, 4}}, "row 1 is not finite"));
  EXPECT_TRUE(throws<MemoryError>([&] { Lu(this->exec, this->matrix(standing_waves()), {1e5}); }, {"max_operations"}));
  EXPECT_TRUE(
      throws<ArgumentError>([] { validate(R"({"type": "direct", "preconditioner": "ilu0"})"); }, {"must be lu"}));

  Lu M(this->exec, this->matrix(from_table({{1, 2}, {2, 8}})));
  EXPECT_THROW(M.update_values(this->exec, this->matrix(from_table({{1, 2}, {2, 4}}))), PivotError);
  EXPECT_EQ(this->applied(M, {3, 10}), Numbers({1, 1}));
  M.update_values(this->exec, this->matrix(from_table({{1, 1}, {1, -1}})));
  EXPECT_EQ(this->applied(M, {3, 1}), Numbers({2, 1}));
}

TYPED_TEST(DirectChoices, TurnToTheFactorsOnceIteratingFailsAndStayWithThem) {
  const PlainCsr A = standing_waves();
  std::int64_t iterations = 0;
  auto solver = this->chosen(A, {}, {.monitor = [&](const SolveProgress&) { ++iterations; }});
  EXPECT_LE(this->expect_finds_x(solver, A, 0.1), 2);
  EXPECT_LT(iterations, 1000);
  EXPECT_TRUE(to_string(solver.report()).starts_with("direct with lu, since iterating has failed"))
      << to_string(solver.report());
  EXPECT_LE(this->expect_finds_x(this->chosen(A, solver.config()), A, 0.1), 2);

  const PlainCsr next = bilinear(70, 1, -0.8);
  solver.update_values(this->exec, this->matrix(next));
  iterations = 0;
  this->expect_finds_x(solver, next, 0.1);
  EXPECT_LE(iterations, 3);
}

TYPED_TEST(DirectChoices, FactorAnArrowWithoutFill) {
  Rows rows(30000);
  for (int row = 0; row < std::ssize(rows); ++row) {
    rows[row][0] = rows[0][row] = 1;
    rows[row][row] = 3;
  }
  const PlainCsr A = from_rows(rows);
  this->expect_finds_x(
      this->chosen(A, R"({"type": "direct", "preconditioner": {"type": "lu", "max_operations": 1e6}})"), A, 1);
}

/// A band with the same entries in every row, and a border of ones with a zero or a one in its corner.
PlainCsr bordered(int size, const std::vector<double>& band, double corner) {
  Rows rows(size);
  for (int row = 0; row < size - 1; ++row) {
    for (int column = row - static_cast<int>(band.size() / 2); const double value : band) {
      if (column >= 0 && column < size - 1) rows[row][column] = value;
      ++column;
    }
    rows[row][size - 1] = rows[size - 1][row] = 1;
  }
  rows[size - 1][size - 1] = corner;
  return from_rows(rows);
}

TYPED_TEST(DirectChoices, FactorAConstraintOnTheMeanWithoutFill) {
  const PlainCsr A = bordered(5000, {-1, 4, -1}, 0);
  const auto matrix = this->matrix(A);
  EXPECT_LT(record([&] { return Lu(this->exec, matrix); }).largest_allocation, 20 * matrix.bytes());
  this->expect_finds_x(this->chosen(A, "direct"), A, 1);
  this->expect_finds_x(this->chosen(A, R"({"type": "gmres", "preconditioner": "ilut"})"), A);
}

TYPED_TEST(DirectChoices, PivotFullyWhereFavouredPivotsWouldGrow) {
  // Multiple shooting for two unknowns, with a condition that joins both ends.
  Rows shooting(3000);
  for (int row = 0; row < std::ssize(shooting); ++row) {
    constexpr double step[2][2] = {{-1.364, 0.669}, {-0.519, -0.59}};
    shooting[row][row] = 1;
    if (row < 2) shooting[row][row + 2998] = 1;
    for (int k = 0; k < 2 && row >= 2; ++k) shooting[row][row / 2 * 2 - 2 + k] = step[row % 2][k];
  }
  for (const PlainCsr& A : {from_rows(shooting), bordered(3000, {0.22, -6.866, -11.909, -0.121, 7.049}, 1)})
    EXPECT_LE(this->expect_finds_x(this->chosen(A, "direct"), A), 2);
}

template <class Matrix>
using PublicFilesByDefault = PublicFiles<Matrix>;
TYPED_TEST_SUITE(PublicFilesByDefault, DoubleMatrices, MatrixName);

TYPED_TEST(PublicFilesByDefault, AreSolvedWhereNoPreconditionerSuits) {
  for (const char* const name : {"bayer10", "bips98_606", "cavity14", "Goodwin_010", "adder_dcop_05", "sherman3"}) {
    const auto A = this->read(FileReader(this->data + "/matrices/" + name + ".mtx.gz"));
    const PlainCsr plain = to_plain(A);
    const Numbers b = multiply(plain, index_vector(A.rows()));
    const auto x = this->vector(Numbers(b.size()));
    EXPECT_TRUE(Solver(this->exec, A).solve(this->exec, this->vector(b), x).converged()) << name;
    EXPECT_LE(relative_residual(plain, b, download(x)), 1.001e-8) << name;
  }
}

#else

TYPED_TEST(DirectChoices, SayThatTheyNeedSuperLu) {
  EXPECT_TRUE(
      throws<ArgumentError>([&] { return this->chosen(standing_waves(), "direct"); }, {"LACUNA_ENABLE_SUPERLU"}));
}

#endif

}  // namespace
}  // namespace lacuna::test
