// The matrices in the folder of a set.
#pragma once

#include <lacuna/error.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace lacuna::perf {

/// In the order of their names, without the vectors that engineering.py writes beside them. None for no folder.
inline std::vector<std::string> matrix_files(const std::string& folder) {
  if (folder.empty()) return {};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const bool is_vectors =
        name.ends_with(".rhs.mtx") || name.ends_with(".modes.mtx") || name.ends_with(".tolerance.mtx");
    if ((name.ends_with(".mtx") || name.ends_with(".mtx.gz")) && !is_vectors) files.push_back(entry.path());
  }
  if (files.empty()) throw ArgumentError(folder + ": the folder has no matrix named NAME.mtx or NAME.mtx.gz");
  std::ranges::sort(files);
  return files;
}

}  // namespace lacuna::perf
