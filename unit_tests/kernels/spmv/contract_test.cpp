#include "kernels/spmv/products.hpp"
#include "support/tools.hpp"

#include <optional>
#include <string_view>

namespace lacuna::test {
namespace {

using Breaches = std::vector<std::string>;

template <class Matrix>
struct Contract : MatrixTest<Matrix> {
  using Exec = typename Matrix::execution_space;

  /// Has rows for every kernel of every variant.
  const PlainCsr plain = this->random(1).matrix({3, 0, 200, 9000, 7}, 9000);
  const Matrix A = this->matrix(plain);
  const Numbers input = this->random(2).wholes(plain.cols);
  const Vector<double, typename Matrix::memory_space> x = this->vector(input);
  const Vector<double, typename Matrix::memory_space> y = this->vector(Numbers(plain.rows));
  const Exec instance = own_instance<Exec>();
};
TYPED_TEST_SUITE(Contract, DoubleMatrices, MatrixName);

TYPED_TEST(Contract, AWarmProductOnlyLaunchesKernelsOnItsInstance) {
  // The format row_patterns takes no long rows.
  const PlainCsr short_rows = this->random(1).matrix({3, 0, 200, 900, 7}, 9000);
  for (const PlainCsr* each : {&this->plain, &short_rows}) {
    const auto products = all_products(this->matrix(*each));
    ASSERT_EQ(products.size(), all_product_count - (each == &short_rows ? 0 : 2));
    for (const auto& product : products) {
      for (const double alpha : {0.0, 2.0}) {
        const auto apply = [&](const auto& instance) { product.apply(instance, alpha, this->x, 0.0, this->y); };
        EXPECT_EQ(contract_breaches(this->instance, apply), Breaches{}) << product.name;
        EXPECT_EQ(download(this->y), multiply(alpha, *each, this->input, 0, Numbers(each->rows)));
      }
    }
  }
}

TYPED_TEST(Contract, SoDoFusedProductsAndThoseWithSeveralVectors) {
  using Space = typename TestFixture::Space;
  const auto dots = this->vector({0, 0});
  const Dense<double, Space> xs("xs", this->A.cols(), 9);
  const Dense<double, Space> ys("ys", this->A.rows(), 9);
  for (const auto& plan : all_plans(this->A)) {
    const auto fused = [&](const auto& instance) { plan->apply(instance, 1, this->x, 0, this->y, {.dots = dots}); };
    const auto several = [&](const auto& instance) { plan->apply(instance, xs, ys); };
    EXPECT_EQ(contract_breaches(this->instance, fused), Breaches{}) << name_of(plan->report());
    EXPECT_EQ(contract_breaches(this->instance, several), Breaches{}) << name_of(plan->report());
  }
}

TYPED_TEST(Contract, TheWatchNoticesEachBreach) {
  using Exec = typename TestFixture::Exec;
  const auto multiply_on = [&](const Exec& instance) { spmv(instance, this->A, this->x, this->y); };
  const auto on_default = [&](const Exec&) { multiply_on(Exec()); };
  // Kokkos::Serial gives no way to tell its instances apart.
  if (std::string_view(Exec::name()) != "Serial") {
    EXPECT_EQ(contract_breaches(this->instance, on_default, std::chrono::milliseconds(200)),
              Breaches{"another instance"});
  }
  EXPECT_EQ(contract_breaches(this->instance, [](const Exec&) {}), Breaches{"no kernel"});
  EXPECT_FALSE(record([] { Kokkos::fence(); }).fences.empty());
  const Events copy = record([&] { static_cast<void>(copy_to<HostSpace>(this->instance, this->x)); });
  EXPECT_EQ(copy.allocations, Breaches{"lacuna::copy_to"});
  EXPECT_EQ(copy.copies.size(), 1U);
}

TYPED_TEST(Contract, BuildingAndUpdatingAPlanIsLabelledAndHoldsWhatItReports) {
  const auto A = this->matrix(this->random(1).matrix({3, 0, 200, 600, 7}, 600));
  for (SpmvOptions options : all_plan_options()) {
    for (const Operation operation : {Operation::none, Operation::transpose}) {
      options.operation = operation;
      options.in_place = false;
      std::optional<PlanFor<TypeParam>> plan;
      // The first build makes Kokkos allocate its own workspace for reductions.
      plan.emplace(this->instance, A, options);
      SCOPED_TRACE(name_of(plan->report()));
      plan.reset();
      const Events events = record([&] { plan.emplace(this->instance, A, options); });
      const Events update = record([&] { plan->update_values(this->instance, A); });
      for (const auto& labels : {events.kernels, events.allocations, update.kernels}) {
        ASSERT_FALSE(labels.empty());
        for (const std::string& label : labels) EXPECT_TRUE(label.starts_with("lacuna::")) << label;
      }
      for (const std::uint32_t instance : events.kernel_instances) {
        EXPECT_EQ(instance, Kokkos::Tools::Experimental::device_id(this->instance));
      }
      EXPECT_EQ(update.allocations, Breaches{});
      // Kokkos rounds each array up to a multiple of 8 bytes, and reports its header for an empty one.
      EXPECT_GE(events.held_bytes, plan->report().extra_bytes);
      EXPECT_LE(events.held_bytes, plan->report().extra_bytes + 600);
    }
  }
}

}  // namespace
}  // namespace lacuna::test
