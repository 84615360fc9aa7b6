// Running out of memory is an error after which the caller can go on.
#include "solve/systems.hpp"

#include <lacuna/lacuna.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>

namespace lacuna::test {
namespace {

/// While it lives, only about `room` more bytes of the space can be had.
template <class Space>
class Squeeze {
 public:
  explicit Squeeze(std::int64_t room) {
    release_pool();
    getrlimit(RLIMIT_AS, &before_);
    if constexpr (std::is_same_v<Space, HostSpace>) {
      std::int64_t pages = 0;
      std::ifstream("/proc/self/statm") >> pages;
      const rlimit tight{static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + room), before_.rlim_max};
      setrlimit(RLIMIT_AS, &tight);
    } else {
      const auto spared = detail::allocate<char>(ExecutionSpaceOf<Space>(), "spared", room);
      for (std::int64_t bytes = std::int64_t{1} << 37U; bytes >= 1 << 21;) {
        try {
          taken_.push_back(detail::allocate<char>(ExecutionSpaceOf<Space>(), "taken", bytes));
        } catch (const MemoryError&) {
          bytes /= 2;
        }
      }
    }
  }
  Squeeze(const Squeeze&) = delete;
  Squeeze& operator=(const Squeeze&) = delete;
  ~Squeeze() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
  std::vector<Vector<char, Space>> taken_;
};

template <class Matrix>
using Exhaustion = SolveTest<Matrix>;
TYPED_TEST_SUITE(Exhaustion, DoubleMatrices, MatrixName);

TYPED_TEST(Exhaustion, IsAnErrorAndTheNextCallWorks) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer needs address space of its own";
#endif
  const auto& exec = this->exec;
  const auto A = generate<double>(exec, parse_generator("poisson7:80"));
  const auto b = this->vector(this->random(1).wholes(A.rows()));
  const auto x = this->vector(Numbers(A.rows()));
  const std::vector<std::function<void()>> calls = {
      [&] { SpmvPlan(exec, A, {.format = Format::sell, .operation = Operation::transpose}).apply(exec, b, x); },
      [&] { spmv(exec, spgemm(exec, A, A), b, x); }, [&] { spmv(exec, to_csr(exec, to_hyb(exec, A)), b, x); },
      [&] { Ilu0(exec, A).apply(exec, b, x); },
      [&] {
        Gmres(exec, SpmvPlan(exec, A, {.in_place = true}), Multigrid(exec, A), {.max_iterations = 2}).solve(exec, b, x);
      }};
  int failures = 0;
  for (const auto& call : calls) {
    const auto result = [&](std::optional<std::int64_t> room) {
      Kokkos::deep_copy(x, 0);
      {
        std::optional<Squeeze<typename TestFixture::Space>> squeeze(room);
        call();
      }
      return download(x);
    };
    const Numbers expected = result({});
    for (const std::int64_t megabytes : {8, 30, 90}) {
      try {
        // With less memory a plan may take another format, which rounds differently.
        EXPECT_LE(norm_of(plus(result(megabytes << 20U), -1, expected)), 1e-10 * norm_of(expected));
      } catch (const MemoryError&) {
        ++failures;
      }
    }
    EXPECT_TRUE(result({}) == expected);
  }
  EXPECT_GT(failures, 0);
}

TEST(HostMemory, MoreThanIsFreeIsRefusedThoughTheSystemWouldPromiseIt) {
  const std::int64_t all = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  EXPECT_TRUE(throws<MemoryError>([&] { return detail::allocate_on_host<char>("all", all - (1 << 20)); }, {"all"}));
}

}  // namespace
}  // namespace lacuna::test
