// ILU(k) against the textbook's loops, and against both phases of Kokkos Kernels' own.
#include "bindings/kokkos_kernels/foreign.hpp"
#include "support/tools.hpp"

#include <KokkosSparse_spiluk.hpp>

namespace lacuna::test {
namespace {

PlainCsr sequential_iluk(const PlainCsr& A, int fill_level) {
  std::vector<std::map<int, int>> levels(A.rows);
  Rows factors(A.rows);
  for (int row = 0; row < A.rows; ++row) {
    auto& level = levels[row];
    level[row] = 0;
    visit_row(A, row, [&](int column, Number) { level[column] = 0; });
    for (auto pivot = level.begin(); pivot->first < row; ++pivot) {
      for (const auto& [column, above] : levels[pivot->first]) {
        const int made = pivot->second + above + 1;
        if (column <= pivot->first || made > fill_level) continue;
        int& known = level.try_emplace(column, made).first->second;
        known = std::min(known, made);
      }
    }

    auto& entries = factors[row];
    for (const auto& entry : level) entries[entry.first] = 0;
    visit_row(A, row, [&](int column, Number value) { entries[column] = value; });
    for (auto pivot = entries.begin(); pivot->first < row; ++pivot) {
      pivot->second /= factors[pivot->first].at(pivot->first);
      for (const auto& [column, above] : factors[pivot->first]) {
        if (column > pivot->first && entries.contains(column)) entries[column] -= pivot->second * above;
      }
    }
  }
  return from_rows(factors);
}

template <class Matrix>
struct IlukTest : SolveTest<Matrix> {};
TYPED_TEST_SUITE(IlukTest, AllMatrices, MatrixName);

TYPED_TEST(IlukTest, TheFactorsAreTheSequentialOnesAlsoAfterNewValues) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->random(seed);
    const int level = static_cast<int>(seed % 4);
    const PlainCsr A = seed < 4 ? generated("poisson7:7") : random_square(random, std::vector<int>(200, 4), 200);
    Iluk ilu(this->exec, this->matrix(A),
             {.fill_level = level, .variant = sweep_variants(this->exec).at(seed % sweep_variants(this->exec).size())});
    for (const PlainCsr& now : {A, rescaled(A, random)}) {
      if (now != A) ilu.update_values(this->exec, this->matrix(now));
      const PlainCsr expected = sequential_iluk(now, level);
      const PlainCsr found = to_plain(ilu.factors());
      ASSERT_EQ(std::tie(found.offsets, found.columns), std::tie(expected.offsets, expected.columns));
      EXPECT_TRUE(this->matches(found.values, expected.values));
      const Numbers b = random.wholes(A.rows);
      const Numbers between = sequential_solve(expected, b, {.diagonal = Diagonal::unit});
      EXPECT_TRUE(
          this->matches(this->applied(ilu, b), sequential_solve(expected, between, {.triangle = Triangle::upper})));
    }
  }
}

TYPED_TEST(IlukTest, MoreFillTakesFewerIterationsAndAllOfItOne) {
  const PlainCsr A = generated("poisson7:8");
  const Numbers b = this->random(1).wholes(A.rows);
  const auto iterations = [&](int level) {
    const Iluk ilu(this->exec, this->matrix(A), {.fill_level = level});
    return this->expect_solves(this->solver(KrylovMethod::gmres, A, ilu), A, b);
  };
  EXPECT_LT(iterations(2), iterations(0));
  EXPECT_EQ(iterations(std::numeric_limits<int>::max()), 1);
}

TYPED_TEST(IlukTest, FillSuppliesAMissingDiagonalButABadPivotIsNamed) {
  Iluk saddle(this->exec, this->matrix(from_table({{2, 4}, {1, 0}})));
  const PlainCsr factors = from_table({{2, 4}, {0.5, -2}});
  EXPECT_EQ(to_plain(saddle.factors()), factors);
  EXPECT_TRUE(throws<PivotError>(
      [&] {
        saddle.update_values(this->exec, this->matrix({2, 2, {0, 2, 3}, {0, 1, 0}, {2, 0, 1}}));
      },
      {"Iluk::update_values", "row 1", "zero pivot"}));
  EXPECT_TRUE(throws<StructureError>([&] { saddle.update_values(this->exec, this->matrix(factors)); }, {"Iluk"}));
  EXPECT_EQ(to_plain(saddle.factors()), factors);

  const auto exchange = this->matrix(from_table({{0, 1}, {1, 0}}));
  EXPECT_TRUE(throws<PivotError>([&] { return Iluk(this->exec, exchange); }, {"Iluk", "row 0"}));
  EXPECT_EQ(to_plain(Iluk(this->exec, exchange, {.shift = 2}).factors()), from_table({{2, 1}, {0.5, 1.5}}));
}

TYPED_TEST(IlukTest, BadInputNeverReachesKokkosKernels) {
  const auto build = [&](const PlainCsr& A, int level = 1) {
    return Iluk(this->exec, this->matrix(A), {.fill_level = level});
  };
  EXPECT_TRUE(throws<ArgumentError>([&] { return build(from_table({{1}}), -1); }, {"Iluk", "fill_level"}));
  EXPECT_TRUE(throws<ShapeError>([&] { return build(from_table({{1, 2}})); }, {"Iluk", "1 x 2"}));
  EXPECT_TRUE(throws<StructureError>([&] { return build({1, 1, {0, 1}, {-5}, {1}}); }, {"Iluk", "row 0"}));
  EXPECT_EQ(build({}).rows(), 0);
}

TYPED_TEST(IlukTest, MemoryGrowsWithTheEntriesAndNotWithTheRowsOfALevel) {
  const PlainCsr diagonal = by_rows(20000, 20000, [](int row) { return PlainRow{{row, 2}}; });
  const auto A = this->matrix(diagonal);
  EXPECT_LT(record([&] { return Iluk(this->exec, A); }).largest_allocation, 1000 * diagonal.rows);
}

TEST_F(KokkosKernelsOracle, IlukHasTheFactorsOfItsNumericPhase) {
  Random numbers = random(1);
  const auto A = matrix(random_square(numbers, std::vector<int>(400, 4), 30));
  const auto foreign = as_kokkos_kernels<Foreign>(A);
  const int room = 31 * A.rows();
  struct Factor {
    Vector<Size> offsets;
    Vector<int> columns;
    Vector<double> values;

    Factor(int rows, int entries)
        : offsets("offsets", rows + 1), columns("columns", entries), values("values", entries) {}
  };
  Factor L(A.rows(), room);
  Factor U(A.rows(), room);
  Handle handle;
  handle.create_spiluk_handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1, A.rows(), room, room);
  const auto& graph = foreign.graph;
  KokkosSparse::spiluk_symbolic(&handle, 2, graph.row_map, graph.entries, L.offsets, L.columns, U.offsets, U.columns);
  KokkosSparse::spiluk_numeric(&handle, 2, graph.row_map, graph.entries, foreign.values, L.offsets, L.columns, L.values,
                               U.offsets, U.columns, U.values);
  Kokkos::fence();

  const auto plain = [&](const Factor& factor) {
    return PlainCsr{A.rows(), A.cols(), download<std::int64_t>(factor.offsets), download<int>(factor.columns),
                    download(factor.values)};
  };
  const PlainCsr lower = plain(L);
  const PlainCsr upper = plain(U);
  const PlainCsr expected = by_rows(A.rows(), A.cols(), [&](int row) {
    PlainRow entries = row_of(upper, row);
    entries.merge(row_of(lower, row));
    return entries;
  });
  const PlainCsr found = to_plain(Iluk(exec, A, {.fill_level = 2}).factors());
  EXPECT_EQ(found.columns, expected.columns);
  EXPECT_TRUE(matches(found.values, expected.values));
}

}  // namespace
}  // namespace lacuna::test
