// Jacobi, Chebyshev and the incomplete factorisations, each against the property that defines it.
#include "solve/systems.hpp"

#include <lacuna/chebyshev.hpp>
#include <lacuna/incomplete.hpp>
#include <lacuna/jacobi.hpp>

#include <numbers>

namespace lacuna::test {
namespace {

/// The lower factor, with ones on its diagonal, or the upper.
PlainCsr factor_of(const PlainCsr& both, Triangle triangle) {
  return by_rows(both.rows, both.cols, [&](int row) {
    PlainRow entries = row_of(both, row);
    std::erase_if(entries, [&](const auto& entry) { return (entry.first < row) != (triangle == Triangle::lower); });
    if (triangle == Triangle::lower) entries[row] = 1;
    return entries;
  });
}

/// A + A^H, with a positive diagonal that dominates.
PlainCsr made_definite(const PlainCsr& A) {
  const PlainCsr adjoint = operated(A, Operation::conjugate_transpose);
  return by_rows(A.rows, A.cols, [&](int row) {
    PlainRow entries = row_of(A, row);
    for (const auto& [column, value] : row_of(adjoint, row)) entries[column] += value;
    double sum = 1;
    for (const auto& [column, value] : entries) sum += column == row ? 0 : std::abs(value);
    entries[row] = std::ceil(sum);
    return entries;
  });
}

/// The elements of L * R^T at the positions of the mask.
Numbers products_at(const PlainCsr& mask, const PlainCsr& L, const PlainCsr& R) {
  Numbers found;
  for (int row = 0; row < mask.rows; ++row) {
    Numbers dense(mask.cols);
    visit_row(L, row, [&](int column, Number value) { dense[column] = value; });
    visit_row(mask, row, [&](int column, Number) {
      Number& sum = found.emplace_back();
      visit_row(R, column, [&](int inner, Number value) { sum += dense[inner] * value; });
    });
  }
  return found;
}

template <class Matrix>
struct Preconditioners : SolveTest<Matrix> {};
TYPED_TEST_SUITE(Preconditioners, AllMatrices, MatrixName);

TYPED_TEST(Preconditioners, IncompleteFactorsMultiplyToTheMatrixOnItsPattern) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->random(seed);
    const IncompleteOptions options{.variant = sweep_variants(this->exec).at(seed % sweep_variants(this->exec).size())};
    // The first has levels that are wide enough for several teams.
    const PlainCsr A = seed == 0 ? rescaled(generated("poisson7:13"), random) : any_square(random);
    const Numbers b = random.wholes(A.rows);

    const Ilu0 lu(this->exec, this->matrix(A), options);
    const PlainCsr both = to_plain(lu.factors());
    const PlainCsr L = factor_of(both, Triangle::lower);
    const PlainCsr U = factor_of(both, Triangle::upper);
    EXPECT_EQ(both.columns, A.columns);
    EXPECT_TRUE(this->matches(products_at(A, L, operated(U, Operation::transpose)), A.values));
    EXPECT_TRUE(this->matches(this->applied(lu, b),
                              sequential_solve(U, sequential_solve(L, b, {}), {.triangle = Triangle::upper})));

    const PlainCsr definite = made_definite(A);
    const PlainCsr lower = by_rows(A.rows, A.cols, [&](int row) {
      const PlainRow all = row_of(definite, row);
      return PlainRow(all.begin(), all.upper_bound(row));
    });
    const Ic0 cholesky(this->exec, this->matrix(seed % 2 == 0 ? definite : lower), options);
    const PlainCsr C = to_plain(cholesky.factors());
    EXPECT_EQ(C.columns, lower.columns);
    const PlainCsr conjugated = changed(C, [](int, int, Number value) { return std::conj(value); });
    EXPECT_TRUE(this->matches(products_at(lower, C, conjugated), lower.values));
    EXPECT_TRUE(
        this->matches(this->applied(cholesky, b),
                      sequential_solve(C, sequential_solve(C, b, {}), {.operation = Operation::conjugate_transpose})));

    EXPECT_TRUE(this->matches(this->applied(Jacobi(this->exec, this->matrix(A)), b), over_diagonal(A, b)));
  }
}

TYPED_TEST(Preconditioners, ChebyshevDampsAnEigenvectorByItsPolynomial) {
  constexpr int size = 40;
  const auto A = this->matrix(tridiagonal(size, -2, 4, -2));
  for (const int degree : {1, 2, 3, 6}) {
    const Chebyshev M(this->exec, A, {.degree = degree, .eigenvalue_ratio = 10, .largest_eigenvalue = 2});
    const auto chebyshev = [&](double eigenvalue) {
      return std::cos(static_cast<double>(degree) * std::acos(Number((1.1 - eigenvalue) / 0.9))).real();
    };
    for (const int mode : {9, 20, 37}) {
      const double step = std::numbers::pi / (size + 1);
      Numbers v(size);
      for (int i = 0; i < size; ++i) v[i] = std::sin((i + 1) * mode % (2 * size + 2) * step);
      const double eigenvalue = 1 - std::cos(mode * step);
      const double factor = (1 - chebyshev(eigenvalue) / chebyshev(0)) / (4 * eigenvalue);
      EXPECT_TRUE(this->matches(this->applied(M, v), plus(Numbers(size), factor, v))) << degree << ' ' << mode;
    }
  }

  Random random = this->random(1);
  const double largest = 1 + std::cos(std::numbers::pi / 11);
  const double bound =
      Chebyshev(this->exec, this->matrix(rescaled(generated("poisson7:10"), random))).largest_eigenvalue();
  EXPECT_GT(bound, largest);
  EXPECT_LT(bound, 1.11 * largest);
}

template <class Matrix>
struct Pivots : SolveTest<Matrix> {};
TYPED_TEST_SUITE(Pivots, DoubleMatrices, MatrixName);

TYPED_TEST(Pivots, ThatAreBadNameTheirRow) {
  const auto lu = [&](const std::vector<Numbers>& table) {
    return [&, table] { return Ilu0(this->exec, this->matrix(from_table(table))); };
  };
  EXPECT_TRUE(throws<PivotError>(lu({{2, 1}, {4, 0}}), {"Ilu0: row 1 has no diagonal entry"}));
  EXPECT_TRUE(throws<PivotError>(lu({{2, 1, 0}, {4, 2, 1}, {0, 1, 0}}), {"row 1 has a zero pivot"}));
  EXPECT_TRUE(throws<PivotError>(lu({{2, 1}, {NAN, 1}}), {"row 1 has a pivot that is not finite"}));
  const auto indefinite = this->matrix(from_table({{1, 2}, {2, 1}}));
  EXPECT_TRUE(
      throws<PivotError>([&] { return Ic0(this->exec, indefinite); }, {"Ic0: row 1 has the negative pivot -3"}));
  const auto gap = this->matrix(from_table({{2, 1}, {4, 0}}));
  EXPECT_TRUE(throws<PivotError>([&] { return Jacobi(this->exec, gap); }, {"Jacobi", "row 1 "}));
  EXPECT_TRUE(throws<PivotError>([&] { return Chebyshev(this->exec, gap); }, {"Chebyshev", "row 1 "}));
}

TYPED_TEST(Pivots, ArePassedWithAShift) {
  const Ilu0 lu(this->exec, this->matrix(from_table({{1, 1, 0}, {4, 0, 3}, {0, 2, 0}})), {.shift = 1});
  EXPECT_EQ(to_plain(lu.factors()), from_table({{2, 1, 0}, {2, -1, 3}, {0, -2, 7}}));
  const Ic0 cholesky(this->exec, this->matrix(from_table({{1, 8}, {8, 5}})), {.relative_shift = 3});
  EXPECT_EQ(to_plain(cholesky.factors()), from_table({{2, 0}, {4, 2}}));
}

TYPED_TEST(Pivots, AreNotSoughtWithBadArguments) {
  const auto A = this->matrix(tridiagonal(3, -1, 2, -1));
  EXPECT_TRUE(throws<ShapeError>([&] { return Ilu0(this->exec, this->matrix(no_entries(2, 3))); }, {"Ilu0", "2 x 3"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return Ic0(this->exec, A, {.shift = INFINITY}); }, {"Ic0: shift is inf"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return Chebyshev(this->exec, A, {.degree = 0}); }, {"degree is 0"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return this->applied(Ilu0(this->exec, A), {1, 2}); }, {"Ilu0::apply", "2"}));
  const auto x = this->vector({1, 2, 3});
  EXPECT_TRUE(throws<ShapeError>([&] { Chebyshev(this->exec, A).apply(this->exec, x, x); }, {"x is b"}));
}

}  // namespace
}  // namespace lacuna::test
