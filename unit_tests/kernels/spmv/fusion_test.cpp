#include "kernels/spmv/products.hpp"

#include <cmath>

namespace lacuna::test {
namespace {

template <class Matrix>
using Fusion = MatrixTest<Matrix>;
TYPED_TEST_SUITE(Fusion, AllMatrices, MatrixName);

Numbers dots_of(const Numbers& u, const Numbers& y) {
  Numbers dots(2);
  for (std::size_t i = 0; i < y.size(); ++i) {
    dots[0] += std::conj(u[i]) * y[i];
    dots[1] += std::norm(y[i]);
  }
  return dots;
}

TYPED_TEST(Fusion, EveryTermAndBothSumsInEveryFormat) {
  auto random = this->random(4);
  std::vector<int> lengths(3000, 2);
  lengths[5] = 9000;
  lengths[2000] = 700;
  for (const PlainCsr& A :
       {random.banded(1000, 900), random.matrix(lengths, 9000), PlainCsr{2, 2, {0, 0, 0}}, PlainCsr{}}) {
    const Numbers x = random.wholes(A.cols);
    const Numbers old = random.wholes(A.rows);
    const Numbers b = random.wholes(A.rows);
    const Numbers weights = random.wholes(A.rows);
    const Numbers z = random.wholes(A.rows);
    const Numbers u = random.wholes(A.rows);
    Numbers expected = multiply(-1, A, x, 3, b);
    for (int i = 0; i < A.rows; ++i) expected[i] = weights[i] * expected[i] + 2.0 * old[i] - z[i];
    const Numbers sums = dots_of(u, expected);

    for (const auto& plan : all_plans(this->matrix(A))) {
      SCOPED_TRACE(name_of(plan->report()));
      const auto y = this->vector(old);
      const auto dots = this->vector({NAN, NAN});
      plan->apply(this->exec, -1, this->vector(x), 2, y,
                  {.b = this->vector(b),
                   .gamma = 3,
                   .weights = this->vector(weights),
                   .z = this->vector(z),
                   .delta = -1,
                   .u = this->vector(u),
                   .dots = dots});
      EXPECT_EQ(download(y), expected);
      const Numbers found = download(dots);
      EXPECT_EQ(found[0], sums[0]);
      // The squares pass the whole numbers of single precision.
      EXPECT_LE(std::abs(found[1] - sums[1]), 1e-6 * std::abs(sums[1]));
    }
  }
}

TYPED_TEST(Fusion, SumsHaveTheSameBitsOnEveryRun) {
  auto random = this->random(6);
  std::vector<int> lengths(20000, 3);
  for (std::size_t row = 0; row < lengths.size(); row += 2000) lengths[row] = 9000;
  const auto A = this->matrix(random.matrix(lengths, 20000));
  const auto x = this->vector(random.fractions(20000));
  const auto y = this->vector(Numbers(20000, NAN));
  const auto dots = this->vector({NAN, NAN});
  for (const auto& plan : all_plans(A)) {
    const auto run = [&] {
      plan->apply(this->exec, 1, x, 0, y, {.u = x, .dots = dots});
      return download(dots);
    };
    const Numbers first = run();
    for (int repeat = 0; repeat < or_briefly(5, 1); ++repeat) EXPECT_EQ(run(), first) << name_of(plan->report());
  }
}

template <class Matrix>
using FusionArguments = MatrixTest<Matrix>;
TYPED_TEST_SUITE(FusionArguments, DoubleMatrices, MatrixName);

TYPED_TEST(FusionArguments, AVectorMayBeYItself) {
  for (const auto& plan : all_plans(this->matrix({2, 2, {0, 1, 2}, {1, 0}, {2, 3}}))) {
    const auto y = this->vector({10, 100});
    const auto dots = this->vector({NAN, NAN});
    plan->apply(this->exec, -1, this->vector({1, 2}), 0, y, {.b = y, .u = y, .dots = dots});
    EXPECT_EQ(download(y), (Numbers{6, 97})) << name_of(plan->report());
    EXPECT_EQ(download(dots), (Numbers{9760, 9445}));
  }
}

TYPED_TEST(FusionArguments, ARefusedCallLeavesYUntouched) {
  const SpmvPlan plan(this->exec, this->matrix({2, 2, {0, 1, 2}, {1, 0}, {2, 3}}));
  const auto all = this->vector({1, 2, 3, 4, 5, 6, 7});
  const auto part = [&](int begin, int end) { return Kokkos::subview(all, Kokkos::pair(begin, end)); };
  const auto call = [&](const experimental::SpmvFusion<double, typename TestFixture::Space>& fusion) {
    return [&, fusion] { plan.apply(this->exec, 1, part(0, 2), 0, part(2, 4), fusion); };
  };
  EXPECT_TRUE(throws<ShapeError>(call({.weights = part(4, 7)}), {"weights has 3", "needs 2"}));
  EXPECT_TRUE(throws<ShapeError>(call({.z = part(3, 5)}), {"z overlaps part of y"}));
  EXPECT_TRUE(throws<ShapeError>(call({.dots = part(4, 5)}), {"dots has 1"}));
  EXPECT_TRUE(throws<ShapeError>(call({.dots = part(3, 5)}), {"dots overlaps x, y"}));
  EXPECT_TRUE(throws<ShapeError>(call({.u = part(4, 6), .dots = part(5, 7)}), {"dots overlaps u"}));
  EXPECT_EQ(download(all), (Numbers{1, 2, 3, 4, 5, 6, 7}));
}

}  // namespace
}  // namespace lacuna::test
