#include "progress.hpp"

#include <unistd.h>

#include <iostream>

namespace lacuna::apps {

bool Progress::is_due() {
  if (Clock::now() < next_) return false;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  shown_ = isatty(STDERR_FILENO) != 0;
  return shown_;
}

void Progress::reading(std::int64_t done, std::int64_t declared) {
  if (!is_due()) return;
  std::cerr << "\rreading: " << done << " entries";
  if (declared > 0) std::cerr << " of " << declared << " (" << 100 * done / declared << "%)";
}

void Progress::solving(std::int64_t iteration, double relative_residual) {
  if (is_due())
    std::cerr << "\rsolving: iteration " << iteration << ", relative residual " << relative_residual << "\033[K";
}

void Progress::clear() {
  if (shown_) std::cerr << "\r\033[K";
  shown_ = false;
}

}  // namespace lacuna::apps
