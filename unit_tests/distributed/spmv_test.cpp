#include "distributed/ranks.hpp"
#include "support/tools.hpp"

#include <sys/mman.h>

namespace lacuna::test {
namespace {

using distributed::Transfer;

template <class Matrix>
struct SpreadProducts : RanksTest<Matrix> {
  /// Exactly, as the values are whole numbers.
  template <class Plan>
  void expect_product(const Plan& plan, const PlainCsr& whole, const Partition& of_x, const Partition& of_y,
                      Random& random) const {
    const Numbers x = random.wholes(whole.cols);
    const Numbers old = random.wholes(whole.rows);
    const auto own_x = this->vector(part_of(x, of_x));
    const auto y = this->vector(Numbers(of_y.local_size(), NAN));
    plan.apply(this->exec, own_x, y);
    EXPECT_TRUE(download(y) == part_of(multiply(whole, x), of_y));
    for (const double alpha : {-2.0, 0.0}) {
      const auto updated = this->vector(part_of(old, of_y));
      plan.apply(this->exec, alpha, own_x, 3, updated);
      EXPECT_TRUE(download(updated) == part_of(multiply(alpha, whole, x, 3, old), of_y));
    }
  }
};
TYPED_TEST_SUITE(SpreadProducts, AllMatrices, MatrixName);

template <class Matrix>
using SpreadPlans = SpreadProducts<Matrix>;
TYPED_TEST_SUITE(SpreadPlans, DoubleMatrices, MatrixName);

TYPED_TEST(SpreadProducts, EqualPlainLoopsForEveryOperationTransferAndCut) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    auto random = this->random(seed);
    PlainCsr whole = seed % 5 == 0 ? random.banded(300, 260) : random.any_matrix();
    const auto rows = cut(this->world, whole.rows, cuts[seed % 4]);
    const auto cols = cut(this->world, whole.cols, cuts[(seed + seed / 12) % 4]);
    const auto operation = static_cast<Operation>(seed % 3);
    const bool transposed = operation != Operation::none;
    auto A = this->spread(whole, rows, cols);
    distributed::SpmvPlan plan(this->exec, A, {.operation = operation},
                               {.transfer = seed / 4 % 2 == 0 ? Transfer::automatic : Transfer::staged});
    const auto expect_right = [&] {
      this->expect_product(plan, operated(whole, operation), transposed ? rows : cols, transposed ? cols : rows,
                           random);
    };
    expect_right();

    whole.values = random.wholes(whole.values.size());
    if (seed % 2 == 0) {
      A.update_values(this->exec, this->vector(rows_of(whole, rows).values));
    } else {
      A = this->spread(whole, rows, cols);
    }
    plan.update_values(this->exec, A);
    expect_right();
  }
}

TYPED_TEST(SpreadPlans, RunTheLocalBlockInAnyFormat) {
  auto random = this->random(3);
  const PlainCsr whole = random.banded(400, 400);
  const auto A = this->spread(whole, Cut::first_empty);
  for (const Format format :
       {Format::csr, Format::ell, Format::dia, Format::sell, Format::bsr, Format::short_csr, Format::sliced_dia}) {
    const distributed::SpmvPlan plan(this->exec, A, {.format = format});
    EXPECT_EQ(plan.report().format, format);
    this->expect_product(plan, whole, A.row_partition(), A.row_partition(), random);
  }
}

TYPED_TEST(SpreadPlans, ThatFitALimitOnMemoryFitEveryHigherOne) {
  const auto A = distributed::generate<double>(this->exec, this->world, parse_generator("stencil27:24"));
  const auto most_bytes = [&](const SpmvOptions& options) {
    const distributed::SpmvPlan plan(this->exec, A, options);
    const std::int64_t bytes = plan.report().extra_bytes + plan.exchange_report().extra_bytes;
    EXPECT_GE(plan.exchange_report().extra_bytes, plan.exchange_report().sent_bytes);
    return static_cast<std::int64_t>(this->world.max(static_cast<double>(bytes)));
  };
  const std::int64_t least = most_bytes({.format = Format::csr, .operation = Operation::transpose});
  for (int percent = 105; percent < 200; percent += 5) {
    const std::int64_t limit = least * percent / 100;
    EXPECT_LE(most_bytes({.operation = Operation::transpose, .max_extra_bytes = limit}), limit);
  }
}

TYPED_TEST(SpreadPlans, GiveTheSameBitsEveryTimeAndByEitherTransfer) {
  const auto A = distributed::generate<double>(this->exec, this->world, parse_generator("rmat:11:unsymmetric"));
  const auto x = this->vector(this->random(this->world.rank()).fractions(A.local_rows()));
  const auto y = this->vector(Numbers(A.local_rows()));
  for (const Operation operation : {Operation::none, Operation::transpose}) {
    Numbers first;
    for (int run = 0; run < 4; ++run) {
      const distributed::SpmvPlan plan(this->exec, A, {.operation = operation},
                                       {.transfer = run % 2 == 0 ? Transfer::automatic : Transfer::staged});
      plan.apply(this->exec, x, y);
      if (run == 0) first = download(y);
      EXPECT_TRUE(download(y) == first);
    }
  }
}

TYPED_TEST(SpreadPlans, FollowOneAnotherOnAnInstanceWithoutAFence) {
  const auto instance = own_instance<typename TypeParam::execution_space>();
  // A shift by a third of the length, so that every product needs what the one before has just written elsewhere.
  constexpr int size = 3 * 50000;
  PlainCsr shift{size, size};
  for (int row = 0; row < size; ++row) {
    shift.columns.push_back((row + size / 3 + 1) % size);
    shift.offsets.push_back(row + 1);
  }
  shift.values.assign(size, -1);
  const auto A = this->spread(shift, Cut::even);
  for (const Transfer transfer : {Transfer::automatic, Transfer::staged}) {
    const distributed::SpmvPlan plan(instance, A, {}, {.transfer = transfer, .agree_on_arguments = false});
    Numbers expected = this->random(1).wholes(size);
    auto x = this->vector(part_of(expected, A.row_partition()));
    auto y = this->vector(Numbers(A.local_rows()));
    for (int step = 0; step < 20; ++step, std::swap(x, y)) plan.apply(instance, x, y);
    instance.fence();
    for (int step = 0; step < 20; ++step) expected = multiply(shift, expected);
    EXPECT_TRUE(download(x) == part_of(expected, A.row_partition()));
  }
}

TYPED_TEST(SpreadPlans, MultiplyLocallyWhileTheMessagesTravelAndAllocateNothing) {
  const auto A = distributed::generate<double>(this->exec, this->world, parse_generator("stencil27:12"));
  const distributed::SpmvPlan plan(this->exec, A);
  const auto x = this->vector(Numbers(A.local_rows(), 1));
  const auto y = this->vector(Numbers(A.local_rows()));
  const bool inner = this->world.rank() > 0 && !this->is_last();
  const int neighbors = this->world.size() == 1 ? 0 : (inner ? 2 : 1);
  EXPECT_EQ(plan.exchange_report().neighbors, neighbors);
  EXPECT_EQ(plan.exchange_report().received_bytes, neighbors * 12 * 12 * 8);

  plan.apply(this->exec, x, y);
  static std::string order;
  order.clear();
  on_message = [](const char* what) { order += order.ends_with(what[0]) ? "" : std::string(1, what[0]); };
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    if (std::string_view(label).starts_with("lacuna::spmv::") && !order.ends_with('P')) order += 'P';
  });
  plan.apply(this->exec, x, y);
  Kokkos::Tools::Experimental::set_callbacks({});
  on_message = {};
  // Products, sends and the wait. A GPU is given its product first, since the host is then free to send.
  const bool on_host = std::is_same_v<typename TestFixture::Space, HostSpace>;
  EXPECT_EQ(order, neighbors == 0 ? "P" : (on_host ? "sPwP" : "PswP"));
  EXPECT_EQ(record([&] { plan.apply(this->exec, x, y); }).allocations, std::vector<std::string>());
}

TYPED_TEST(SpreadPlans, AFaultOfOneRankIsRefusedOnAllAndChangesNothing) {
  using Space = typename TestFixture::Space;
  const PlainCsr whole = generated("poisson7:4");
  const auto A = this->spread(whole, Cut::even);
  distributed::SpmvPlan plan(this->exec, A);
  const Numbers sevens(A.local_rows(), 7);
  const auto x = this->vector(sevens);
  const auto y = this->vector(sevens);
  const bool last = this->is_last();
  const std::string rank = this->last_rank();
  const auto longer = this->vector(Numbers(sevens.size() + (last ? 1 : 0)));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.apply(this->exec, longer, y); }, {"x has", rank}));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.apply(this->exec, last ? y : x, y); }, {"overlaps", rank}));
  EXPECT_TRUE(throws<ShapeError>([&] { plan.to_operator().apply(this->exec, longer, y); }, {"x has", rank}));
  const Kokkos::View<double*, Kokkos::LayoutStride, Space> strided("x", Kokkos::LayoutStride(x.size(), last ? 2 : 1));
  EXPECT_TRUE(throws<ArgumentError>([&] { plan.apply(this->exec, strided, y); }, {"stride 2", rank}));
  EXPECT_EQ(download(y), sevens);

  const auto build = [&](const SpmvOptions& options) {
    return [&, options] { return distributed::SpmvPlan(this->exec, A, last ? options : SpmvOptions()); };
  };
  EXPECT_TRUE(throws<ArgumentError>(build({.expected_products = -1}), {"negative", rank}));
  if (this->world.size() > 1) {
    EXPECT_TRUE(throws<ArgumentError>(build({.operation = Operation::transpose}), {"must agree", "transpose"}));
    EXPECT_TRUE(throws<StructureError>([&] { plan.update_values(this->exec, this->spread(whole)); }, {"partition"}));
  }
  // The first moves a ghost entry of the last rank, and the second a local one.
  for (const auto& [from, to] : {std::pair(32, 0), std::pair(52, 51)}) {
    PlainCsr other = changed(whole, [](int, int, Number value) { return 2.0 * value; });
    *std::find(other.columns.begin() + other.offsets[48], other.columns.end(), from) = to;
    EXPECT_TRUE(throws<StructureError>([&] { plan.update_values(this->exec, this->spread(other, Cut::even)); },
                                       {"another pattern", rank}));
  }
  auto random = this->random(1);
  this->expect_product(plan, whole, A.row_partition(), A.row_partition(), random);
}

using WideColumns = RanksTest<Csr<double, HostSpace>>;

TEST_F(WideColumns, ReachBeyond32Bits) {
  // Only the pages of x that are touched take memory.
  constexpr std::int64_t owned = 2000000000;
  void* const pages =
      mmap(nullptr, 8 * owned, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (world.sum(std::int64_t{pages == MAP_FAILED}) > 0) GTEST_SKIP() << "the address space is limited";
  const Vector<double, HostSpace> x(static_cast<double*>(pages), owned);
  x(owned - 1) = world.rank() + 1;
  std::vector<std::int64_t> columns(world.size());
  for (int rank = 0; rank < world.size(); ++rank) columns[rank] = (rank + 1) * owned - 1;
  const Partition rows(world, 1);
  const Spread A(exec, rows, {world, owned}, indices({0, world.size()}), upload<std::int64_t, HostSpace>(columns),
                 vector(Numbers(world.size(), 10)));
  const auto y = vector({0});
  distributed::SpmvPlan(exec, A).apply(exec, x, y);
  EXPECT_EQ(y(0), 5 * world.size() * (world.size() + 1));
  munmap(pages, 8 * owned);
}

}  // namespace
}  // namespace lacuna::test
