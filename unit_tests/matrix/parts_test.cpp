// Assembly that skips entries, Dirichlet conditions, the diagonal and submatrices.
#include "solve/systems.hpp"

#include <lacuna/assembly_plan.hpp>
#include <lacuna/dirichlet.hpp>
#include <lacuna/extract.hpp>

namespace lacuna::test {
namespace {

template <class Matrix>
using Parts = MatrixTest<Matrix>;
TYPED_TEST_SUITE(Parts, AllMatrices, MatrixName);

TYPED_TEST(Parts, AssemblySkipsAnEntryWithANegativeIndex) {
  using Plan =
      AssemblyPlan<typename TestFixture::Scalar, typename TestFixture::Space, int, typename TestFixture::Offset>;
  const auto rows = this->indices({1, -1, 0, 1, 0, -5});
  const auto columns = this->indices({2, 0, -1, 2, 1, -5});
  Plan plan(this->exec, 2, 3, rows, columns, this->vector({1, 2, 3, 4, 6, 7}));
  EXPECT_EQ(to_plain(plan.matrix()), from_table({{0, 6, 0}, {0, 0, 5}}));
  plan.update_values(this->exec, this->vector({2, NAN, NAN, 1, 8, NAN}));
  EXPECT_EQ(to_plain(plan.matrix()), from_table({{0, 8, 0}, {0, 0, 3}}));
  EXPECT_EQ(to_plain(Plan(this->exec, 2, 3, this->indices({-1}), this->indices({0}), this->vector({1})).matrix()),
            no_entries(2, 3));
  EXPECT_TRUE(throws<StructureError>([&] { return Plan(this->exec, 1, 3, rows, columns, this->vector(Numbers(6))); },
                                     {"entry 0 has the row 1"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return Plan(this->exec, 2, 3, rows, columns, this->vector({1})); }, {"values"}));
}

TYPED_TEST(Parts, DirichletValuesBecomeTheSolutionAndKeepSymmetry) {
  auto random = this->random(1);
  const PlainCsr whole = changed(rescaled(generated("poisson7:5"), random),
                                 [](int i, int j, Number value) { return i == 9 && j == 9 ? 0 : value; });
  const Numbers solution = random.wholes(whole.rows);
  const std::set<int> fixed = {0, 9, 10, 124};
  Numbers x(whole.rows, NAN);
  Numbers b = multiply(whole, solution);
  for (const int row : fixed) {
    x[row] = solution[row];
    b[row] = NAN;
  }
  const auto A = this->matrix(whole);
  const auto right = this->vector(b);
  impose_dirichlet(this->exec, A, this->indices({124, 9, -1, 0, 10, 9}), this->vector(x), right);
  const PlainCsr expected = changed(whole, [&](int i, int j, Number value) -> Number {
    if (i == j) return i == 9 ? 1 : value;
    return fixed.contains(i) || fixed.contains(j) ? 0 : value;
  });
  EXPECT_TRUE(same(to_plain(A), expected));
  EXPECT_EQ(download(right), multiply(expected, solution));
}

TYPED_TEST(Parts, ARefusedDirichletConditionChangesNothing) {
  const PlainCsr whole = from_table({{2, 1, 0}, {1, 0, 1}, {0, 1, 2}});
  const auto A = this->matrix(whole);
  const auto x = this->vector({1, 1, 1});
  const auto b = this->vector({3, 2, 1});
  const auto impose = [&](const std::vector<int>& fixed, const auto& values) {
    return [&, list = this->indices(fixed)] { impose_dirichlet(this->exec, A, list, values, b); };
  };
  EXPECT_TRUE(throws<PivotError>(impose({0, 1}, x), {"row 1 has no diagonal entry"}));
  EXPECT_TRUE(throws<StructureError>(impose({0, 3}, x), {"row 3"}));
  EXPECT_TRUE(throws<ShapeError>(impose({0}, b), {"overlaps"}));
  EXPECT_TRUE(throws<ShapeError>(impose({0}, this->vector({1})), {"x has 1"}));
  EXPECT_EQ(to_plain(A), whole);
  EXPECT_EQ(download(b), Numbers({3, 2, 1}));
}

TYPED_TEST(Parts, TheDiagonalAndSubmatricesAreCopiedOut) {
  EXPECT_EQ(download(diagonal(this->exec, this->matrix(from_table({{2, 1, 0}, {1, 0, 1}, {0, 1, 3}})))),
            Numbers({2, 0, 3}));
  auto random = this->random(2);
  const PlainCsr whole = uneven(random, 200, 150, 60);
  const auto A = this->matrix(whole);
  std::vector<int> rows(70);
  std::vector<int> columns(90);
  for (int k = 0; k < 70; ++k) rows[k] = k * 37 % 200;
  for (int k = 0; k < 90; ++k) columns[k] = k * 91 % 150;
  const PlainCsr expected = by_rows(70, 90, [&](int i) {
    const PlainRow all = row_of(whole, rows[i]);
    PlainRow entries;
    for (int j = 0; j < 90; ++j) {
      if (all.contains(columns[j])) entries[j] = all.at(columns[j]);
    }
    return entries;
  });
  const auto part = [&](const std::vector<int>& i, const std::vector<int>& j) {
    return to_plain(submatrix(this->exec, A, this->indices(i), this->indices(j)));
  };
  EXPECT_TRUE(same(part(rows, columns), expected));
  EXPECT_EQ(part({}, {3}), no_entries(0, 1));
  EXPECT_TRUE(throws<ArgumentError>([&] { return part({1, 5, 1}, {}); }, {"rows[0] is 1", "twice"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return part({}, {0, 150}); }, {"columns[1] is 150", "[0, 150)"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return diagonal(this->exec, A); }, {"square"}));
}

}  // namespace
}  // namespace lacuna::test
