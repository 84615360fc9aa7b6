// One way of running a kernel, ours or a peer's.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lacuna::perf {

struct Prepared {
  /// Enqueues the kernel on the default instance. Empty if the implementation's format does not suit the matrix.
  std::function<void()> apply;
  std::int64_t extra_bytes = 0;  ///< Held beside the matrix, as far as the implementation tells.
  std::function<void()> update_values = {};
  std::string label = {};
  /// The order in which a sweep takes the rows, unless that is the natural one.
  std::function<std::vector<int>()> row_order = {};
};

template <class Problem>
struct Implementation {
  std::string name;
  std::function<Prepared(const Problem&)> prepare;
  std::string kernel = "spmv";
};

}  // namespace lacuna::perf
