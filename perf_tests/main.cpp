// Exit status: 0 done, 1 a benchmark failed or gave a wrong result, 2 bad usage.
#include "machine.hpp"
#include "options.hpp"
#include "spmv.hpp"
#include "sweeps.hpp"
#include "workload.hpp"

#include <benchmark/benchmark.h>

#include <iostream>
#include <map>
#include <stdexcept>

namespace lacuna::perf {
namespace {

template <class Scalar, class Space>
void register_all(const std::vector<Workload>& workloads, const Options& options, int& failures) {
  register_spmv<Scalar, Space>(workloads, options, failures);
  if (options.vectors == 1) register_sweeps<Scalar, Space>(workloads, options, failures);
}

template <class Space>
int run(const Options& options) {
  std::vector<Workload> workloads;
  std::map<std::string, int> uses;
  for (const std::string& source : options.matrices) {
    const std::string name = short_name(source);
    const int use = ++uses[name];
    workloads.push_back({source, options.repeat_to, use == 1 ? name : name + '#' + std::to_string(use)});
  }

  int failures = 0;
  describe_machine<Space>();
  if (!options.single_precision) {
    register_all<double, Space>(workloads, options, failures);
  } else {
#ifdef LACUNA_PERF_FLOAT
    register_all<float, Space>(workloads, options, failures);
#else
    throw std::runtime_error("--precision float needs float:32 in LACUNA_TYPES");
#endif
  }
  benchmark::RunSpecifiedBenchmarks();
  // The benchmarks hold Views, which must go before Kokkos does.
  benchmark::ClearRegisteredBenchmarks();
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace lacuna::perf

int main(int argc, char** argv) {
  using namespace lacuna::perf;
  try {
    int status = 0;
    const auto options = parse_options(argc, argv, status);
    if (!options) return status;
    const Kokkos::ScopeGuard kokkos;
    if (options->on_host) return run<Kokkos::HostSpace>(*options);
    return run<lacuna::DefaultSpace>(*options);
  } catch (const std::exception& error) {
    std::cerr << "lacuna_perf_tests: " << error.what() << '\n';
    return 2;
  }
}
