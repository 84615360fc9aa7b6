// A progress line on standard error.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <iostream>

namespace lacuna::apps {

/// Shows only on a terminal and only once the work has taken a while, and wipes itself when destroyed.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void reading(std::int64_t done, std::int64_t declared) {
    if (!is_due()) return;
    std::cerr << "\rreading: " << done << " entries";
    if (declared > 0) std::cerr << " of " << declared << " (" << 100 * done / declared << "%)";
  }

  void solving(std::int64_t iteration, double relative_residual) {
    if (!is_due()) return;
    std::cerr << "\rsolving: iteration " << iteration << ", relative residual " << relative_residual << "\033[K";
  }

  void clear() {
    if (shown_) std::cerr << "\r\033[K";
    shown_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_due() {
    if (Clock::now() < next_) return false;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = isatty(STDERR_FILENO) != 0;
    return shown_;
  }

  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool shown_ = false;
};

}  // namespace lacuna::apps
