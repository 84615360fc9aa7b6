// Checks and times implementations on workloads, as benchmarks named KERNEL/MATRIX/IMPLEMENTATION.
//
// A `Case` is built from a Workload and the Options. It has a `problem` that implementations take, whose matrix is `A`;
// `check(kernel, prepared)`, which throws if the result is wrong; and `counters(kernel)`. If it has a member
// `warms_up`, a first set-up is not timed.
#pragma once

#include "implementation.hpp"
#include "options.hpp"
#include "supervisor.hpp"
#include "timing.hpp"
#include "workload.hpp"

#include <benchmark/benchmark.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

namespace lacuna::perf {

/// Google Benchmark calls a benchmark many times over. This keeps the case and the implementation of the last call.
template <class Case, class Problem>
class Bench {
 public:
  explicit Bench(Options options) : options_(std::move(options)) {}

  void run(benchmark::State& state, const Workload& workload, const Implementation<Problem>& implementation) {
    if (workload_name_ != workload.name) load_case(workload);
    if (!case_) std::rethrow_exception(refusal_);
    if (implementation_name_ != implementation.kernel + implementation.name) prepare(*case_, implementation);
    if (!prepared_.apply) throw Skipped("this format would pad the matrix too much");

    // Calls are enqueued back to back and waited for in batches, as in a solver.
    while (state.KeepRunningBatch(batch_)) {
      for (int call = 0; call < batch_; ++call) prepared_.apply();
      exec_.fence();
    }
    state.counters = case_->counters(implementation.kernel);
    state.counters.insert({{"rows", case_->problem.A.rows()},
                           {"extra_bytes", static_cast<double>(prepared_.extra_bytes)},
                           {"setup_us", 1e6 * setup_seconds_},
                           {"update_us", 1e6 * update_seconds_}});
    if (prepared_.traffic_bytes > 0) state.counters["traffic_bytes"] = prepared_.traffic_bytes;
    state.SetLabel(prepared_.label);
  }

 private:
  void load_case(const Workload& workload) {
    implementation_name_.clear();
    prepared_ = {};
    workload_name_ = workload.name;
    try {
      case_.emplace(workload, options_);
    } catch (const std::exception&) {
      refusal_ = std::current_exception();
    }
  }

  void prepare(const Case& loaded, const Implementation<Problem>& implementation) {
    const auto nothing = [] {};
    implementation_name_.clear();
    prepared_ = {};
    if constexpr (requires { Case::warms_up; }) implementation.prepare(loaded.problem);
    setup_seconds_ = median_seconds(
        exec_, 5, [&] { prepared_ = {}; }, [&] { prepared_ = implementation.prepare(loaded.problem); });
    update_seconds_ = prepared_.update_values ? median_seconds(exec_, 5, nothing, prepared_.update_values) : 0;
    if (prepared_.apply) {
      loaded.check(implementation.kernel, prepared_);
      batch_ = static_cast<int>(std::clamp(0.01 / median_seconds(exec_, 3, nothing, prepared_.apply), 1.0, 200.0));
    }
    implementation_name_ = implementation.kernel + implementation.name;
  }

  Options options_;
  typename decltype(Problem::A)::execution_space exec_;
  std::string workload_name_;
  std::optional<Case> case_;
  std::exception_ptr refusal_;  ///< Why there is no case.

  std::string implementation_name_;
  Prepared prepared_;
  double setup_seconds_ = 0;
  double update_seconds_ = 0;
  int batch_ = 1;
};

/// What `run` throws ends that benchmark alone, and unless it is Skipped, increments `failures`.
template <class Run>
auto* register_counting_failures(const std::string& name, int& failures, const Run& run) {
  const auto guarded = [=, &failures](benchmark::State& state) {
    try {
      run(state);
    } catch (const Skipped& reason) {
      state.SkipWithError(reason.what());
    } catch (const std::exception& error) {
      // If the failure has spoilt the GPU's context, this ends the process here and not in the next benchmark.
      Kokkos::fence();
      ++failures;
      state.SkipWithError(error.what());
    }
  };
  return register_supervised(name, guarded)->Unit(benchmark::kMicrosecond);
}

template <class Case, class Problem>
void register_benchmarks(const std::vector<Workload>& workloads, const std::vector<Implementation<Problem>>& all,
                         const Options& options, int& failures) {
  const auto bench = std::make_shared<Bench<Case, Problem>>(options);
  for (const Workload& workload : workloads) {
    for (const auto& implementation : all) {
      const std::string& name = implementation.name;
      const bool is_pinned = name.starts_with("lacuna-") && !name.ends_with("-fixed") && !name.ends_with("-multicolor");
      if (workload.in_set && is_pinned) continue;
      register_counting_failures(implementation.kernel + '/' + workload.name + '/' + implementation.name, failures,
                                 [=](benchmark::State& state) { bench->run(state, workload, implementation); });
    }
  }
}

}  // namespace lacuna::perf
