#include "base/message.hpp"
#include "io/text/numbers.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generator.hpp>

#include <algorithm>
#include <array>
#include <climits>
#include <optional>

namespace lacuna {
namespace {

constexpr std::array<std::string_view, 9> family_names = {"stencil7", "stencil27", "fem3",     "mesh",     "rmat",
                                                          "chains",   "circuit",   "poisson7", "poisson27"};

std::string_view take_part(std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(':'));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// From text such as 4x2x2.
std::optional<std::array<int, 3>> to_cubes(std::string_view text) {
  std::array<int, 3> cubes{};
  for (int& count : cubes) {
    const std::size_t end = &count == &cubes.back() ? text.size() : text.find('x');
    const auto number = detail::to_integer(text.substr(0, end));
    if (end == std::string_view::npos || !number || *number < 1 || *number > INT_MAX) return std::nullopt;
    count = static_cast<int>(*number);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return cubes;
}

}  // namespace

std::string_view to_string(MatrixFamily family) {
  const auto index = static_cast<std::size_t>(family);
  return index < family_names.size() ? family_names[index] : "unknown";
}

Generator parse_generator(std::string_view text) {
  const std::string start = detail::message("the generator ", detail::quote(text));
  Generator generator;

  const auto* const name = std::find(family_names.begin(), family_names.end(), take_part(text));
  if (name == family_names.end()) {
    std::string known;
    for (const std::string_view family : family_names) known += detail::message(known.empty() ? "" : ", ", family);
    throw ArgumentError(detail::message(start, " names no family; there are ", known));
  }
  generator.family = static_cast<MatrixFamily>(name - family_names.begin());

  generator.size = detail::to_integer(take_part(text)).value_or(0);
  if (generator.size < 1) {
    throw ArgumentError(detail::message(start, " needs a whole size of at least 1, as in ", *name, ":16"));
  }

  if (auto rest = text; generator.family == MatrixFamily::rmat) {
    if (const auto edges = detail::to_integer(take_part(rest)); edges && *edges >= 1 && *edges <= INT_MAX) {
      generator.edges_per_row = static_cast<int>(*edges);
      text = rest;
    }
  } else if (const auto cubes = to_cubes(take_part(rest))) {
    generator.cubes = *cubes;
    text = rest;
  }
  generator.symmetric_values = text != "unsymmetric";
  if (generator.symmetric_values && !text.empty()) {
    throw ArgumentError(
        detail::message(start, " ends in ", detail::quote(text),
                        "; the form is FAMILY:SIZE[:XxYxZ][:unsymmetric] or rmat:SIZE[:EDGES][:unsymmetric]"));
  }
  return generator;
}

}  // namespace lacuna
