// The hierarchy and the cycle against plain loops, and the iterations that multigrid is there to keep down.
#include "solve/systems.hpp"

#include <lacuna/multigrid.hpp>

namespace lacuna::test {
namespace {

constexpr std::array smoothers = {Smoother::chebyshev, Smoother::jacobi, Smoother::gauss_seidel,
                                  Smoother::multicolor_gauss_seidel};

/// With a symmetric Gauss-Seidel sweep on each side, and enough of them on the last level to solve it.
Numbers plain_cycle(const std::vector<PlainCsr>& matrices, const std::vector<PlainCsr>& prolongators, std::size_t level,
                    const Numbers& b, Numbers x, int visits) {
  const PlainCsr& A = matrices[level];
  if (level == prolongators.size()) return sequential_sweeps(A, &b, x, {.sweeps = 300});
  x = sequential_sweeps(A, &b, x, {});
  const PlainCsr& P = prolongators[level];
  const Numbers coarse_b = multiply(operated(P, Operation::conjugate_transpose), multiply(-1, A, x, 1, b));
  Numbers coarse_x(P.cols);
  for (int k = 0; k < visits; ++k)
    coarse_x = plain_cycle(matrices, prolongators, level + 1, coarse_b, coarse_x, visits);
  return sequential_sweeps(A, &b, multiply(1, P, coarse_x, 1, x), {});
}

/// The Laplacian of a grid whose couplings along x are `along_x` and along y 1. It is singular without a boundary.
PlainCsr sheet(int side, double along_x, bool boundary = true) {
  return by_rows(side * side, side * side, [=](int row) {
    PlainRow entries{{row, 0}};
    const auto couple = [&](bool inside, int column, double weight) {
      if (inside) entries[column] = -weight;
      if (inside || boundary) entries[row] += weight;
    };
    couple(row % side > 0, row - 1, along_x);
    couple(row % side < side - 1, row + 1, along_x);
    couple(row >= side, row - side, 1);
    couple(row < side * (side - 1), row + side, 1);
    return entries;
  });
}

/// Plane elasticity: a beam of springs along the edges and diagonals of a grid, held at one end.
PlainCsr truss(int length, int height) {
  return by_rows(2 * length * height, 2 * length * height, [=](int row) {
    const int x = row / 2 % length;
    const int y = row / 2 / length;
    PlainRow entries;
    for (int way = 0; way < 9; ++way) {
      const std::array step = {way % 3 - 1, way / 3 - 1};
      if (way == 4 || x + step[0] == length || y + step[1] < 0 || y + step[1] == height) continue;
      for (int unknown = 0; unknown < 2; ++unknown) {
        const double stiffness = step.at(row % 2) * step.at(unknown);
        entries[row - row % 2 + unknown] += stiffness;
        if (x + step[0] >= 0) entries[2 * (row / 2 + step[0] + step[1] * length) + unknown] -= stiffness;
      }
    }
    return entries;
  });
}

template <class Matrix>
struct Hierarchy : SolveTest<Matrix> {};
TYPED_TEST_SUITE(Hierarchy, AllMatrices, MatrixName);

TYPED_TEST(Hierarchy, HasGalerkinLevelsAndTheTextbookCycle) {
  Random random = this->random(1);
  // The near-null vector makes the prolongators complex too.
  const Numbers d = random.wholes(1000);
  const PlainCsr A = changed(generated("poisson7:10"),
                             [&](int row, int column, Number value) { return std::conj(d[row]) * value * d[column]; });
  Numbers smooth(A.rows);
  std::ranges::transform(d, smooth.begin(), [](Number each) { return 1.0 / each; });
  const auto column = this->vector(smooth);
  const Dense<typename TestFixture::Scalar, typename TestFixture::Space> near_null(column.data(), A.rows, 1);
  const Numbers b = random.wholes(A.rows);

  for (const int visits : {1, 2}) {
    const MultigridCycle cycle = visits == 1 ? MultigridCycle::v : MultigridCycle::w;
    // The second hierarchy is built from other values, and then refreshed.
    const PlainCsr first =
        changed(A, [&](int row, int column, Number value) { return row == column ? value * (1.0 * visits) : value; });
    Multigrid M(this->exec, this->matrix(first), near_null,
                {.smoother = Smoother::gauss_seidel, .cycle = cycle, .coarse_rows = 20});
    if (visits == 2) M.update_values(this->exec, this->matrix(A));
    ASSERT_EQ(M.report().levels.size(), 3);
    std::vector<PlainCsr> matrices = {A};
    std::vector<PlainCsr> prolongators;
    for (int level = 0; level < 2; ++level) {
      const PlainCsr P = prolongators.emplace_back(to_plain(M.prolongator(level)));
      const PlainCsr coarse = times(operated(P, Operation::conjugate_transpose), times(matrices.back(), P));
      matrices.push_back(to_plain(M.matrix(level + 1)));
      EXPECT_EQ(matrices.back().columns, coarse.columns);
      EXPECT_TRUE(this->matches(matrices.back().values, coarse.values));
      EXPECT_EQ(M.report().levels[level + 1].nnz, std::ssize(coarse.values));
      EXPECT_EQ(M.report().levels[level].prolongator_nnz, std::ssize(P.values));
    }
    EXPECT_TRUE(this->matches(this->applied(M, b), plain_cycle(matrices, prolongators, 0, b, Numbers(A.rows), visits)));
  }
  const Multigrid M(this->exec, this->matrix(A), near_null);
  EXPECT_LE(this->expect_solves(this->solver(KrylovMethod::cg, A, M), A, b), 11);
}

template <class Matrix>
struct Multigrids : SolveTest<Matrix> {
  template <class... Arguments>
  std::int64_t iterations(const PlainCsr& A, const Arguments&... arguments) const {
    Multigrid M(this->exec, this->matrix(A), arguments...);
    // This b lies in the range of a singular A too.
    return this->expect_solves(Cg(this->exec, M.matrix_operator(), M), A, multiply(A, this->random(2).wholes(A.rows)));
  }
};
TYPED_TEST_SUITE(Multigrids, DoubleMatrices, MatrixName);

TYPED_TEST(Multigrids, AreSymmetricAndReproducibleWithEverySmoother) {
  const PlainCsr A = generated(or_briefly("poisson27:14", "poisson27:6"));
  Random random = this->random(3);
  const Numbers u = random.fractions(A.rows);
  const Numbers v = random.fractions(A.rows);
  for (const Smoother smoother : smoothers) {
    for (const int sweeps : or_briefly<std::vector<int>>({1, 3}, {1})) {
      SCOPED_TRACE(std::string(to_string(smoother)) + ' ' + std::to_string(sweeps));
      const MultigridOptions options{.smoother = smoother, .sweeps = sweeps, .coarse_rows = 10};
      const Multigrid M(this->exec, this->matrix(A), options);
      const Numbers image = this->applied(M, v);
      EXPECT_LE(std::abs(dot(u, image) - dot(this->applied(M, u), v)), 1e-14 * norm_of(u) * norm_of(image));
      EXPECT_EQ(this->applied(Multigrid(this->exec, this->matrix(A), options), v), image);
      EXPECT_LE(this->iterations(A, options), sweeps == 1 ? 14 : 8);
    }
  }
}

TYPED_TEST(Multigrids, BoundTheSpectrumOfALargeGridThroughEveryRefresh) {
  if (or_briefly(false, true)) GTEST_SKIP() << "the matrix must be large";
  constexpr int rows = 500000;
  Multigrid M(this->exec, this->matrix(tridiagonal(rows, -1, 2, -1)), {.max_levels = 1});
  // The largest eigenvalue of D^-1 * A is 1 + 2 / diagonal, to within 1e-10.
  for (const double diagonal : {2.0, 2.0, 2.05, 8.0, 2.0, 1.5, 2.0}) {
    M.update_values(this->exec, this->matrix(tridiagonal(rows, -1, diagonal, -1)));
    EXPECT_LE(M.report().levels[0].largest_eigenvalue, 1 + 2 / diagonal + 1e-12) << diagonal;
    EXPECT_GE(M.report().levels[0].largest_eigenvalue * 1.1, 1 + 2 / diagonal) << diagonal;
  }
}

TYPED_TEST(Multigrids, NeedFewIterationsWhateverTheSizeOrTheAnisotropy) {
  const std::int64_t small = this->iterations(generated("poisson7:12"));
  EXPECT_LE(small, 11);
  EXPECT_LE(this->iterations(generated(or_briefly("poisson7:40", "poisson7:14"))), small + 2);
  const int side = or_briefly(100, 30);
  EXPECT_LE(this->iterations(sheet(side, 1e-3)), 20);
  EXPECT_LE(this->iterations(sheet(side, 1, false)), 16);
  EXPECT_LE(this->iterations(tridiagonal(side * side / 2, 1, -2, 1)), 16);
  for (const char* family : or_briefly<Names>({"mesh:12", "rmat:11:8", "circuit:5000", "chains:5000"}, {"rmat:10:2"})) {
    EXPECT_LE(this->iterations(generated(family)), 15) << family;
  }
}

TYPED_TEST(Multigrids, SolveNeumannProblemsWhoseCoefficientJumps) {
  for (const int side : {12, 14, 16, 24, 48}) {
    for (const double jump : {10.0, 1e3}) {
      SCOPED_TRACE(std::to_string(side) + ' ' + std::to_string(jump));
      const PlainCsr grid = sheet(side, 1, false);
      const PlainCsr A = by_rows(grid.rows, grid.rows, [&](int row) {
        PlainRow entries;
        for (const auto& [column, value] : row_of(grid, row)) {
          if (column == row) continue;
          entries[column] = value * (row + column < grid.rows ? 1.1 * jump : 1.1);
          entries[row] -= entries[column];
        }
        return entries;
      });
      Numbers b(A.rows);
      b.front() = 1;
      b.back() = -1;
      const Multigrid M(this->exec, this->matrix(A));
      EXPECT_LE(this->expect_solves(this->solver(KrylovMethod::cg, A, M), A, b), 25);
    }
  }
}

TYPED_TEST(Multigrids, CanBeRebuiltUnderASolver) {
  const PlainCsr A = generated("poisson7:10");
  const PlainCsr next = changed(A, [](int row, int column, Number value) { return value + (row == column ? 1.0 : 0); });
  const Numbers b = this->random(4).wholes(A.rows);
  Multigrid M(this->exec, this->matrix(A));
  Cg cg(this->exec, M.matrix_operator(), M);
  M = Multigrid(this->exec, this->matrix(next));
  this->expect_solves(cg, A, b);
  cg.update_values(this->exec, this->matrix(next));
  this->expect_solves(cg, next, b);
}

TYPED_TEST(Multigrids, CoarsenAggressivelyWhereNodesHaveFewConnectionsButAreNoLines) {
  const std::vector<std::pair<PlainCsr, bool>> cases = {{generated(or_briefly("poisson7:16", "poisson7:9")), true},
                                                        {generated(or_briefly("poisson27:16", "poisson27:9")), false},
                                                        {sheet(or_briefly(64, 26), 1e-3), false}};
  for (const auto& [A, by_default] : cases) {
    const auto coarse_rows = [&, matrix = this->matrix(A)](std::optional<bool> aggressive) {
      return Multigrid(this->exec, matrix, {.aggressive = aggressive}).matrix(1).rows();
    };
    EXPECT_LT(coarse_rows(true), 0.8 * coarse_rows(false));
    EXPECT_EQ(coarse_rows({}), coarse_rows(by_default));
    EXPECT_LE(this->iterations(A, MultigridOptions{.aggressive = !by_default}), 25);
  }
}

TYPED_TEST(Multigrids, GainFromNodesAndFromRigidMotions) {
  const int length = or_briefly(120, 50);
  const PlainCsr A = truss(length, length / 10);
  Numbers motions(std::size_t{3} * A.rows);
  for (int row = 0; row < A.rows; ++row) {
    const int node = row / 2;
    motions[row % 2 * A.rows + row] = 1;
    motions[2 * A.rows + row] = row % 2 == 0 ? -(node / length) : node % length;
  }
  const auto columns = this->vector(motions);
  const Dense<double, typename TestFixture::Space> rigid(columns.data(), A.rows, 3);
  const MultigridOptions nodes{.unknowns_per_node = 2, .coarse_rows = 50};
  const std::int64_t by_nodes = this->iterations(A, nodes);
  EXPECT_LT(by_nodes, 0.7 * this->iterations(A, MultigridOptions{.unknowns_per_node = 1, .coarse_rows = 50}));
  EXPECT_EQ(by_nodes, this->iterations(A, MultigridOptions{.coarse_rows = 50}));
  EXPECT_LT(this->iterations(A, rigid, nodes), 0.7 * by_nodes);

  // Two of these three depend on each other.
  std::copy_n(motions.begin(), A.rows, motions.end() - A.rows);
  Kokkos::deep_copy(columns, this->vector(motions));
  EXPECT_LE(this->iterations(A, rigid, nodes), 1.2 * by_nodes);
}

TYPED_TEST(Multigrids, EndTheirLevelsAsAskedAndSaySo) {
  const auto summary = [&](const PlainCsr& A, const MultigridOptions& options) {
    return to_string(Multigrid(this->exec, this->matrix(A), options).report());
  };
  const PlainCsr small = generated("poisson7:6");
  EXPECT_EQ(this->iterations(small), 1);
  EXPECT_EQ(summary(small, {}),
            "level        rows       entries  per row        format\n"
            "    0         216          1296      6.0           csr  solved exactly\n"
            "grid complexity 1.00, operator complexity 1.00\n");
  EXPECT_TRUE(summary(small, {.coarse_rows = 0, .max_levels = 2}).find("csr  only smoothed\ngrid") !=
              std::string::npos);
  EXPECT_EQ(this->iterations(tridiagonal(1000, 0, 3, 0)), 1);
  EXPECT_EQ(this->applied(Multigrid(this->exec, this->matrix(no_entries(0, 0))), {}), Numbers());
}

TYPED_TEST(Multigrids, NameWhatIsWrongWithTheirArguments) {
  const auto A = this->matrix(tridiagonal(3, -1, 2, -1));
  const auto with = [&](const MultigridOptions& options) {
    return [&, options] { return Multigrid(this->exec, A, options); };
  };
  EXPECT_TRUE(throws<ShapeError>(with({.unknowns_per_node = 2}), {"3 rows", "2 unknowns"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.sweeps = 0}), {"Multigrid: sweeps is 0"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.strength_threshold = 2}), {"strength_threshold is 2"}));
  EXPECT_TRUE(throws<ArgumentError>(with({.coarse_rows = 5000}), {"coarse_rows is 5000", "4096"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { return Multigrid(this->exec, A).prolongator(0); }, {"level is 0"}));
  const auto values = this->vector({1, NAN, 1});
  const auto near_null = [&](int rows) {
    return [&, rows] {
      return Multigrid(this->exec, A, Dense<double, typename TestFixture::Space>(values.data(), rows, 1));
    };
  };
  EXPECT_TRUE(throws<ShapeError>(near_null(2), {"near-null space is 2 x 1"}));
  EXPECT_TRUE(throws<ArgumentError>(near_null(3), {"row 1 of the near-null space"}));
  const auto gap = this->matrix(from_table({{2, 1}, {1, 0}}));
  EXPECT_TRUE(throws<PivotError>([&] { return Multigrid(this->exec, gap); }, {"Multigrid", "row 1 "}));

  // A set-up spares its own matrices the checks, which must be back in force after it.
  EXPECT_EQ(Multigrid(this->exec, A).rows(), 3);
  const auto unsorted = this->matrix({2, 2, {0, 2, 3}, {1, 0, 1}, {1, 1, 1}});
  EXPECT_TRUE(throws<StructureError>([&] { return Multigrid(this->exec, unsorted); }, {"Multigrid", "row 0"}));
}

}  // namespace
}  // namespace lacuna::test
