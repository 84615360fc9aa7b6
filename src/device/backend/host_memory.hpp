// The host's free memory. A host grants more than it has and then kills the process, so asking first is the only guard.
#pragma once

#include <cstdint>
#include <string>

namespace lacuna::detail {

/// What the system has available, within the limits of this process's control groups, which is how batch systems and
/// containers ration memory. The greatest std::int64_t where it is not known. `root` holds /proc and /sys.
std::int64_t free_host_bytes(const std::string& root = "");

}  // namespace lacuna::detail
