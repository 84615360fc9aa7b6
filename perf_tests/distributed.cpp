// Every time is that of the slowest rank, so that Google Benchmark makes the same decisions on all of them.
#include "distributed.hpp"

#include "distributed_multigrid.hpp"

namespace lacuna::perf {
namespace {

template <class Space>
struct Part {
  const char* kernel;
  const char* name;
  std::function<DistributedRun(const DistributedCase<Space>&)> prepare;
  bool alone = false;  ///< Only one rank runs it, so ranks that share a GPU can measure what one of their own gives.
};

/// Keeps the case and the run of the last call.
template <class Space>
class DistributedBench {
 public:
  DistributedBench(distributed::Communicator comm, distributed::Transfer transfer)
      : comm_(std::move(comm)), transfer_(transfer) {}

  void run(benchmark::State& state, const Workload& workload, const Part<Space>& part, const std::string& name) {
    if (name_ != name) {
      name_.clear();
      run_ = {};
      if (!case_ || source_ != workload.source) case_.emplace(comm_, workload, transfer_);
      source_ = workload.source;
      run_ = part.prepare(*case_);
      run_.counters.merge(case_->counters());
      takes_part_ = !part.alone || case_->is_busiest();
      batch_ = static_cast<int>(std::clamp(0.02 / seconds_of(1), 1.0, 200.0));
      name_ = name;
    }
    while (state.KeepRunningBatch(batch_)) state.SetIterationTime(seconds_of(batch_));
    state.counters = run_.counters;
    state.SetLabel(run_.label);
  }

 private:
  double seconds_of(int calls) const {
    const ExecutionSpaceOf<Space> exec;
    exec.fence();
    MPI_Barrier(comm_.get());
    const Kokkos::Timer timer;
    for (int call = 0; takes_part_ && call < calls; ++call) run_.apply();
    exec.fence();
    return comm_.max(timer.seconds());
  }

  distributed::Communicator comm_;
  distributed::Transfer transfer_;
  std::string source_;
  std::optional<DistributedCase<Space>> case_;
  std::string name_;
  DistributedRun run_;
  bool takes_part_ = true;
  int batch_ = 1;
};

}  // namespace

template <class Space>
void register_distributed(const distributed::Communicator& comm, const std::vector<Workload>& workloads,
                          const std::vector<Workload>& for_amg, distributed::Transfer transfer, int& failures) {
  using Case = DistributedCase<Space>;
  const auto local_product = [](const Case& loaded) { return loaded.block_product(false); };
  const auto local_cg = [](const Case& loaded) { return loaded.cg(false); };
  const std::vector<Part<Space>> parts = {
      {"mpi_spmv", "lacuna", &Case::product},
      {"mpi_spmv", "local", local_product},
      {"mpi_spmv", "local_alone", local_product, true},
      {"mpi_spmv", "ghost_alone", [](const Case& loaded) { return loaded.block_product(true); }, true},
      {"mpi_cg", "lacuna", [](const Case& loaded) { return loaded.cg(true); }},
      {"mpi_cg", "local", local_cg},
      {"mpi_cg", "local_alone", local_cg, true},
      {"mpi_reduction", "lacuna", &Case::reduction}};

  const std::vector<Part<Space>> solves = {
      {"mpi_amg", "lacuna", [](const Case& loaded) { return multigrid_run(loaded, true); }},
      {"mpi_amg", "local_alone", [](const Case& loaded) { return multigrid_run(loaded, false); }, true}};

  const auto bench = std::make_shared<DistributedBench<Space>>(comm, transfer);
  const auto add = [&](const Workload& workload, const std::vector<Part<Space>>& some) {
    for (const Part<Space>& part : some) {
      if (part.alone && comm.size() == 1) continue;
      const std::string name = std::string(part.kernel) + '/' + workload.name + '/' + part.name;
      register_counting_failures(name, failures, [=](benchmark::State& state) {
        bench->run(state, workload, part, name);
      })->UseManualTime();
    }
  };
  for (const Workload& workload : workloads) add(workload, parts);
  for (const Workload& workload : for_amg) add(workload, solves);
}

#define INSTANTIATE(Space)                                                                                  \
  template void register_distributed<Space>(const distributed::Communicator&, const std::vector<Workload>&, \
                                            const std::vector<Workload>&, distributed::Transfer, int&);
LACUNA_FOR_EACH_SPACE(INSTANTIATE)

}  // namespace lacuna::perf
