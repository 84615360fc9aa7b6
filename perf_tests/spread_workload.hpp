// The matrices of the benchmarks, spread evenly over ranks.
#pragma once

#include "workload.hpp"

#include <lacuna/distributed.hpp>

namespace lacuna::perf {

template <class Space>
distributed::Matrix<double, Space> load_spread(const distributed::Communicator& comm, const std::string& source) {
  const ExecutionSpaceOf<Space> exec;
  if (const auto generator = generator_of(source)) return distributed::generate<double>(exec, comm, *generator);
  return distributed::read_matrix<double>(exec, comm, source);
}

}  // namespace lacuna::perf
