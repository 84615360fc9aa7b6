#include "kernels/sweep/sweeps.hpp"
#include "support/tools.hpp"

#include <optional>

namespace lacuna::test {
namespace {

using Breaches = std::vector<std::string>;

template <class Matrix>
struct SweepContract : SweepTest<Matrix> {
  using Exec = typename Matrix::execution_space;

  const Exec instance = own_instance<Exec>();
  /// Has rows in pieces.
  const Matrix A = generate<double>(this->exec, parse_generator("rmat:11"));

  template <class Plan, class Options>
  void expect_honest_set_up(const Options& options) const {
    std::optional<Plan> plan;
    // The first build makes Kokkos allocate its own workspace for reductions.
    plan.emplace(instance, A, options);
    plan.reset();
    const Events events = record([&] { plan.emplace(instance, A, options); });
    const Events update = record([&] { plan->update_values(instance, A); });
    for (const auto& labels : {events.kernels, events.allocations, update.kernels}) {
      ASSERT_FALSE(labels.empty());
      for (const std::string& label : labels) EXPECT_TRUE(label.starts_with("lacuna::")) << label;
    }
    for (const std::uint32_t each : events.kernel_instances)
      EXPECT_EQ(each, Kokkos::Tools::Experimental::device_id(instance));
    EXPECT_EQ(update.allocations, Breaches{});
    // Kokkos rounds each array up to a multiple of 8 bytes.
    EXPECT_GE(events.held_bytes, plan->report().extra_bytes);
    EXPECT_LE(events.held_bytes, plan->report().extra_bytes + 100);
  }
};
TYPED_TEST_SUITE(SweepContract, DoubleMatrices, MatrixName);

TYPED_TEST(SweepContract, AWarmCallOnlyLaunchesKernelsOnItsInstance) {
  const auto b = this->vector(Numbers(this->A.rows(), 1));
  const auto x = this->vector(Numbers(this->A.rows()));
  const Dense<double, typename TestFixture::Space> several("several", this->A.rows(), 9);
  for (const auto& options : all_sweep_options(this->exec)) {
    const GaussSeidel smoother(this->instance, this->A, options);
    const TriangularSolve solve(this->instance, this->A, {.variant = options.variant});
    const auto with_one = [&](const auto& instance) {
      smoother.apply(instance, b, x);
      smoother.sweep(instance, x, x, Direction::forward);
      solve.apply(instance, x, x);
    };
    // Even the first call allocates nothing of its own.
    for (const std::string& label : record([&] { with_one(this->instance); }).allocations) {
      EXPECT_TRUE(label.starts_with("Kokkos::")) << label;
    }
    EXPECT_EQ(contract_breaches(this->instance, with_one), Breaches{}) << name_of(options);
    const auto with_several = [&](const auto& instance) { solve.apply(instance, several, several); };
    EXPECT_EQ(contract_breaches(this->instance, with_several), Breaches{}) << name_of(options);
  }
}

TYPED_TEST(SweepContract, BuildingAndUpdatingAPlanIsLabelledAndHoldsWhatItReports) {
  for (const auto& options : all_sweep_options(this->exec)) {
    SCOPED_TRACE(name_of(options));
    this->template expect_honest_set_up<typename TestFixture::Smoother>(options);
    this->template expect_honest_set_up<typename TestFixture::Solve>(
        TriangularOptions{.operation = Operation::transpose, .variant = options.variant});
  }
}

TYPED_TEST(SweepContract, ThreadsShareAGridButNotAChain) {
  if (this->exec.concurrency() == 1) GTEST_SKIP() << "there is one thread";
  const auto polls = [&](const PlainCsr& plain) {
    const TriangularSolve plan(this->exec, this->matrix(plain), {.variant = SweepVariant::row_blocks});
    const Events events = record([&] { this->applied(plan, Numbers(plain.rows)); });
    return std::ranges::count(events.kernels, "lacuna::sweep::mark_pending") > 0;
  };
  EXPECT_TRUE(polls(shared_by_threads()));
  if (std::is_same_v<typename TestFixture::Space, HostSpace>) {
    EXPECT_FALSE(polls(tridiagonal(9000, 1, 4, 1)));
  }
}

TYPED_TEST(SweepContract, ASmallSymmetricSweepIsTwoLaunches) {
  const auto grid = this->matrix(shared_by_threads());
  const auto b = this->vector(Numbers(grid.rows(), 1));
  const auto x = this->vector(Numbers(grid.rows()));
  const GaussSeidel plan(this->exec, grid, {.variant = SweepVariant::polled});
  EXPECT_EQ(record([&] { plan.sweep(this->exec, b, x); }).kernels, Breaches(2, "lacuna::sweep::polled"));
}

TYPED_TEST(SweepContract, AZeroGuessSparesAPassOverTheMatrix) {
  const auto b = this->vector(Numbers(this->A.rows(), 1));
  const auto x = this->vector(Numbers(this->A.rows()));
  const GaussSeidel plan(this->exec, this->A, {.sweeps = 3, .variant = SweepVariant::polled});
  const auto products = [](const Events& events) {
    return std::ranges::count(events.kernels, "lacuna::sweep::all_rows");
  };
  EXPECT_EQ(products(record([&] { plan.sweep(this->exec, b, x); })), 1);
  EXPECT_EQ(products(record([&] { plan.apply(this->exec, b, x); })), 0);
}

}  // namespace
}  // namespace lacuna::test
