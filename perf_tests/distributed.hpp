// The benchmarks that run under a launcher of MPI, named mpi_KERNEL/MATRIX/PART.
#pragma once

#include "workload.hpp"

#include <lacuna/distributed/communicator.hpp>
#include <lacuna/distributed/exchange_options.hpp>

#include <vector>

namespace lacuna::perf {

/// One that fails or gives a wrong result increments `failures`.
template <class Space>
void register_distributed(const distributed::Communicator& comm, const std::vector<Workload>& workloads,
                          const std::vector<Workload>& for_amg, distributed::Transfer transfer, int& failures);

}  // namespace lacuna::perf
