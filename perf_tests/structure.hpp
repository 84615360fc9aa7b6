// The benchmarks structure/MATRIX/lacuna-OPERATION, which time a conversion, an operation on a pattern or the set-up of
// a preconditioner, with its allocation and release. They have no peers.
#pragma once

#include "options.hpp"
#include "workload.hpp"

#include <vector>

namespace lacuna::perf {

template <class Space>
void register_structure(const std::vector<Workload>& workloads, const Options& options, int& failures);

}  // namespace lacuna::perf
