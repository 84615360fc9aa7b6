#include "solve/multigrid/rules.hpp"

#include <gtest/gtest.h>

namespace lacuna::test {
namespace {

TEST(FillInRules, ASampleDecidesOnlyWhereMostOfItsColumnsAreLong) {
  constexpr int nnz = 7000000;
  constexpr int coarse_rows = 100000;
  const auto all = [](int length) {
    detail::SampledLengths lengths;
    lengths.fill(length);
    return lengths;
  };
  auto with_hubs = all(30);
  std::fill_n(with_hubs.begin(), 3, coarse_rows);
  EXPECT_FALSE(detail::sample_fills_in(nnz, coarse_rows, with_hubs, with_hubs));
  // Just over the limit, the product itself is to decide.
  EXPECT_TRUE(detail::fills_in(nnz, std::int64_t{150} * coarse_rows));
  EXPECT_FALSE(detail::sample_fills_in(nnz, coarse_rows, all(150), all(150)));
  EXPECT_TRUE(detail::sample_fills_in(nnz, coarse_rows, all(150), all(200)));
  EXPECT_TRUE(detail::sample_fills_in(nnz, 300, all(100000), all(300)));
}

TEST(Gathering, KeepsEveryNodeAndMovesOnlyThoseOfRanksWithFew) {
  using Counts = std::vector<std::int64_t>;
  const auto gathered = [](const Counts& roots, int unknowns) {
    Counts kept(roots.size());
    for (int rank = 0; rank < std::ssize(roots); ++rank)
      kept[rank] = detail::gathered_nodes(roots, rank, unknowns, 300);
    return kept;
  };
  EXPECT_EQ(gathered({256, 9000, 300}, 1), (Counts{256, 9000, 300}));
  EXPECT_EQ(gathered({100, 120, 90, 0, 500, 7}, 1), (Counts{0, 310, 0, 0, 500, 7}));
  EXPECT_EQ(gathered({100, 120, 90}, 3), (Counts{100, 120, 90}));
  EXPECT_EQ(gathered({260, 0, 40}, 1), (Counts{300, 0, 0}));
  EXPECT_EQ(gathered({0, 0}, 1), (Counts{0, 0}));
}

}  // namespace
}  // namespace lacuna::test
