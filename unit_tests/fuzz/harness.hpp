// What the targets of libFuzzer share.
#pragma once

#include "base/message.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

namespace lacuna::detail {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "violated: " << what << '\n';
  std::abort();
}

/// The name of a file in memory, which holds these bytes until the next call.
inline std::string file_with(std::string_view bytes) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "set-up");
  return message("/proc/self/fd/", descriptor);
}

}  // namespace lacuna::detail
