// A progress line on standard error.
#pragma once

#include <chrono>
#include <cstdint>

namespace lacuna::cli {

/// Shows only on a terminal and only once a read has taken a while, and wipes itself when destroyed.
class ReadProgress {
 public:
  ReadProgress() = default;
  ReadProgress(const ReadProgress&) = delete;
  ReadProgress& operator=(const ReadProgress&) = delete;
  ~ReadProgress() { clear(); }

  void update(std::int64_t done, std::int64_t declared);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool shown_ = false;
};

}  // namespace lacuna::cli
