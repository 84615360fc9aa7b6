// The repeat of a sparse product, and the memory that it takes.
#include "kernels/spgemm/plain_algebra.hpp"
#include "support/tools.hpp"

#include <optional>

namespace lacuna::test {
namespace {

using Breaches = std::vector<std::string>;

template <class Matrix>
struct SpgemmPlans : MatrixTest<Matrix> {
  using Plan = SpgemmPlan<double, typename Matrix::memory_space>;

  /// Kokkos rounds each array up to a multiple of 8 bytes.
  static constexpr std::int64_t rounding = 100;

  struct Measured {
    Plan plan;
    std::int64_t held;
    std::int64_t peak;
  };

  /// With the bytes beside those of C.
  Measured measure(const Matrix& A, const SpgemmOptions& options) const {
    // The first build makes Kokkos allocate its own workspace for reductions.
    std::optional<Plan> plan(std::in_place, this->exec, A, A, options);
    plan.reset();
    const Events events = record([&] { plan.emplace(this->exec, A, A, options); });
    const std::int64_t result = plan->matrix().bytes();
    return {*std::move(plan), events.held_bytes - result, events.peak_bytes - result};
  }
};
TYPED_TEST_SUITE(SpgemmPlans, DoubleMatrices, MatrixName);

TYPED_TEST(SpgemmPlans, ARepeatTakesNewValuesOfBothFactors) {
  auto random = this->random(1);
  for (const char* name : {"stencil7:8", "fem3:4", "rmat:9"}) {
    const PlainCsr A = family(name, random);
    for (const Operation operation : {Operation::none, Operation::transpose}) {
      const PlainCsr left = with_values(A, random.wholes(A.values.size()));
      const PlainCsr right = with_values(A, random.wholes(A.values.size()));
      SpgemmPlan plan(this->exec, this->matrix(A), this->matrix(A), {.operation_b = operation});
      plan.update_values(this->exec, this->vector(left.values), this->vector(right.values));
      EXPECT_TRUE(same(to_plain(plan.matrix()), times(left, operated(right, operation)))) << name;
      auto moved = std::move(plan);
      moved.update_values(this->exec, this->matrix(right), this->matrix(left));
      EXPECT_TRUE(same(to_plain(moved.matrix()), times(right, operated(left, operation)))) << name;
    }
  }
}

TYPED_TEST(SpgemmPlans, AnotherPatternIsRefusedAndChangesNothing) {
  const auto& exec = this->exec;
  const auto A = this->matrix(from_table({{1, 0}, {0, 2}}));
  const auto other = this->matrix(from_table({{0, 1}, {2, 0}}));
  SpgemmPlan plan(exec, A, A);
  EXPECT_TRUE(throws<StructureError>([&] { plan.update_values(exec, other, A); }, {"A: ", "another pattern"}));
  EXPECT_TRUE(throws<StructureError>([&] { plan.update_values(exec, A, other); }, {"B: ", "another pattern"}));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.update_values(exec, A.values(), this->vector({1})); }, {"1 values for B"}));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.update_values(exec, plan.matrix(), A); }, {"overlap"}));
  EXPECT_EQ(download(plan.matrix().values()), (Numbers{1, 4}));
  plan.update_values(exec, this->vector({3, 3}), A.values());
  EXPECT_EQ(download(plan.matrix().values()), (Numbers{3, 6}));
}

TYPED_TEST(SpgemmPlans, ARepeatOnlyLaunchesKernelsOnItsInstance) {
  auto random = this->random(2);
  const auto instance = own_instance<typename TypeParam::execution_space>();
  const auto A = this->matrix(family(runs_briefly() ? "rmat:6" : "rmat:10", random));
  for (const SpgemmVariant variant : spgemm_variants) {
    const SpgemmOptions options = {.operation_a = Operation::transpose, .variant = variant};
    SpgemmPlan plan(instance, A, A, options);
    const auto repeat = [&](const auto& exec) { plan.update_values(exec, A.values(), A.values()); };
    EXPECT_EQ(contract_breaches(instance, repeat), Breaches{}) << to_string(variant);
    const Events whole = record([&] { plan = SpgemmPlan(instance, A, A, options); });
    for (const auto& labels : {whole.kernels, whole.allocations}) {
      for (const std::string& label : labels) EXPECT_TRUE(label.starts_with("lacuna::")) << label;
    }
    for (const std::uint32_t each : whole.kernel_instances) {
      EXPECT_EQ(each, Kokkos::Tools::Experimental::device_id(instance));
    }
  }
}

TYPED_TEST(SpgemmPlans, TheReportGivesTheProductsAndTheMemory) {
  auto random = this->random(3);
  for (const char* name : or_briefly<Names>(
           {"stencil7:12", "stencil27:9", "fem3:6", "mesh:9", "rmat:10", "chains:4000"}, {"stencil7:12"})) {
    SCOPED_TRACE(name);
    const PlainCsr plain = family(name, random);
    std::int64_t products = 0;
    for (const int column : plain.columns) products += plain.offsets[column + 1] - plain.offsets[column];
    const auto A = this->matrix(plain);
    for (const SpgemmVariant variant : spgemm_variants) {
      const auto [plan, held, peak] = this->measure(A, {.variant = variant});
      const SpgemmReport& report = plan.report();
      EXPECT_EQ(report.products, products);
      EXPECT_GE(held, report.extra_bytes);
      EXPECT_LE(held, report.extra_bytes + this->rounding);
      EXPECT_LE(peak, report.peak_extra_bytes + this->rounding);
      if (variant != SpgemmVariant::automatic) continue;
      // With few updates, a small product is treated as a large one is.
      const auto [unlisted, unlisted_held, unlisted_peak] = this->measure(A, {.expected_updates = 1});
      // Each further CPU thread may have a window, which is not small beside matrices of this size.
      const bool on_host = std::is_same_v<typename TypeParam::memory_space, Kokkos::HostSpace>;
      const std::int64_t window = (plain.cols + 64) * sizeof(typename TypeParam::scalar_type);
      const std::int64_t windows = on_host ? (this->exec.concurrency() - 1) * window : 0;
      EXPECT_LE(unlisted_peak - windows, (A.bytes() + plan.matrix().bytes()) / 4);
    }
  }
}

TYPED_TEST(SpgemmPlans, TheWorkspaceDoesNotGrowWithTheProducts) {
  auto random = this->random(4);
  // Each entry of C is the sum of about 75 products, and no two rows have one shape.
  const auto A = this->matrix(random.matrix(std::vector(300, 150), 300));
  const auto [plan, held, peak] = this->measure(A, {.expected_updates = 1});
  EXPECT_LE(peak, (A.bytes() + plan.matrix().bytes()) / 4);
}

TYPED_TEST(SpgemmPlans, TheSortForATransposeCountsAgainstTheCap) {
  // The product is tiny, so the peak is that of the sort.
  const auto A = this->matrix(this->random(6).matrix(std::vector(9000, 5), 12));
  SpgemmOptions options = {.operation_a = Operation::transpose};
  const auto [plan, held, peak] = this->measure(A, options);
  EXPECT_LE(peak, plan.report().peak_extra_bytes + this->rounding);
  options.max_extra_bytes = plan.report().peak_extra_bytes;
  EXPECT_LE(this->measure(A, options).peak, options.max_extra_bytes + this->rounding);
  options.max_extra_bytes = A.bytes();
  EXPECT_TRUE(throws<MemoryError>([&] { return spgemm(this->exec, A, A, options); }, {"the transpose"}));
}

TYPED_TEST(SpgemmPlans, ACapIsKeptOrRefused) {
  auto random = this->random(5);
  for (const char* name : or_briefly<Names>({"stencil27:8", "rmat:10"}, {"rmat:6"})) {
    const PlainCsr plain = family(name, random);
    const PlainCsr expected = times(plain, plain);
    const auto A = this->matrix(plain);
    const std::int64_t least = 2 * plain.rows;
    for (const SpgemmVariant variant : spgemm_variants) {
      for (const std::int64_t cap : {least, least + 200, 4 * least, 20 * least, 100 * least}) {
        SCOPED_TRACE(testing::Message() << name << ' ' << to_string(variant) << ' ' << cap);
        const auto [plan, held, peak] = this->measure(A, {.max_extra_bytes = cap, .variant = variant});
        EXPECT_LE(plan.report().peak_extra_bytes, cap);
        EXPECT_LE(peak, cap + this->rounding);
        EXPECT_TRUE(same(to_plain(plan.matrix()), expected));
      }
    }
    EXPECT_TRUE(throws<MemoryError>([&] { return spgemm(this->exec, A, A, {.max_extra_bytes = least - 1}); },
                                    {"max_extra_bytes", std::to_string(least)}));
    const SpgemmOptions transposing = {.operation_b = Operation::transpose, .max_extra_bytes = least};
    EXPECT_TRUE(throws<MemoryError>([&] { return spgemm(this->exec, A, A, transposing); }, {"the transpose"}));
  }
}

}  // namespace
}  // namespace lacuna::test
