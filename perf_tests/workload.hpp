// The matrices that benchmarks run on.
#pragma once

#include <lacuna/csr.hpp>

#include <cstdint>
#include <string>

namespace lacuna::perf {

struct Workload {
  std::string source;  ///< A file, or a generator after "gen:".
  std::int64_t repeat_to = 0;
  std::string name;  ///< The middle part of its benchmarks' names.
};

/// A generator's family, or a file's name without its folder and extensions.
std::string short_name(const std::string& source);

/// Throws lacuna::Error. The benchmarks are in real arithmetic, so a complex file is refused.
template <class Space>
Csr<double, Space> load(const Workload& workload);

}  // namespace lacuna::perf
