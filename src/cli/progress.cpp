#include "progress.hpp"

#include <unistd.h>

#include <iostream>

namespace lacuna::cli {

void ReadProgress::update(std::int64_t done, std::int64_t declared) {
  if (Clock::now() < next_ || isatty(STDERR_FILENO) == 0) return;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  shown_ = true;
  std::cerr << "\rreading: " << done << " entries";
  if (declared > 0) std::cerr << " of " << declared << " (" << 100 * done / declared << "%)";
}

void ReadProgress::clear() {
  if (shown_) std::cerr << "\r\033[K";
  shown_ = false;
}

}  // namespace lacuna::cli
