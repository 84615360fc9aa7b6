// What a command has found, printed for people or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace lacuna::cli {

class Report {
 public:
  using Value = std::variant<bool, std::int64_t, double, std::string>;
  struct Field {
    std::string name;  ///< In snake_case. A dot nests it: "check.passed".
    Value value;
  };

  void add(std::string name, Value value);
  /// Adds the fields of --check.
  void add_check(bool passed, double max_error, double seconds, double reference_seconds);

  bool check_failed() const { return check_failed_; }
  std::string to_text() const;
  /// A number that is not finite becomes null.
  std::string to_json() const;

 private:
  std::vector<Field> fields_;
  bool check_failed_ = false;
};

}  // namespace lacuna::cli
