// How an options struct declares its members. A member gives its type and default, and its line in `declared` the rest.
// The checks, the JSON, the command line's help and the manual's tables all come from there.
#pragma once

#include <lacuna/solver_config.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <variant>
#include <vector>

namespace lacuna::detail {

/// A number must also be finite.
struct Bounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool open = false;  ///< Whether the bounds themselves are excluded.
};

/// A member of an enumerated type, whose enumerators count from 0 and are named by `to_string`.
struct Enumerated {
  template <class Enumeration, class = std::enable_if_t<std::is_enum_v<Enumeration>>>
  Enumerated(Enumeration* given) : member(given), name_of([](int value) { return to_string(Enumeration(value)); }) {
    static_assert(sizeof(Enumeration) == sizeof(int));
  }

  void* member;
  std::string_view (*name_of)(int);
};

/// A member that holds a tree.
struct Subtree {
  Config* member;
  MethodRole role;
};

struct Option {
  const char* name;
  std::variant<bool*, int*, std::int64_t*, double*, std::optional<bool>*, std::optional<int>*, std::optional<double>*,
               Enumerated, Subtree>
      member;
  const char* help;
  Bounds bounds = {};
};

using Options = std::vector<Option>;

struct NoOptions {
  static Options declared() { return {}; }
};

}  // namespace lacuna::detail
