#include "io/text/input_file.hpp"
#include "io/text/limits.hpp"

#include <lacuna/error.hpp>
#include <lacuna/solver_config.hpp>

namespace lacuna {

Config Config::read(const std::string& path) {
  detail::InputFile file(path, detail::max_line_bytes);
  std::string text;
  for (; const auto line = file.peek_line(); file.skip_line()) {
    text.append(*line).append("\n");
    if (text.size() > detail::max_line_bytes) file.fail(file.line(), "a configuration may have at most 1 MiB");
  }
  if (text.find_first_not_of(" \t\n") == std::string::npos)
    throw FileError(file.name() + ": the configuration is empty");
  try {
    return text;
  } catch (const ArgumentError& error) {
    throw FileError(file.name() + ": " + error.what());
  }
}

}  // namespace lacuna
