// Configuration trees. They are kept as text, so that the JSON library stays out of the headers.
#include "base/json.hpp"

#include <charconv>
#include <cmath>
#include <set>

namespace lacuna {
namespace detail {

/// The JSON library recurses to copy and to print a tree.
constexpr int deepest_tree = 32;
/// It searches an object's keys and an array's elements one by one.
constexpr int most_parts = 4096;

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  int parts = 0;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest_tree) throw ArgumentError(message("config: the tree is over ", deepest_tree, " levels deep"));
    using Event = Json::parse_event_t;
    if ((event == Event::value || event == Event::object_start || event == Event::array_start) && ++parts > most_parts)
      throw ArgumentError(message("config: the tree has over ", most_parts, " values"));
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(parsed.get<std::string>()).second) {
      throw ArgumentError(message("config: the key ", quote(parsed.get<std::string>()), " is given twice"));
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    // The library's message starts with its own code in brackets.
    const std::string cause = error.what();
    throw ArgumentError("config:" + one_line(cause.substr(cause.find(']') + 1, 200)));
  }
}

static bool is_word(std::string_view text) { return text.find_first_of("{}[]\":,/") == std::string_view::npos; }

static std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

static Json::json_pointer pointer_to(std::string_view path) {
  Json::json_pointer pointer;
  std::istringstream keys{std::string(path) + '.'};
  int depth = 0;
  for (std::string key; std::getline(keys, key, '.'); pointer /= key) {
    if (key.empty() || ++depth > deepest_tree)
      throw ArgumentError(message("config: ", quote(path), " is no path of keys"));
  }
  return pointer;
}

/// The tree at a path, which is made if it is missing and spelt out if it is a bare name.
static Json& tree_at(Json& root, const Json::json_pointer& path) {
  Json& tree = path.empty() ? root : tree_at(root, path.parent_pointer())[path.back()];
  if (tree.is_null()) tree = Json::object();
  if (tree.is_string()) tree = Json{{"type", tree}};
  if (!tree.is_object())
    throw ArgumentError(message("config: ", quote(dump(tree)), " is neither a tree nor the name of a method"));
  return tree;
}

}  // namespace detail

using detail::Json;

Config::Config(const std::string& text) {
  if (detail::trimmed(text).empty()) return;
  Json tree = detail::is_word(text) ? Json(detail::trimmed(text)) : detail::parse_json(text);
  if (const Json stated = detail::tree_at(tree, Json::json_pointer()).value("version", Json(version));
      stated != version) {
    throw ArgumentError(detail::message("config: version is ", detail::quote(detail::dump(stated)),
                                        ", but this Lacuna reads version ", version));
  }
  tree.erase("version");
  json_ = detail::dump(tree);
}

Config& Config::set(std::string_view path, std::string_view value) {
  const auto pointer = detail::pointer_to(path);
  Json tree = detail::parse_json(json_);
  Json& place = detail::tree_at(tree, pointer.parent_pointer())[pointer.back()];
  // People write numbers such as .5 and +1, which JSON does not have.
  double number = 0;
  const auto [end, fault] =
      std::from_chars(value.data() + (value.starts_with('+') ? 1 : 0), value.data() + value.size(), number);
  if (!detail::is_word(value) || Json::accept(value)) {
    place = detail::parse_json(value);
  } else {
    place = fault == std::errc() && end == value.data() + value.size() && std::isfinite(number) ? Json(number)
                                                                                                : Json(value);
  }
  return *this = Config(detail::dump(tree));
}

Config& Config::set(std::string_view assignment) {
  const std::size_t sign = assignment.find('=');
  if (sign == std::string_view::npos)
    throw ArgumentError(detail::message("config: ", detail::quote(assignment), " must read PATH=VALUE"));
  return set(detail::trimmed(assignment.substr(0, sign)), detail::trimmed(assignment.substr(sign + 1)));
}

Config& Config::set_number(std::string_view path, double value) {
  if (!std::isfinite(value))
    throw ArgumentError(detail::message("config: ", path, " is ", value, " but must be finite"));
  return set(
      path, detail::dump(value == std::trunc(value) && std::abs(value) < 0x1p63 ? Json(static_cast<std::int64_t>(value))
                                                                                : Json(value)));
}

std::optional<std::string> Config::get(std::string_view path) const {
  const auto pointer = detail::pointer_to(path);
  Json tree = detail::parse_json(json_);
  const Json& found = detail::tree_at(tree, pointer.parent_pointer())[pointer.back()];
  if (found.is_null()) return std::nullopt;
  return found.is_string() && detail::is_word(found.get<std::string>()) ? found.get<std::string>()
                                                                        : detail::dump(found);
}

std::string Config::to_json() const {
  Json tree = {{"version", version}};
  tree.update(detail::parse_json(json_));
  return detail::dump(tree);
}

}  // namespace lacuna
