// The matrices that benchmarks run on.
#pragma once

#include "device/instantiate.hpp"
#include "options.hpp"

#include <lacuna/csr.hpp>
#include <lacuna/generator.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// APPLY(Scalar, Space), for each type that is benchmarked in a space.
#ifdef LACUNA_PERF_FLOAT
#define LACUNA_PERF_SCALARS(APPLY, Space) APPLY(double, Space) APPLY(float, Space)
#else
#define LACUNA_PERF_SCALARS(APPLY, Space) APPLY(double, Space)
#endif

namespace lacuna::perf {

struct Workload {
  std::string source;  ///< A file, or a generator after "gen:".
  std::int64_t repeat_to = 0;
  std::string name;     ///< The middle part of its benchmarks' names.
  bool in_set = false;  ///< Then Lacuna's pinned variants are left out.
};

/// Nothing for a file.
std::optional<Generator> generator_of(const std::string& source);

/// Each by its generator's family, or by its file's name without folder and extensions. A repeated name gains #2, #3.
std::vector<Workload> name_workloads(const std::vector<std::string>& sources, std::int64_t repeat_to);

/// The real matrices of the public and the engineering sets, named public:NAME, repeated:NAME and engineering:NAME.
std::vector<Workload> set_workloads(const Options& options);

/// Throws lacuna::Error. The benchmarks are in real arithmetic, so a complex file is refused.
template <class Scalar, class Space>
Csr<Scalar, Space> load(const Workload& workload);

}  // namespace lacuna::perf
