// What is known of a command's output before the work starts.
#pragma once

#include "arguments.hpp"

#include <lacuna/error.hpp>
#include <lacuna/write.hpp>

#include <filesystem>
#include <string>

namespace lacuna::apps {

/// Throws if the output cannot be written, or is one of the inputs under any name.
inline void check_output(const Arguments& arguments) {
  const auto& output = arguments.spy ? arguments.spy : arguments.output;
  if (!output) return;
  require_writable(*output);
  // The whole matrix is read first, and the file that replaces it holds that matrix again.
  if (arguments.command == Command::convert && !arguments.writes_to_standard_output()) return;

  // A terminal or a socket may well serve for both.
  std::error_code missing;
  const std::string written = *output == "-" ? "/dev/stdout" : *output;
  if (!std::filesystem::is_regular_file(written, missing)) return;
  for (const auto& [name, path] : arguments.inputs()) {
    if (path && std::filesystem::equivalent(*path == "-" ? "/dev/stdin" : *path, written, missing)) {
      throw ArgumentError(*output + ": the output is the same file as " + name + " (" + *path +
                          "), which it would overwrite; give another name");
    }
  }
}

}  // namespace lacuna::apps
