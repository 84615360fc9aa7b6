// A progress line on standard error.
#pragma once

#include <chrono>
#include <cstdint>

namespace lacuna::apps {

/// Shows only on a terminal and only once the work has taken a while, and wipes itself when destroyed.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void reading(std::int64_t done, std::int64_t declared);
  void solving(std::int64_t iteration, double relative_residual);
  void clear();

 private:
  bool is_due();

  using Clock = std::chrono::steady_clock;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool shown_ = false;
};

}  // namespace lacuna::apps
