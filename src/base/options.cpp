#include "base/options.hpp"

#include "base/json.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace lacuna::detail {
namespace {

template <class Member>
constexpr bool is_optional = requires(Member member) {
  member->has_value();
};

/// The type that a member holds, if it is set.
template <class Member>
using Held = std::remove_reference_t<decltype(*std::optional(*std::declval<Member>()))>;

std::vector<std::string> names_of(const Enumerated& choice) {
  std::vector<std::string> names;
  for (int value = 0; choice.name_of(value) != "unknown"; ++value) names.emplace_back(choice.name_of(value));
  return names;
}

int number_of(const Enumerated& choice) {
  int value = 0;
  std::memcpy(&value, choice.member, sizeof(value));
  return value;
}

/// Null for a member that is not set.
Json value_of(const Option& option) {
  return std::visit(
      []<class Member>(const Member& member) -> Json {
        if constexpr (std::is_same_v<Member, Enumerated>) {
          return member.name_of(number_of(member));
        } else if constexpr (std::is_same_v<Member, Subtree>) {
          Json tree = parse_json(member.member->to_json());
          tree.erase("version");
          return tree;
        } else {
          const std::optional held = *member;
          return held ? Json(*held) : Json();
        }
      },
      option.member);
}

/// What follows "must be" in an error.
std::string values_of(const Option& option) {
  return std::visit(
      [&]<class Member>(const Member& member) -> std::string {
        if constexpr (std::is_same_v<Member, Enumerated>) {
          return listed(names_of(member), " or ");
        } else if constexpr (std::is_same_v<Member, Subtree>) {
          return message("a ", to_string(member.role));
        } else if constexpr (std::is_same_v<Held<Member>, bool>) {
          return "true or false";
        } else {
          const auto [least, most, open] = option.bounds;
          const char* const kind = std::is_integral_v<Held<Member>> ? "an integer" : "a finite number";
          if (std::isinf(most))
            return std::isinf(least) ? kind : message(kind, open ? " above " : " of at least ", least);
          return message(kind, open ? " above " : " from ", least, open ? " and below " : " to ", most);
        }
      },
      option.member);
}

bool is_within(const Bounds& bounds, double value) {
  return std::isfinite(value) &&
         (bounds.open ? value > bounds.least && value < bounds.most : value >= bounds.least && value <= bounds.most);
}

/// Returns whether the value suits the option.
bool assign(const Option& option, const Json& value) {
  return std::visit(
      [&]<class Member>(const Member& member) {
        if constexpr (std::is_same_v<Member, Enumerated>) {
          const auto names = names_of(member);
          const auto found = std::find(names.begin(), names.end(),
                                       !value.is_string() ? ""
                                       : value == "auto"  ? "automatic"
                                                          : value.get<std::string>());
          const auto number = static_cast<int>(found - names.begin());
          std::memcpy(member.member, &number, sizeof(number));
          return found != names.end();
        } else if constexpr (std::is_same_v<Member, Subtree>) {
          if (value.is_string() || value.is_object()) *member.member = dump(value);
          return value.is_string() || value.is_object();
        } else {
          using Value = Held<Member>;
          if (value.is_null() && is_optional<Member>) return true;
          if (std::is_same_v<Value, bool> ? !value.is_boolean() : !value.is_number()) return false;
          if constexpr (std::is_same_v<Value, bool>) {
            *member = value.get<bool>();
          } else {
            const auto number = value.get<double>();
            if (!is_within(option.bounds, number) || (std::is_integral_v<Value> && number != std::trunc(number)))
              return false;
            if (std::is_same_v<Value, int> && number > INT32_MAX) return false;
            // The greatest 64-bit count, which people give for no limit, rounds up as a double.
            *member =
                std::is_integral_v<Value> && number >= 0x1p63 ? std::numeric_limits<Value>::max() : value.get<Value>();
          }
          return true;
        }
      },
      option.member);
}

}  // namespace

void check_options(const std::string& call, const Options& options) {
  for (const Option& option : options) {
    const Json value = value_of(option);
    if (const auto* const choice = std::get_if<Enumerated>(&option.member); choice != nullptr && value == "unknown") {
      throw ArgumentError(message(call, ": there is no ", option.name, ' ', number_of(*choice)));
    }
    if (value.is_number() && !is_within(option.bounds, value.get<double>())) {
      throw ArgumentError(
          message(call, ": ", option.name, " is ", value.get<double>(), " but must be ", values_of(option)));
    }
  }
}

void read_options(const Config& tree, const Options& options, const std::string& prefix) {
  const Json given = parse_json(tree.to_json());
  for (const auto& item : given.items()) {
    if (item.key() == "type" || item.key() == "version") continue;
    const std::string start = "config: " + prefix + one_line(item.key().substr(0, 60));
    const auto option = std::ranges::find(options, item.key(), &Option::name);
    if (option == options.end()) {
      std::vector<std::string> names;
      for (const Option& each : options) names.emplace_back(each.name);
      throw ArgumentError(message(start, " is no option of ", tree.type(), ", which takes ",
                                  names.empty() ? "none" : listed(names, " and ")));
    }
    if (!assign(*option, item.value())) {
      throw ArgumentError(message(
          start, " is ", dump(item.value()).substr(0, 40), " but must be ", values_of(*option),
          item.value().is_number() && item.value() > INT32_MAX && std::isinf(option->bounds.most) ? ", below 2^31"
                                                                                                  : ""));
    }
  }
}

Config write_options(const std::string& type, const Options& options) {
  Json tree = {{"type", type}};
  for (const Option& option : options) {
    if (const Json value = value_of(option); !value.is_null()) tree[option.name] = value;
  }
  return dump(tree);
}

OptionInfo describe(const Option& option) {
  const auto* const child = std::get_if<Subtree>(&option.member);
  const Json value = child != nullptr ? Json(child->member->type()) : value_of(option);
  const std::string shown = value.is_string()   ? value.get<std::string>()
                            : value.is_number() ? message(value.get<double>())
                                                : dump(value);
  return {option.name, values_of(option), value.is_null() ? "unset" : shown, option.help};
}

}  // namespace lacuna::detail
