// One way of running a kernel, ours or a peer's.
#pragma once

#include <lacuna/spmv_options.hpp>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace lacuna::perf {

/// Thrown if a benchmark does not apply to a matrix, which is no failure.
struct Skipped : std::runtime_error {
  explicit Skipped(const std::string& reason) : std::runtime_error("skipped: " + reason) {}
};

struct Prepared {
  /// Enqueues the kernel on the default instance. Empty if the implementation's format does not suit the matrix.
  std::function<void()> apply;
  std::int64_t extra_bytes = 0;  ///< Held beside the matrix, as far as the implementation tells.
  std::function<void()> update_values = {};
  std::string label = {};
  /// The order in which a sweep takes the rows, unless that is the natural one.
  std::function<std::vector<int>()> row_order = {};
  double traffic_bytes = 0;  ///< What a product moves in its format, if that is known.
  /// Where `apply` keeps its vectors in an order of its own: the same, from and to those of the problem.
  std::function<void()> apply_for_check = {};
};

/// The plan's own estimate, or 0 if it weighed no formats.
inline double traffic_bytes(const SpmvReport& report) {
  for (const SpmvCandidate& candidate : report.candidates) {
    if (candidate.format == report.format) return static_cast<double>(candidate.traffic_bytes);
  }
  return 0;
}

template <class Problem>
struct Implementation {
  std::string name;
  std::function<Prepared(const Problem&)> prepare;
  std::string kernel = "spmv";
};

}  // namespace lacuna::perf
