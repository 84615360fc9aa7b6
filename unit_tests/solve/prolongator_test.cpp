// The smoothed prolongator against its definition, from aggregates and strengths that the test chooses.
#include "solve/multigrid/prolongator.hpp"

#include "solve/multigrid/rules.hpp"
#include "solve/systems.hpp"

namespace lacuna::test {
namespace {

template <class Matrix>
struct Prolongators : SolveTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;

  static constexpr double omega = 0.5;

  /// T has the constants if there are no `vectors`. The rows in `unsmoothed` must be those of T.
  void expect_smoothed(const PlainCsr& A, const PlainCsr& T, int vectors, const std::vector<std::uint8_t>& strengths,
                       const std::set<int>& unsmoothed = {}) const {
    for (const bool gathers : {false, true}) expect_smoothed_by(gathers, A, T, vectors, strengths, unsmoothed);
  }

  void expect_smoothed_by(bool gathers, PlainCsr A, const PlainCsr& T, int vectors,
                          const std::vector<std::uint8_t>& strengths, const std::set<int>& unsmoothed) const {
    Random random = this->random(9);
    detail::SmoothedProlongator<Scalar, Space, int, typename Matrix::offset_type> P(
        this->exec, detail::as_rows(this->matrix(A)), detail::as_rows(this->matrix(T)),
        {1, Dense<Scalar, Space>("vectors", A.rows, vectors)}, upload<std::uint8_t, Space>(strengths), gathers);
    for (int turn = 0; turn < 2; ++turn, A.values = random.wholes(A.values.size())) {
      const Numbers inverse = random.wholes(A.rows);
      const PlainCsr S = by_rows(A.rows, A.rows, [&](int row) {
        PlainRow entries{{row, 0}};
        for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1] && !unsmoothed.contains(row); ++k) {
          const bool lumped = vectors == 0 && strengths[k] == 0 && !row_of(T, A.columns[k]).empty();
          entries[lumped ? row : A.columns[k]] += inverse[row] * A.values[k];
        }
        double gershgorin = 0;
        for (const auto& [column, value] : entries) gershgorin += std::abs(value);
        const double step = vectors == 0 && omega * gershgorin < 1 ? 4 / (3 * std::max(gershgorin, 1.0)) : omega;
        for (auto& [column, value] : entries) value = Number(column == row) - step * value;
        return entries;
      });
      const auto rows = detail::as_rows(this->matrix(A));
      const auto weights = this->vector(inverse);
      P.update_values(this->exec, rows, weights.data(), 4.0 / 3 / omega);
      const PlainCsr found = to_plain(P.result.matrix);
      const PlainCsr expected = times(S, T);
      ASSERT_EQ(with_values(found, expected.values), expected);
      EXPECT_TRUE(this->matches(found.values, expected.values));
    }
  }
};
TYPED_TEST_SUITE(Prolongators, AllMatrices, MatrixName);

TYPED_TEST(Prolongators, AreAStepOfJacobiOnTheTentativeOne) {
  for (int seed = 0; seed < or_briefly(12, 3); ++seed) {
    SCOPED_TRACE(seed);
    Random random = this->random(seed);
    const int rows = 1 + random.below(400);
    const int aggregates = 1 + random.below(50);
    const int vectors = std::array{0, 1, 3}.at(seed % 3);
    const int length = std::max(vectors, 1);
    const PlainCsr A = by_rows(rows, rows, [&](int row) {
      PlainRow entries{{row, random.whole()}};
      for (int k = random.below(30); k > 0; --k) entries[random.below(rows)] = random.whole();
      return entries;
    });
    const PlainCsr T = by_rows(rows, aggregates * length, [&](int) {
      PlainRow entries;
      const int aggregate = random.below(8) == 0 ? -1 : random.below(aggregates);
      for (int j = 0; j < length && aggregate >= 0; ++j)
        entries[aggregate * length + j] = vectors > 0 ? random.whole() : 1;
      return entries;
    });
    std::vector<std::uint8_t> strengths(A.columns.size());
    for (std::uint8_t& strength : strengths) strength = static_cast<std::uint8_t>(random.below(3));
    this->expect_smoothed(A, T, vectors, strengths);
  }
}

TYPED_TEST(Prolongators, LeaveOutHubsAndRowsThatMeetTooManyAggregates) {
  constexpr int rows = 1000;
  constexpr int most = detail::most_aggregates_in_row;
  // Row 0 meets as many aggregates as it may, and row 1 one more. Row 2 meets three, through over 10 times the mean
  // entries.
  const PlainCsr A = by_rows(rows, rows, [&](int row) {
    PlainRow entries{{row, 2}};
    const int others = row < 2 ? most + row : row == 2 ? 200 : 10;
    for (int k = 0; k < others; ++k) entries.emplace(row == 2 ? 500 + k : k, -1);
    return entries;
  });
  const PlainCsr T = by_rows(rows, 102, [](int row) { return PlainRow{{row < 100 ? row : 100 + row % 2, 1}}; });
  this->expect_smoothed(A, T, 0, std::vector<std::uint8_t>(A.columns.size(), 1), {1, 2});
}

}  // namespace
}  // namespace lacuna::test
