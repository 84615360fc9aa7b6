// Runs the benchmarks in a process of their own, and starts another where that one ended if it dies. After an illegal
// address CUDA refuses every call of a process and Kokkos aborts it, so nothing less can outlive a peer's fault.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <optional>
#include <string>

namespace lacuna::perf {

/// Call it before Kokkos starts. It returns nothing in each new process, which is to register the same benchmarks and
/// run them with their JSON going to `path`. In the calling process it returns the exit status, once `path` holds the
/// results of all. A benchmark that ends two processes in a row is reported as failed.
std::optional<int> supervise(const std::string& path);

/// Registers a benchmark, which does not run if an earlier process has run it. It works without `supervise` too.
benchmark::internal::Benchmark* register_supervised(const std::string& name,
                                                    const std::function<void(benchmark::State&)>& run);

/// Returns how many benchmarks matched the filter.
std::size_t run_supervised();

}  // namespace lacuna::perf
