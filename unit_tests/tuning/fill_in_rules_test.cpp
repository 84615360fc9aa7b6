#include "tuning/solver_rules.hpp"

#include <gtest/gtest.h>

namespace lacuna::test {
namespace {

TEST(FillInRules, ASampleDecidesOnlyWhereMostOfItsColumnsAreLong) {
  constexpr int nnz = 7000000;
  constexpr int coarse_rows = 100000;
  std::array<std::int32_t, detail::sampled_columns> lengths{};
  lengths.fill(30);
  std::fill_n(lengths.begin(), 3, coarse_rows);
  EXPECT_FALSE(detail::sample_fills_in(nnz, coarse_rows, lengths));
  // Just over the limit, the product itself is to decide.
  lengths.fill(150);
  EXPECT_TRUE(detail::fills_in(nnz, std::int64_t{150} * coarse_rows));
  EXPECT_FALSE(detail::sample_fills_in(nnz, coarse_rows, lengths));
  lengths.fill(200);
  EXPECT_TRUE(detail::sample_fills_in(nnz, coarse_rows, lengths));
}

}  // namespace
}  // namespace lacuna::test
