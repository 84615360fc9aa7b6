// What a plan does beyond one plain product: new values, transposes, and the choice of a format.
#include "kernels/spmv/products.hpp"

#include <lacuna/generate.hpp>

#include <cmath>

namespace lacuna::test {
namespace {

template <class Matrix>
using Plan = MatrixTest<Matrix>;
TYPED_TEST_SUITE(Plan, AllMatrices, MatrixName);

TYPED_TEST(Plan, TransposesARowIntoAColumn) {
  for (const auto& product : plan_products(this->matrix({1, 3, {0, 2}, {0, 2}, {4, 7}}), Operation::transpose)) {
    EXPECT_EQ(product(1, {2}, 0, Numbers(3, NAN)), (Numbers{8, 0, 14})) << product.name;
  }
  for (const auto& product : plan_products(TypeParam(0, 3, {}, {}, {}), Operation::transpose)) {
    EXPECT_EQ(product(1, {}, 2, {1, 2, 3}), (Numbers{2, 4, 6})) << product.name;
  }
}

TYPED_TEST(Plan, EveryOperationFollowsNewValuesInOtherArrays) {
  auto random = this->random(11);
  const PlainCsr symmetric = to_plain(generate<typename TestFixture::Scalar, int, typename TestFixture::Offset>(
      this->exec, {.family = MatrixFamily::mesh, .size = 5}));
  for (PlainCsr plain : {random.banded(300, 280), random.banded(90, 90), random.any_matrix(), symmetric}) {
    for (const Operation operation : {Operation::none, Operation::transpose, Operation::conjugate_transpose}) {
      plain.values = random.wholes(plain.values.size());
      const PlainCsr first = operated(plain, operation);
      const auto A = this->matrix(plain);
      const auto plans = all_plans(A, operation);
      plain.values = random.wholes(plain.values.size());
      const Numbers x = random.wholes(first.cols);
      const auto y = this->vector(Numbers(first.rows));
      for (const auto& plan : plans) {
        plan->apply(this->exec, this->vector(x), y);
        EXPECT_EQ(download(y), multiply(first, x)) << name_of(plan->report());
        plan->update_values(this->exec, this->matrix(plain));
      }
      // Nothing may still read the first matrix.
      Kokkos::deep_copy(Vector<int, typename TestFixture::Space>(const_cast<int*>(A.columns().data()), A.nnz()), 0);
      Kokkos::deep_copy(A.values(), 0);
      for (const auto& plan : plans) {
        plan->apply(this->exec, this->vector(x), y);
        EXPECT_EQ(download(y), multiply(operated(plain, operation), x)) << name_of(plan->report());
      }
    }
  }
}

/// The sum of A and its transpose or conjugate transpose, on A's pattern, which must be symmetric.
PlainCsr symmetrized(PlainCsr A, Operation operation) {
  const PlainCsr other = operated(A, operation);
  for (std::size_t k = 0; k < A.values.size(); ++k) A.values[k] += other.values[k];
  return A;
}

TYPED_TEST(Plan, ReadsOneTriangleOfDiagonalsOnlyWhileTheValuesAllow) {
  auto random = this->random(4);
  for (const char* const name : {"stencil27:5", "fem3:3", "stencil7:42"}) {
    PlainCsr plain = to_plain(generate<double>(HostExec(), parse_generator(name)));
    const auto plans = all_plans(this->matrix(plain), Operation::none,
                                 {{.variant = SpmvVariant::row_per_thread, .format = Format::dia},
                                  {.variant = SpmvVariant::row_blocks, .format = Format::dia}});
    ASSERT_EQ(plans.size(), 2U);
    const Numbers x = random.wholes(plain.cols);
    const auto expect = [&](bool mirrored) {
      for (const auto& plan : plans) {
        const auto y = this->vector(Numbers(plain.rows, NAN));
        plan->update_values(this->exec, this->matrix(plain));
        plan->apply(this->exec, this->vector(x), y);
        EXPECT_EQ(plan->report().mirrored, mirrored) << name;
        EXPECT_TRUE(download(y) == multiply(plain, x)) << name << ' ' << name_of(plan->report());
      }
    };
    EXPECT_TRUE(plans[0]->report().mirrored);
    for (const Operation operation : {Operation::transpose, Operation::conjugate_transpose}) {
      plain.values = random.wholes(plain.values.size());
      plain = symmetrized(plain, operation);
      expect(true);
      // Both lie off the diagonal, one at each end of the matrix.
      for (const std::size_t entry : {std::size_t{1}, plain.values.size() - 2}) {
        plain.values[entry] += 1;
        expect(false);
        plain.values[entry] -= 1;
      }
    }
  }
}

TYPED_TEST(Plan, DiagonalsThatDoNotPairUpAreNoMirror) {
  const auto mirrored = [&](const PlainCsr& plain) {
    const auto A = this->matrix(plain);
    const Numbers x = {INFINITY, 10, 100};
    for (const auto& product : plan_products(A, Operation::none, {{.format = Format::dia}})) {
      EXPECT_EQ(product(1, x, 0, Numbers(plain.rows))[1], multiply(plain, {1, 10, 100})[1]);
    }
    return SpmvPlan(this->exec, A, {.format = Format::dia}).report().mirrored;
  };
  EXPECT_TRUE(mirrored({3, 3, {0, 0, 1, 2}, {2, 1}, {5, 5}}));
  EXPECT_FALSE(mirrored({3, 3, {0, 1, 1, 2}, {2, 1}, {0, 0}}));
  EXPECT_FALSE(mirrored({3, 3, {0, 0, 2, 2}, {1, 2}, {5, 5}}));
  EXPECT_FALSE(mirrored({4, 3, {0, 0, 1, 2, 2}, {2, 1}, {5, 5}}));
}

TYPED_TEST(Plan, ATransposedProductHasTheSameBitsOnEveryRun) {
  auto random = this->random(5);
  PlainCsr plain = random.matrix(std::vector<int>(20000, 3), 10);
  plain.values = random.fractions(plain.values.size());
  const auto A = this->matrix(plain);
  const Numbers x = random.fractions(plain.rows);
  const auto run = [&] { return plan_products(A, Operation::transpose, {SpmvOptions{}})[0](1, x, 0, Numbers(10)); };
  const Numbers first = run();
  for (int repeat = 0; repeat < 5; ++repeat) EXPECT_EQ(run(), first);
}

template <class Matrix>
struct PlanChoice : MatrixTest<Matrix> {
  /// Too large for the caches that the rules assume of this many CPU threads.
  Matrix large(MatrixFamily family, double entries_per_cell) const {
    const double entries = std::min(1e5 * this->exec.concurrency(), 3e7) * (on_gpu ? 0.02 : 1) + 1.5e6;
    const auto size = static_cast<std::int64_t>(std::cbrt(entries / entries_per_cell));
    return generate<double>(this->exec, {.family = family, .size = size});
  }

  /// Also checks its product against that of the one-shot call.
  SpmvReport report_of(const Matrix& A, SpmvOptions options) const {
    const SpmvPlan plan(this->exec, A, options);
    const auto x = this->vector(this->random(1).wholes(A.cols()));
    const auto y = this->vector(Numbers(A.rows(), NAN));
    plan.apply(this->exec, x, y);
    spmv(this->exec, 1, A, x, -1, y);
    EXPECT_TRUE(std::ranges::all_of(download(y), [](Number error) { return std::abs(error) < 1e-10; }));
    return plan.report();
  }

  static constexpr bool on_gpu = !std::is_same_v<typename Matrix::memory_space, HostSpace>;
  static constexpr SpmvOptions eager = {.expected_products = 1000000};
};
TYPED_TEST_SUITE(PlanChoice, DoubleMatrices, MatrixName);

TYPED_TEST(PlanChoice, StencilsLoseTheirColumnsAndMeshesKeepThem) {
  const auto A = this->large(MatrixFamily::stencil27, 27);
  EXPECT_EQ(this->report_of(A, this->eager).format, Format::row_patterns);
  const SpmvReport stencil = this->report_of(A, {.expected_products = 1000000, .fixed_values = true});
  EXPECT_TRUE(stencil.format == Format::dia || stencil.format == Format::sliced_dia) << stencil.reason;
  EXPECT_FALSE(stencil.in_place);
  EXPECT_NE(stencil.reason.find("diagonals"), std::string::npos);
  EXPECT_EQ(stencil.candidates.at(0).format, stencil.format);
  EXPECT_LT(stencil.extra_bytes, 0.8 * A.bytes());

  const SpmvReport mesh = this->report_of(this->large(MatrixFamily::mesh, 15), this->eager);
  EXPECT_EQ(mesh.format, this->on_gpu ? Format::short_csr : Format::csr) << mesh.reason;
}

TYPED_TEST(PlanChoice, UnknownsOfANodeShareTheirDiagonals) {
  const auto A = generate<double>(this->exec, {.family = MatrixFamily::fem3, .size = 16});
  const auto sliced = this->report_of(A, {.format = Format::sliced_dia});
  EXPECT_LT(sliced.extra_bytes, 0.9 * conversion_bytes(this->exec, A, Format::dia));
}

TYPED_TEST(PlanChoice, FewProductsOrLittleMemoryKeepItInPlace) {
  const auto A = this->large(MatrixFamily::stencil27, 27);
  const SpmvReport few = this->report_of(A, {.expected_products = 3});
  EXPECT_TRUE(few.in_place);
  EXPECT_NE(few.reason.find("within 3 products"), std::string::npos) << few.reason;

  const SpmvReport capped =
      this->report_of(A, {.expected_products = 1000000, .max_extra_bytes = A.bytes() / 100, .fixed_values = true});
  EXPECT_TRUE(capped.in_place);
  EXPECT_LE(capped.extra_bytes, A.bytes() / 100);
  EXPECT_NE(capped.reason.find("dia does not fit"), std::string::npos) << capped.reason;
}

TYPED_TEST(PlanChoice, AFormatThatTurnsOutWorseThanItsEstimateIsPassedOver) {
  const auto A = this->large(MatrixFamily::stencil27, 27);
  const SpmvReport limited =
      this->report_of(A, {.expected_products = 1000000, .conversion = {.padding_limit = 0.1}, .fixed_values = true});
  EXPECT_EQ(limited.format, Format::row_patterns);
  EXPECT_NE(limited.reason.find("dia pads more"), std::string::npos) << limited.reason;

  const auto scattered = this->matrix(this->random(1).matrix(std::vector<int>(300000, 4), 1000000));
  const SpmvReport report = this->report_of(scattered, this->eager);
  EXPECT_NE(report.format, Format::short_csr);
  EXPECT_EQ(report.reason.find("too scattered") != std::string::npos, this->on_gpu) << report.reason;
}

TYPED_TEST(PlanChoice, TuningTimesWhatFitsAndKeepsTheFastest) {
  const auto A = generate<double>(this->exec, {.family = MatrixFamily::stencil7, .size = 12});
  EXPECT_EQ(this->report_of(A, {.tune = true}).candidates.size(), 3U);
  const SpmvReport tuned = this->report_of(A, {.tune = true, .fixed_values = true});
  ASSERT_EQ(tuned.candidates.size(), 8U);
  EXPECT_EQ(tuned.format, tuned.candidates[0].format);
  EXPECT_GT(tuned.candidates[0].seconds, 0);
  EXPECT_TRUE(std::ranges::is_sorted(tuned.candidates, {}, &SpmvCandidate::seconds));
  EXPECT_EQ(this->report_of(A, {.max_extra_bytes = 0, .tune = true}).candidates.size(), 1U);
}

TYPED_TEST(PlanChoice, CsrStandsInForCooAndHyb) {
  const auto A = generate<double>(this->exec, {.family = MatrixFamily::mesh, .size = 6});
  for (const SpmvOptions& options : {SpmvOptions{.variant = SpmvVariant::segmented, .format = Format::coo},
                                     SpmvOptions{.variant = SpmvVariant::row_per_thread, .format = Format::hyb}}) {
    const SpmvReport report = this->report_of(A, options);
    EXPECT_EQ(report.format, Format::csr);
    EXPECT_NE(report.reason.find(to_string(options.format)), std::string::npos);
  }
}

TYPED_TEST(PlanChoice, WhatCannotBeHonouredIsRefused) {
  const auto A = generate<double>(this->exec, {.family = MatrixFamily::mesh, .size = 6});
  const auto build = [&](const SpmvOptions& options) { return [&, options] { SpmvPlan(this->exec, A, options); }; };
  EXPECT_TRUE(throws<ArgumentError>(build({.in_place = true, .format = Format::ell}), {"in_place", "ell"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.in_place = true, .operation = Operation::transpose}), {"transposed"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.variant = SpmvVariant::tiled, .format = Format::dia}), {"dia", "tiled"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.format = Format::ell, .tune = true}), {"tune excludes"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.format = static_cast<Format>(77)}), {"no format 77"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.conversion = {.block_size = 0}}), {"block_size is 0"}));
  EXPECT_TRUE(throws<ArgumentError>(build({.expected_products = -1}), {"expected_products is -1"}));
  EXPECT_TRUE(throws<ArgumentError>(
      build({.variant = SpmvVariant::lane_per_element, .format = Format::bsr, .conversion = {.block_size = 17}}),
      {"up to 16"}));
  EXPECT_TRUE(
      throws<PaddingError>(build({.format = Format::dia, .conversion = {.padding_limit = 1}}), {"dia", "limit of 1"}));
  for (const Format format : {Format::short_csr, Format::sell}) {
    EXPECT_TRUE(throws<MemoryError>(build({.format = format, .max_extra_bytes = 99}), {"max_extra_bytes", "99"}));
  }
  EXPECT_TRUE(
      throws<MemoryError>(build({.operation = Operation::transpose, .max_extra_bytes = 99}), {"transpose", "99"}));
}

TYPED_TEST(PlanChoice, EveryFormatRefusesAnotherPatternAndKeepsItsValues) {
  const auto A = this->matrix({2, 3, {0, 1, 2}, {0, 2}, {5, 7}});
  for (const auto& plan : all_plans(A)) {
    for (const PlainCsr& other :
         {PlainCsr{2, 3, {0, 1, 2}, {2, 0}, {9, 9}}, PlainCsr{2, 3, {0, 2, 2}, {0, 2}, {9, 9}}}) {
      EXPECT_TRUE(
          throws<StructureError>([&] { plan->update_values(this->exec, this->matrix(other)); }, {"another pattern"}));
    }
    const auto y = this->vector({NAN, NAN});
    plan->apply(this->exec, this->vector({1, 10, 100}), y);
    EXPECT_EQ(download(y), (Numbers{5, 700})) << name_of(plan->report());
  }
}

}  // namespace
}  // namespace lacuna::test
