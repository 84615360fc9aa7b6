#include "spmv.hpp"

#include "timing.hpp"

#include <lacuna/copy.hpp>

#include <benchmark/benchmark.h>

#include <cmath>
#include <limits>
#include <memory>
#include <random>
#include <stdexcept>

namespace lacuna::perf {
namespace {

using Kokkos::HostSpace;

template <class Scalar, class Space>
std::vector<SpmvImplementation<Scalar, Space>> all_implementations(bool several) {
  auto all = lacuna_spmv<Scalar, Space>(several);
#ifdef LACUNA_PEER_CUSPARSE
  if constexpr (std::is_same_v<Space, DefaultSpace>) {
    for (auto& peer : cusparse_spmv<Scalar>(several)) all.push_back(std::move(peer));
  }
#endif
#ifdef LACUNA_PEER_KOKKOS_KERNELS
  for (auto& peer : kokkos_kernels_spmv<Scalar, Space>(several)) all.push_back(std::move(peer));
#endif
  return all;
}

/// Google Benchmark calls a benchmark many times over. This keeps the matrix and the implementation of the last call.
template <class Scalar, class Space>
class Bench {
 public:
  explicit Bench(const Options& options) : vectors_(options.vectors), by_rows_(options.by_rows) {}

  void run(benchmark::State& state, const Workload& workload, const SpmvImplementation<Scalar, Space>& implementation) {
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
    const double vector_bytes = static_cast<double>(sizeof(Scalar) * (problem_.x.size() + problem_.y.size()));
    state.counters = {{"rows", A.rows()},
                      {"nnz", A.nnz()},
                      {"matrix_bytes", static_cast<double>(A.bytes())},
                      {"csr_traffic_bytes", static_cast<double>(A.bytes()) + vector_bytes},
                      {"extra_bytes", static_cast<double>(prepared_.extra_bytes)},
                      {"setup_us", 1e6 * setup_seconds_},
                      {"update_us", 1e6 * update_seconds_}};
    state.SetLabel(prepared_.format);
  }

 private:
  void load_problem(const Workload& workload) {
    workload_name_.clear();
    implementation_name_.clear();
    prepared_ = {};
    problem_ = {};
    const auto A = load<Scalar, Space>(workload);
    const auto host = copy_to<HostSpace>(exec_, A);
    const Vector<Scalar, HostSpace> x("x", std::int64_t{A.cols()} * vectors_);
    const Vector<Scalar, HostSpace> y("y", std::int64_t{A.rows()} * vectors_);
    std::mt19937_64 random(A.cols());
    for (std::size_t j = 0; j < x.size(); ++j) x(j) = std::uniform_real_distribution<Scalar>(-1, 1)(random);

    expected_.assign(y.size(), 0);
    tolerance_.assign(y.size(), 0);
    const auto place = [&](std::int64_t element, std::int64_t vector, std::int64_t length) {
      return by_rows_ ? element * vectors_ + vector : vector * length + element;
    };
    const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<int>> rows(0, A.rows());
    Kokkos::parallel_for("reference", rows, [&](int i) {
      // Rounding errors that are not all of one sign grow far more slowly than the number of terms.
      const double roundings = std::min(host.offsets()(i + 1) - host.offsets()(i), 1000) + 2;
      for (int vector = 0; vector < vectors_; ++vector) {
        for (int k = host.offsets()(i); k < host.offsets()(i + 1); ++k) {
          const double product = double{host.values()(k)} * x(place(host.columns()(k), vector, A.cols()));
          expected_[place(i, vector, A.rows())] += product;
          tolerance_[place(i, vector, A.rows())] +=
              roundings *
              (std::numeric_limits<Scalar>::epsilon() * std::abs(product) + std::numeric_limits<Scalar>::min());
        }
      }
    });
    problem_ = {A, copy_to<Space>(exec_, x), copy_to<Space>(exec_, y), vectors_, by_rows_};
    workload_name_ = workload.name;
  }

  void prepare(const SpmvImplementation<Scalar, Space>& implementation) {
    implementation_name_.clear();
    setup_seconds_ = median_seconds(
        exec_, 5, [&] { prepared_ = {}; }, [&] { prepared_ = implementation.prepare(problem_); });
    update_seconds_ = prepared_.update_values ? median_seconds(
                                                    exec_, 5, [] {}, prepared_.update_values)
                                              : 0;
    if (prepared_.apply) {
      check();
      const double seconds = median_seconds(
          exec_, 3, [] {}, prepared_.apply);
      batch_ = static_cast<int>(std::clamp(0.01 / seconds, 1.0, 200.0));
    }
    implementation_name_ = implementation.name;
  }

  void check() {
    Kokkos::deep_copy(exec_, problem_.y, std::numeric_limits<Scalar>::quiet_NaN());
    prepared_.apply();
    const auto y = copy_to<HostSpace>(exec_, problem_.y);
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (!(std::abs(y(i) - expected_[i]) <= tolerance_[i])) {
        throw std::runtime_error("wrong result in element " + std::to_string(i));
      }
    }
  }

  int vectors_;
  bool by_rows_;
  ExecutionSpaceOf<Space> exec_;
  std::string workload_name_;
  SpmvProblem<Scalar, Space> problem_;
  std::vector<double> expected_;
  std::vector<double> tolerance_;

  std::string implementation_name_;
  PreparedSpmv prepared_;
  double setup_seconds_ = 0;
  double update_seconds_ = 0;
  int batch_ = 1;
};

}  // namespace

template <class Scalar, class Space>
void register_spmv(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  const auto bench = std::make_shared<Bench<Scalar, Space>>(options);
  const auto implementations = all_implementations<Scalar, Space>(options.vectors > 1);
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

#define INSTANTIATE(Scalar, Space) \
  template void register_spmv<Scalar, Space>(const std::vector<Workload>&, const Options&, int&);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
