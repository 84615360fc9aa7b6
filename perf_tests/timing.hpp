// Timing of what Google Benchmark's own loop does not cover.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <vector>

namespace lacuna::perf {

/// The median seconds of `work`, waited for. `reset` runs before each call, outside the timing.
/// Slow work gets fewer runs.
template <class Exec, class Reset, class Work>
double median_seconds(const Exec& exec, int runs, const Reset& reset, const Work& work) {
  std::vector<double> seconds;
  const Kokkos::Timer total;
  for (int run = 0; run < runs && total.seconds() < (run < 3 ? 1 : 0.1); ++run) {
    reset();
    exec.fence();
    const Kokkos::Timer timer;
    work();
    exec.fence();
    seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

}  // namespace lacuna::perf
