// The pool hands freed memory out again, but never while a kernel may still use it.
#include "device/pool.hpp"
#include "solve/systems.hpp"
#include "support/tools.hpp"

#include <lacuna/lacuna.hpp>

#include <map>
#include <thread>

namespace lacuna::test {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

template <class Matrix>
struct MemoryPool : SolveTest<Matrix> {
  using Exec = typename Matrix::execution_space;

  void SetUp() override {
    set_pool_limit(64 * mebibyte);
    // On the host the pool keeps little more than was once in use.
    bytes(48 * mebibyte);
    release_pool();
  }
  void TearDown() override { set_pool_limit(usual_pool_limit); }

  auto bytes(std::int64_t count) const { return detail::allocate<char>(this->exec, "lacuna::test", count); }
};
TYPED_TEST_SUITE(MemoryPool, DoubleMatrices, MatrixName);

TYPED_TEST(MemoryPool, ReusesABlockThatFitsClosely) {
  const void* const first = this->bytes(mebibyte).data();
  EXPECT_EQ(pool_bytes(), mebibyte);
  const auto larger = this->bytes(mebibyte + 1);
  const auto much_smaller = this->bytes(mebibyte / 2);
  EXPECT_EQ(pool_bytes(), mebibyte);
  const auto close = this->bytes(mebibyte - 1000);
  EXPECT_EQ(close.data(), first);
  EXPECT_EQ(pool_bytes(), 0);
}

TYPED_TEST(MemoryPool, AResultIsAnOrdinaryView) {
  auto x = filled_vector(this->exec, 1000, 2.0);
  EXPECT_EQ(x.label(), "lacuna::filled_vector");
  auto part = Kokkos::subview(x, std::pair(10, 20));
  EXPECT_EQ(x.use_count(), 2);
  Kokkos::resize(x, 2000);
  EXPECT_EQ(copy_to<HostSpace>(this->exec, x)(999), 2);
  release_pool();
  part = {};
  EXPECT_EQ(pool_bytes(), 8000);
}

TYPED_TEST(MemoryPool, KeepsNoMoreThanItsLimit) {
  set_pool_limit(5 * mebibyte);
  for (const std::int64_t size : {1, 2, 3}) this->bytes(size * mebibyte);
  EXPECT_EQ(pool_bytes(), 5 * mebibyte) << "the oldest goes";
  this->bytes(6 * mebibyte);
  EXPECT_EQ(pool_bytes(), 5 * mebibyte) << "one that is too large displaces none";
  set_pool_limit(3 * mebibyte);
  EXPECT_EQ(pool_bytes(), 3 * mebibyte);
  set_pool_limit(0);
  this->bytes(8);
  EXPECT_EQ(pool_bytes(), 0);
  EXPECT_THROW(set_pool_limit(-1), ArgumentError);
}

TYPED_TEST(MemoryPool, EmptiesItselfBeforeItReportsALack) {
  this->bytes(mebibyte);
  EXPECT_THROW(this->bytes(std::int64_t{1} << 50), MemoryError);
  EXPECT_EQ(pool_bytes(), 0);
}

TYPED_TEST(MemoryPool, FreeingWaitsForEveryInstanceUnlessTheArrayIsWorkspace) {
  using Labels = std::vector<std::string>;
  const auto global_fences = [](const auto& call) { return std::ranges::count(record(call).fences, "lacuna::free"); };
  const auto other = own_instance<typename TestFixture::Exec>();
  auto result = this->bytes(2 * mebibyte);
  const void* workspace = nullptr;
  {
    const detail::WorkspaceScope scope(this->exec);
    EXPECT_GT(global_fences([&] { result = {}; }), 0);
    result = this->bytes(2 * mebibyte);
    auto array = this->bytes(mebibyte);
    workspace = array.data();
    EXPECT_EQ(record([&] { array = {}; }).fences, Labels{});
    std::thread([&] { EXPECT_NE(this->bytes(mebibyte).data(), workspace); }).join();
    const auto elsewhere = detail::allocate<char>(other, "lacuna::test", mebibyte);
    EXPECT_NE(elsewhere.data(), workspace);
    EXPECT_EQ(this->bytes(mebibyte).data(), workspace);
  }
  EXPECT_GT(global_fences([&] { result = {}; }), 0);
  const auto first = detail::allocate<char>(other, "lacuna::test", mebibyte);
  const auto second = detail::allocate<char>(other, "lacuna::test", mebibyte);
  EXPECT_TRUE(first.data() == workspace || second.data() == workspace);
}

TYPED_TEST(MemoryPool, ShowsInKokkosToolsAndServesARepeatedProductAlone) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::map<std::string, std::int64_t> held;
  const auto A = generate<double>(this->exec, parse_generator("rmat:10"));
  const auto multiply = [&] { return spgemm(this->exec, A, A); };
  multiply();
  release_pool();
  held.clear();
  tools::set_allocate_data_callback([](auto, const char* label, const void*, std::uint64_t bytes) {
    held[label] += static_cast<std::int64_t>(bytes);
  });
  tools::set_deallocate_data_callback([](auto, const char* label, const void*, std::uint64_t bytes) {
    held[label] -= static_cast<std::int64_t>(bytes);
  });
  const std::int64_t result_bytes = multiply().bytes();
  const std::int64_t after_one = pool_bytes();
  EXPECT_GE(after_one, result_bytes);
  {
    const auto C = multiply();
    EXPECT_EQ(held["lacuna::csr::values"], C.nnz() * 8);
    EXPECT_EQ(held["lacuna-pool"], pool_bytes());
  }
  EXPECT_EQ(pool_bytes(), after_one);
  release_pool();
  tools::set_callbacks({});
  for (const auto& [label, bytes] : held) EXPECT_EQ(bytes, 0) << label;
}

TYPED_TEST(MemoryPool, ThreadsNeverShareABlock) {
  const auto work = [&](int seed) {
    const auto instance = own_instance<typename TestFixture::Exec>();
    Random random = this->random(seed);
    for (int round = 0; round < 100; ++round) {
      const detail::WorkspaceScope scope(instance);
      const auto x = filled_vector(instance, 1 + random.below(2000), 1.0 * seed);
      const auto seen = copy_to<HostSpace>(instance, x);
      EXPECT_EQ(std::count(seen.data(), seen.data() + seen.size(), seed), std::ssize(seen));
    }
  };
  const std::jthread first(work, 1);
  const std::jthread second(work, 2);
}

TEST(HostPool, AddsLittleToThePeak) {
  const auto never_freed = [](const detail::Block&) {};
  detail::Pool& pool = detail::Pool::of({"a space of this test", 0, true, never_freed}, [] { return INT64_MAX; });
  set_pool_limit(std::nullopt);
  for (std::int64_t bytes = 100'000; bytes < 10'000'000; bytes += bytes / 4) {
    ASSERT_FALSE(pool.take(bytes, detail::any_order));
    EXPECT_LE(pool.idle_bytes(), bytes / 8);
    pool.adopt({nullptr, bytes});
    pool.keep({nullptr, bytes});
  }
  release_pool();
  set_pool_limit(usual_pool_limit);
}

}  // namespace
}  // namespace lacuna::test
