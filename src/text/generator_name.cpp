#include "text/message.hpp"
#include "text/numbers.hpp"

#include <lacuna/error.hpp>
#include <lacuna/generator.hpp>

#include <algorithm>
#include <array>
#include <climits>

namespace lacuna {
namespace {

constexpr std::array<std::string_view, 9> family_names = {"stencil7", "stencil27", "fem3",     "mesh",     "rmat",
                                                          "chains",   "circuit",   "poisson7", "poisson27"};

std::string_view take_part(std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(':'));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace

std::string_view to_string(Family family) {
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
  generator.family = static_cast<Family>(name - family_names.begin());

  generator.size = detail::to_integer(take_part(text)).value_or(0);
  if (generator.size < 1) {
    throw ArgumentError(detail::message(start, " needs a whole size of at least 1, as in ", *name, ":16"));
  }

  if (auto rest = text; generator.family == Family::rmat) {
    if (const auto edges = detail::to_integer(take_part(rest)); edges && *edges >= 1 && *edges <= INT_MAX) {
      generator.edges_per_row = static_cast<int>(*edges);
      text = rest;
    }
  }
  generator.symmetric_values = text != "unsymmetric";
  if (generator.symmetric_values && !text.empty()) {
    throw ArgumentError(detail::message(start, " ends in ", detail::quote(text),
                                        "; the form is FAMILY:SIZE[:unsymmetric] or rmat:SIZE[:EDGES][:unsymmetric]"));
  }
  return generator;
}

}  // namespace lacuna
