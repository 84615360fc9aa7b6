// Exit status: 0 done, 1 a benchmark failed or gave a wrong result, 2 bad usage.
#include "machine.hpp"
#include "matrix_files.hpp"
#include "options.hpp"
#include "products.hpp"
#include "solves.hpp"
#include "spmv.hpp"
#include "structure.hpp"
#include "supervisor.hpp"
#include "sweeps.hpp"
#include "whole_solves.hpp"
#include "workload.hpp"

#include <lacuna/error.hpp>

#include <benchmark/benchmark.h>

#ifdef LACUNA_ENABLE_MPI
#include "distributed.hpp"
#endif

#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace lacuna::perf {
namespace {

template <class Scalar, class Space>
void register_all(const Options& options, int& failures) {
  if (options.config)
    return register_configured<Space>(name_workloads(options.multigrid_matrices, options.repeat_to), options, failures);
  const auto workloads = name_workloads(options.matrices, options.repeat_to);
  const auto with_sets = [&, sets = set_workloads(options)](const std::vector<std::string>& matrices) {
    auto all = name_workloads(matrices, options.repeat_to);
    all.insert(all.end(), sets.begin(), sets.end());
    return all;
  };
  register_spmv<Scalar, Space>(with_sets(options.matrices), options, failures);
  if (options.vectors > 1) return;
  register_sweeps<Scalar, Space>(with_sets(options.sweep_matrices), options, failures);
  register_products<Scalar, Space>(with_sets(options.product_matrices), options, failures);
  if (options.single_precision) return;
  register_solves<Space>(workloads, name_workloads(options.multigrid_matrices, options.repeat_to), options, failures);
  auto systems = name_workloads(options.multigrid_matrices, options.repeat_to);
  for (const Workload& each : name_workloads(matrix_files(options.engineering_folder), 0))
    systems.push_back({each.source, 0, "engineering:" + each.name});
  register_whole_solves<Space>(systems, options, failures);
  register_structure<Space>(workloads, options, failures);
}

template <class Space>
void register_for([[maybe_unused]] const apps::Session& session, const Options& options, int& failures) {
#ifdef LACUNA_ENABLE_MPI
  if (session.world) {
    const bool has_sets = !options.public_folder.empty() || !options.engineering_folder.empty();
    if (options.single_precision || options.vectors > 1 || options.repeat_to > 0 || options.config || has_sets) {
      throw std::runtime_error(
          "--public, --engineering, --precision, --vectors, --repeat-to and --config do not apply under MPI");
    }
    return register_distributed<Space>(*session.world, name_workloads(options.matrices, 0),
                                       name_workloads(options.multigrid_matrices, 0), options.transfer, failures);
  }
#endif
  if (!options.single_precision) return register_all<double, Space>(options, failures);
#ifdef LACUNA_PERF_FLOAT
  register_all<float, Space>(options, failures);
#else
  throw std::runtime_error("--precision float needs float:32 in LACUNA_TYPES");
#endif
}

/// Google Benchmark would end the process.
void require_writable(const apps::Session& session, const Options& options) {
  const auto check = [&] {
    if (session.rank > 0 || options.output.empty()) return;
    if (std::filesystem::is_directory(options.output) || !std::ofstream(options.partial_output())) {
      throw FileError(options.output + ": cannot write");
    }
    std::filesystem::remove(options.partial_output());
  };
  session.ranks_of_job().together(check);
}

template <class Space>
int run(const apps::Session& session, const Options& options) {
  int failures = 0;
  register_for<Space>(session, options, failures);
  describe_machine<Space>(session);
  const std::size_t matched = run_supervised();
  // The benchmarks hold Views, which must go before Kokkos does.
  benchmark::ClearRegisteredBenchmarks();
  if (matched == 0) return 2;
  return failures == 0 ? 0 : 1;
}

int measure(const apps::Session& session, const Options& options) {
  session.start_kokkos();
  if (options.on_host) return run<Kokkos::HostSpace>(session, options);
  return run<DefaultSpace>(session, options);
}

/// The ranks of MPI cannot start afresh, and have no peers.
bool is_alone([[maybe_unused]] const apps::Session& session) {
#ifdef LACUNA_ENABLE_MPI
  if (session.world) return false;
#endif
  return true;
}

int measure_and_write(const apps::Session& session, const Options& options) {
  require_writable(session, options);
  if (session.rank > 0 || options.output.empty()) return measure(session, options);
  const std::string partial = options.partial_output();
  const std::optional<int> status = is_alone(session) ? supervise(partial) : measure(session, options);
  if (!status) return measure(session, options);
  // With a filter that matches nothing, or a mere list of the benchmarks, there are no results.
  if (std::filesystem::exists(partial) && std::filesystem::file_size(partial) > 0) {
    std::filesystem::rename(partial, options.output);
  }
  std::filesystem::remove(partial);
  return *status;
}

}  // namespace
}  // namespace lacuna::perf

int main(int argc, char** argv) {
  using namespace lacuna;
  return apps::run_program("lacuna_perf_tests", [&](const apps::Session& session) {
    int status = 0;
    const auto options = perf::parse_options(argc, argv, session.rank, session.ranks, status);
    return options ? perf::measure_and_write(session, *options) : status;
  });
}
