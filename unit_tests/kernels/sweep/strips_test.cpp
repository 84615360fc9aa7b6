// Patterns large enough for `pipelined` to take several strips, and to outgrow the unknowns that a team holds.
#include "kernels/sweep/sweeps.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct Strips : SweepTest<Matrix> {
  void SetUp() override {
    if (!runs_pipelined(this->exec)) GTEST_SKIP() << "this backend refuses the variant";
  }

  /// Each row is coupled to one in the layer before its own and one in the layer after it. Then come `chain` rows that
  /// are each a level.
  PlainCsr layers(int width, int levels, int chain = 0) const {
    Random random = this->random(1);
    const int layered = width * levels;
    Rows rows(layered + chain);
    for (int row = 0; row < std::ssize(rows); ++row) rows[row][row] = 16;
    for (int row = 0; row < layered; ++row) {
      for (const int level : {row / width - 1, row / width + 1}) {
        if (level >= 0 && level < levels) rows[row][level * width + random.below(width)] = random.whole();
      }
    }
    for (int row = layered; row < std::ssize(rows); ++row) rows[row][row - 1] = rows[row - 1][row] = random.whole();
    return from_rows(rows);
  }

  /// The two variants add in the same order, so the choice between them never shows in a result.
  void expect_as_polled(const PlainCsr& plain) {
    const auto A = this->matrix(plain);
    const Numbers b = this->random(2).fractions(plain.rows);
    const auto run = [&](SweepVariant variant) {
      return std::pair(this->applied(TriangularSolve(this->exec, A, {.variant = variant}), b),
                       this->swept(GaussSeidel(this->exec, A, {.relaxation = 1.25, .variant = variant}), &b, b));
    };
    const auto pipelined = run(SweepVariant::pipelined);
    EXPECT_TRUE(this->matches(pipelined.first, sequential_solve(plain, b, {})));
    EXPECT_TRUE(this->matches(pipelined.second, sequential_sweeps(plain, &b, b, {.relaxation = 1.25})));
    EXPECT_TRUE(pipelined == run(SweepVariant::polled));
  }
};
TYPED_TEST_SUITE(Strips, AllMatrices, MatrixName);

TYPED_TEST(Strips, HaveManyStagesWithGapsAndReachBeyondScratch) {
  Random random = this->random(1);
  for (const int reach : {60, 3000, 9000}) {
    std::vector<int> lengths(or_briefly(60000, 12000));
    for (int& length : lengths) length = random.below(50) == 0 ? 0 : random.below(random.below(20) == 0 ? 80 : 12);
    if (reach == 3000) lengths[lengths.size() / 2] = 2000;
    SCOPED_TRACE(reach);
    this->expect_as_polled(random_square(random, lengths, reach));
  }
}

TYPED_TEST(Strips, AreAGpusChoiceForManyNarrowLevelsOnly) {
  if (detail::progress_of<typename TypeParam::execution_space> != detail::ForwardProgress::promised)
    GTEST_SKIP() << "it waits only if asked";
  constexpr bool on_host = std::is_same_v<typename TestFixture::Space, HostSpace>;
  const auto chosen = [&](const PlainCsr& A) { return GaussSeidel(this->exec, this->matrix(A)).report().variant; };
  EXPECT_EQ(chosen(shared_by_threads()), on_host ? SweepVariant::row_blocks : SweepVariant::pipelined);
  EXPECT_EQ(chosen(this->layers(5000, 4)), on_host ? SweepVariant::row_blocks : SweepVariant::polled);
}

TYPED_TEST(Strips, HaveLevelsThatFillScratchOrAreWider) {
  // So many levels leave one strip, which then holds all the layers.
  for (const int width : {700, 1500, 3000, 5000}) {
    SCOPED_TRACE(width);
    const int levels = or_briefly(20000, 10000) / width + 1;
    this->expect_as_polled(this->layers(width, levels, width * levels / 8));
  }
  this->expect_as_polled(this->layers(5000, or_briefly(40, 2)));
}

}  // namespace
}  // namespace lacuna::test
