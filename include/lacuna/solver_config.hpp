// The configuration of a solver: a JSON tree in which "type" names a method, the other keys are its options, and a
// child, such as the preconditioner, is again a tree. A bare name stands for {"type": name}.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lacuna {

/// What it cannot parse is an ArgumentError. Its names and values are checked by `validate`, as a Solver does.
class Config {
 public:
  /// Of the format. A tree may state it as "version", and one from a later format is refused.
  static constexpr int version = 1;

  /// Leaves everything to the automatic choice.
  Config() = default;
  /// JSON, in which comments are allowed, or the name of a method.
  Config(const std::string& text);
  Config(const char* text) : Config(std::string(text == nullptr ? "" : text)) {}
  /// A Smoother or a KrylovMethod.
  template <class Enumeration, class = std::enable_if_t<std::is_enum_v<Enumeration>>>
  Config(Enumeration method) : Config(std::string(to_string(method))) {}

  /// From a file of at most 1 MiB, or "-" for standard input. Throws FileError.
  static Config read(const std::string& path);

  /// A path is keys with dots between them, such as "preconditioner.sweeps". The value is JSON, or a bare word.
  Config& set(std::string_view path, std::string_view value);
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Config& set(std::string_view path, Number value) {
    return std::is_same_v<Number, bool> ? set(path, value ? "true" : "false") : set_number(path, value);
  }
  /// Takes "PATH=VALUE".
  Config& set(std::string_view assignment);

  /// What is at the path, as `set` would take it.
  std::optional<std::string> get(std::string_view path) const;
  /// "automatic" unless the tree names one.
  std::string type() const { return get("type").value_or("automatic"); }
  /// On one line, with the version.
  std::string to_json() const;

  bool operator==(const Config&) const = default;

 private:
  Config& set_number(std::string_view path, double value);

  std::string json_ = "{}";
};

/// Throws an ArgumentError with the path of the first key that is unknown, of the wrong type or out of range.
void validate(const Config& solver);
/// Whether the method that would be given this path has such an option.
bool has_option(const Config& solver, std::string_view path);

/// Where a method can stand in a tree. A solver can also precondition, and a preconditioner can also smooth.
enum class MethodRole { solver, preconditioner, smoother };

/// All in words for people.
struct OptionInfo {
  std::string name;
  std::string values;
  std::string by_default;
  std::string help;

  bool operator==(const OptionInfo&) const = default;
};

struct MethodInfo {
  MethodRole role;
  std::string name;
  std::string alias;  ///< Another name for it, or empty.
  std::string help;
  std::vector<OptionInfo> options;
};

/// Every method of the registry.
std::vector<MethodInfo> list_methods();
std::string_view to_string(MethodRole role);

}  // namespace lacuna
