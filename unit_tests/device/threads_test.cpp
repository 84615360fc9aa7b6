// Plans on different instances may be built and used from different threads of the caller.
#include "solve/systems.hpp"
#include "support/tools.hpp"

#include <lacuna/lacuna.hpp>

#include <future>

namespace lacuna::test {
namespace {

template <class Matrix>
using Threads = SolveTest<Matrix>;
TYPED_TEST_SUITE(Threads, DoubleMatrices, MatrixName);

TYPED_TEST(Threads, TwoInstancesGiveWhatEachGivesAlone) {
  using Exec = typename TypeParam::execution_space;
  struct Job {
    Exec exec;
    TypeParam A;
    Vector<double, typename TestFixture::Space> b, y, x;

    Numbers run() const {
      const SpmvPlan plan(exec, spgemm(exec, A, A), {.format = Format::sell});
      const GaussSeidel smoother(exec, A);
      const Cg cg(exec, SpmvPlan(exec, A, {.format = Format::short_csr}), Multigrid(exec, A));
      for (int repeat = 0; repeat < or_briefly(3, 1); ++repeat) {
        plan.apply(exec, b, y);
        smoother.apply(exec, y, x);
        EXPECT_TRUE(cg.solve(exec, y, x).converged());
      }
      const auto result = copy_to<HostSpace>(exec, x);
      return {result.data(), result.data() + result.size()};
    }
  };
  std::vector<Job> jobs;
  for (const char* const name : or_briefly<Names>({"poisson27:14", "mesh:16"}, {"poisson7:9", "mesh:6"})) {
    const auto A = generate<double>(this->exec, parse_generator(name));
    const Numbers b = this->random(1).wholes(A.rows());
    jobs.push_back({own_instance<Exec>(), A, this->vector(b), this->vector(b), this->vector(b)});
  }
  const std::array expected = {jobs[0].run(), jobs[1].run()};
  for (int round = 0; round < or_briefly(3, 1); ++round) {
    auto other = std::async(std::launch::async, [&] { return jobs[1].run(); });
    EXPECT_TRUE(jobs[0].run() == expected[0]);
    EXPECT_TRUE(other.get() == expected[1]);
  }
}

}  // namespace
}  // namespace lacuna::test
