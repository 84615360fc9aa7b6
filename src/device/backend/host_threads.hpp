// What Kokkos needs of the caller's OpenMP settings. It aborts at a launch inside a parallel region, and if a launch is
// granted fewer threads than its instance has, it hangs or leaves work undone.
#pragma once

#include <lacuna/error.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace lacuna::detail {

/// The calling thread cannot start Kokkos's host threads.
class ThreadError : public Error {
 public:
  using Error::Error;
};

/// Throws ThreadError inside an OpenMP parallel region, even one of a single thread.
void require_outside_parallel_region();

/// Throws ThreadError unless the calling thread can launch on `host`, and turns its dynamic adjustment of teams off.
void prepare_host_launch(const Kokkos::DefaultHostExecutionSpace& host);

/// Every launch takes its instance from this.
template <class Exec>
const Exec& launchable(const Exec& exec) {
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>) prepare_host_launch(exec);
  return exec;
}

/// Gives the calling thread its OpenMP settings back when it ends. Kokkos names its threads at each launch, and so does
/// not need the number that it sets when it starts.
class KeepThreadSettings {
 public:
  KeepThreadSettings();
  KeepThreadSettings(const KeepThreadSettings&) = delete;
  KeepThreadSettings& operator=(const KeepThreadSettings&) = delete;
  ~KeepThreadSettings();

 private:
  [[maybe_unused]] int threads_ = 1;
  [[maybe_unused]] int dynamic_ = 0;
};

}  // namespace lacuna::detail
