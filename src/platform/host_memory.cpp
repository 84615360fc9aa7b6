#include "platform/host_memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace lacuna::detail {
namespace {

/// The number after the word `key` in a file, or the file's first word if there is no key.
std::optional<std::int64_t> read_number(const std::filesystem::path& path, const std::string& key = "") {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) continue;
  std::int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::int64_t free_host_bytes() {
  std::int64_t free = std::numeric_limits<std::int64_t>::max();
  if (const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:")) free = *kibibytes * 1024;

  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(3);; group = group.parent_path()) {
      const auto folder = "/sys/fs/cgroup" / group.relative_path();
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
