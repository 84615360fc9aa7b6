// Exit status: 0 done, 1 a benchmark failed or gave a wrong result, 2 bad usage.
#include "machine.hpp"
#include "options.hpp"
#include "products.hpp"
#include "solves.hpp"
#include "spmv.hpp"
#include "sweeps.hpp"
#include "workload.hpp"

#include <benchmark/benchmark.h>

#include <iostream>
#include <map>
#include <stdexcept>

namespace lacuna::perf {
namespace {

std::vector<Workload> name_workloads(const std::vector<std::string>& sources, std::int64_t repeat_to) {
  std::vector<Workload> workloads;
  std::map<std::string, int> uses;
  for (const std::string& source : sources) {
    const std::string name = short_name(source);
    const int use = ++uses[name];
    workloads.push_back({source, repeat_to, use == 1 ? name : name + '#' + std::to_string(use)});
  }
  return workloads;
}

template <class Scalar, class Space>
void register_all(const Options& options, int& failures) {
  const auto workloads = name_workloads(options.matrices, options.repeat_to);
  register_spmv<Scalar, Space>(workloads, options, failures);
  if (options.vectors > 1) return;
  register_sweeps<Scalar, Space>(workloads, options, failures);
  register_products<Scalar, Space>(name_workloads(options.product_matrices, options.repeat_to), options, failures);
  if (options.single_precision) return;
  register_solves<Space>(workloads, name_workloads(options.multigrid_matrices, options.repeat_to), options, failures);
}

template <class Space>
int run(const Options& options) {
  int failures = 0;
  describe_machine<Space>();
  if (!options.single_precision) {
    register_all<double, Space>(options, failures);
  } else {
#ifdef LACUNA_PERF_FLOAT
    register_all<float, Space>(options, failures);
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
