// The one-pass triple product, which multigrid takes on a CPU, forced on every backend.
#include "kernels/spgemm/fused_triple.hpp"

#include "solve/systems.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct FusedTriples : MatrixTest<Matrix> {
  using Fused = detail::FusedTriple<typename Matrix::scalar_type, typename Matrix::memory_space, int,
                                    typename Matrix::offset_type>;

  /// Builds the product, and then gives it other values.
  detail::TripleSize expect_right(Random& random, std::array<PlainCsr, 3> factors) const {
    auto& [R, A, P] = factors;
    const auto size = Fused::measure(this->exec, this->matrix(R), this->matrix(A), this->matrix(P));
    Fused product(this->exec, this->matrix(R), this->matrix(A), this->matrix(P), size);
    EXPECT_EQ(to_plain(product.matrix()), times(R, times(A, P)));
    for (PlainCsr& factor : factors) factor.values = random.wholes(factor.values.size());
    const std::array others = {this->matrix(R), this->matrix(A), this->matrix(P)};
    product.update_values(this->exec, others[0], others[1], others[2]);
    EXPECT_EQ(to_plain(product.matrix()), times(R, times(A, P)));
    return size;
  }
};
TYPED_TEST_SUITE(FusedTriples, AllMatrices, MatrixName);

TYPED_TEST(FusedTriples, MatchPlainLoopsOnRandomFactors) {
  for (int seed = 0; seed < or_briefly(30, 5); ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->random(seed);
    const auto factor = [&](int rows, int cols) {
      std::vector<int> lengths(rows);
      const int longest = std::min(cols, random.below(20));
      for (int& length : lengths) length = random.below(longest + 1);
      return random.matrix(lengths, cols);
    };
    std::array<int, 4> sides{};
    for (int& side : sides) side = random.below(seed % 5 == 0 ? 3 : 300);
    this->expect_right(random, {factor(sides[0], sides[1]), factor(sides[1], sides[2]), factor(sides[2], sides[3])});
  }
}

TYPED_TEST(FusedTriples, TakeABandInAWindowThatIsNarrowerThanTheMatrix) {
  Random random = this->random(1);
  constexpr int rows = 3000;
  const PlainCsr P = by_rows(rows, rows / 3 + 1, [](int row) { return PlainRow{{row / 3, 1}, {row / 3 + 1, 2}}; });
  // The widest row of R * A then just fills a window, or is one column too wide for it.
  for (const int reach : {58, 59}) {
    const PlainCsr A = by_rows(rows, rows, [&](int row) {
      return PlainRow{{row, 2}, {std::min(row + reach, rows - 1), -1}};
    });
    const auto size = this->expect_right(random, {operated(P, Operation::transpose), A, P});
    EXPECT_EQ(size.widest_left_row, reach + 6);
    EXPECT_EQ(detail::triple_windows(size, 1).columns, reach == 58 ? 64 : 128);
  }
}

TYPED_TEST(FusedTriples, AreComputedAgainIfTheyOutgrowTheirEstimate) {
  Random random = this->random(2);
  const PlainCsr P = random.matrix(std::vector(40, 200), 500);
  const PlainCsr R = operated(P, Operation::transpose);
  const PlainCsr A = random.matrix(std::vector(40, 2), 40);
  EXPECT_LT(detail::expected_triple_entries(this->expect_right(random, {R, A, P})),
            std::ssize(times(R, times(A, P)).values));
}

}  // namespace
}  // namespace lacuna::test
