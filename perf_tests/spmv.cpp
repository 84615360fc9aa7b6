#include "spmv.hpp"

#include "core/instantiate.hpp"
#include "timing.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/spmv.hpp>

#include <benchmark/benchmark.h>

#include <cmath>
#include <limits>
#include <memory>
#include <random>
#include <stdexcept>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;

template <class Space>
std::vector<SpmvImplementation<Space>> all_implementations() {
  using Exec = ExecutionSpaceOf<Space>;
  const auto planned = [](SpmvOptions options) {
    return [options](const SpmvProblem<Space>& problem) -> PreparedSpmv {
      const auto plan = std::make_shared<SpmvPlan<double, Space>>(Exec(), problem.A, options);
      return {[plan, problem, exec = Exec()] { plan->apply(exec, problem.x, problem.y); }, plan->report().extra_bytes};
    };
  };
  const auto one_shot = [](const SpmvProblem<Space>& problem) -> PreparedSpmv {
    return {[problem, exec = Exec()] { spmv(exec, problem.A, problem.x, problem.y); }};
  };
  std::vector<SpmvImplementation<Space>> all = {
      {"lacuna", planned({})}, {"lacuna-inplace", planned({.in_place = true})}, {"lacuna-oneshot", one_shot}};
#ifdef LACUNA_PEER_CUSPARSE
  if constexpr (std::is_same_v<Space, DefaultSpace>) {
    for (auto& peer : cusparse_spmv()) all.push_back(std::move(peer));
  }
#endif
#ifdef LACUNA_PEER_KOKKOS_KERNELS
  for (auto& peer : kokkos_kernels_spmv<Space>()) all.push_back(std::move(peer));
#endif
  return all;
}

/// Google Benchmark calls a benchmark many times over. This keeps the matrix and the implementation of the last call.
template <class Space>
class Bench {
 public:
  void run(benchmark::State& state, const Workload& workload, const SpmvImplementation<Space>& implementation) {
    if (workload_name_ != workload.name) load_problem(workload);
    if (implementation_name_ != implementation.name) prepare(implementation);
    if (!prepared_.apply) {
      state.SkipWithError("skipped: this format would pad the matrix too much");
      return;
    }

    // Products are enqueued back to back and waited for in batches, as in a solver.
    while (state.KeepRunningBatch(batch_)) {
      for (int product = 0; product < batch_; ++product) prepared_.apply();
      exec_.fence();
    }
    const auto& A = problem_.A;
    const double vector_bytes = sizeof(double) * (static_cast<double>(A.rows()) + A.cols());
    state.counters = {{"rows", A.rows()},
                      {"nnz", A.nnz()},
                      {"matrix_bytes", static_cast<double>(A.bytes())},
                      {"csr_traffic_bytes", static_cast<double>(A.bytes()) + vector_bytes},
                      {"extra_bytes", static_cast<double>(prepared_.extra_bytes)},
                      {"setup_us", 1e6 * setup_seconds_}};
  }

 private:
  void load_problem(const Workload& workload) {
    workload_name_.clear();
    implementation_name_.clear();
    prepared_ = {};
    problem_ = {};
    const auto A = load<Space>(workload);
    const auto host = copy_to<HostSpace>(exec_, A);
    const Vector<double, HostSpace> x("x", A.cols());
    std::mt19937_64 random(A.cols());
    for (int j = 0; j < A.cols(); ++j) x(j) = std::uniform_real_distribution<double>(-1, 1)(random);

    expected_.assign(A.rows(), 0);
    tolerance_.assign(A.rows(), 0);
    for (int i = 0; i < A.rows(); ++i) {
      const double terms = host.offsets()(i + 1) - host.offsets()(i);
      for (int k = host.offsets()(i); k < host.offsets()(i + 1); ++k) {
        const double product = host.values()(k) * x(host.columns()(k));
        expected_[i] += product;
        tolerance_[i] += (terms + 2) * std::numeric_limits<double>::epsilon() * std::abs(product);
      }
    }
    problem_ = {A, copy_to<Space>(exec_, x), copy_to<Space>(exec_, Vector<double, HostSpace>("y", A.rows()))};
    workload_name_ = workload.name;
  }

  void prepare(const SpmvImplementation<Space>& implementation) {
    implementation_name_.clear();
    setup_seconds_ = median_seconds(
        exec_, 5, [&] { prepared_ = {}; }, [&] { prepared_ = implementation.prepare(problem_); });
    if (prepared_.apply) {
      check();
      const double seconds = median_seconds(
          exec_, 3, [] {}, prepared_.apply);
      batch_ = static_cast<int>(std::clamp(0.01 / seconds, 1.0, 200.0));
    }
    implementation_name_ = implementation.name;
  }

  void check() {
    Kokkos::deep_copy(exec_, problem_.y, std::numeric_limits<double>::quiet_NaN());
    prepared_.apply();
    const auto y = copy_to<HostSpace>(exec_, problem_.y);
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (!(std::abs(y(i) - expected_[i]) <= tolerance_[i])) {
        throw std::runtime_error("wrong result in row " + std::to_string(i));
      }
    }
  }

  ExecutionSpaceOf<Space> exec_;
  std::string workload_name_;
  SpmvProblem<Space> problem_;
  std::vector<double> expected_;
  std::vector<double> tolerance_;

  std::string implementation_name_;
  PreparedSpmv prepared_;
  double setup_seconds_ = 0;
  int batch_ = 1;
};

}  // namespace

template <class Space>
void register_spmv(const std::vector<Workload>& workloads, int& failures) {
  const auto bench = std::make_shared<Bench<Space>>();
  const auto implementations = all_implementations<Space>();
  for (const Workload& workload : workloads) {
    for (const auto& implementation : implementations) {
      const auto run = [=, &failures](benchmark::State& state) {
        try {
          bench->run(state, workload, implementation);
        } catch (const std::exception& error) {
          ++failures;
          state.SkipWithError(error.what());
        }
      };
      const std::string name = "spmv/" + workload.name + '/' + implementation.name;
      benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMicrosecond);
    }
  }
}

#define INSTANTIATE(Space) template void register_spmv<Space>(const std::vector<Workload>&, int&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
