#include "device/backend/host_memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace lacuna::detail {
namespace {

/// The number after the word `key` and `skipped` others in a file, or the file's first word if there is no key.
std::optional<std::int64_t> read_number(const std::filesystem::path& path, const std::string& key = "",
                                        int skipped = 0) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) continue;
  for (std::string word; skipped > 0 && file >> word;) --skipped;
  std::int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// ZFS keeps its cache outside the page cache, so MemAvailable counts it as used. It shrinks on demand, down to c_min.
std::int64_t shrinkable_zfs_bytes(const std::string& root) {
  // Each line has a name, a type and a value.
  const std::string path = root + "/proc/spl/kstat/zfs/arcstats";
  const auto size = read_number(path, "size", 1);
  return size ? std::max<std::int64_t>(0, *size - read_number(path, "c_min", 1).value_or(0)) : 0;
}

}  // namespace

std::int64_t free_host_bytes(const std::string& root) {
  std::int64_t free = std::numeric_limits<std::int64_t>::max();
  if (const auto kibibytes = read_number(root + "/proc/meminfo", "MemAvailable:")) {
    free = *kibibytes * 1024 + shrinkable_zfs_bytes(root);
  }

  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(3);; group = group.parent_path()) {
      const auto folder = (root + "/sys/fs/cgroup") / group.relative_path();
      // Cached files make way when memory is asked for, so only anonymous memory counts as used.
      if (const auto limit = read_number(folder / "memory.max")) {
        free = std::min(free, *limit - read_number(folder / "memory.stat", "anon").value_or(0));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return free;
}

}  // namespace lacuna::detail
