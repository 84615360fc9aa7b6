// What a command has found, printed for people or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace lacuna::apps {

class Report {
 public:
  /// Starts an array in JSON, and is a count in text. The fields "NAME.0" and so on follow it.
  struct List {
    std::size_t size;
  };
  /// Text that is JSON already.
  struct Tree {
    std::string json;
  };
  using Value = std::variant<bool, std::int64_t, double, std::string, List, Tree>;
  struct Field {
    std::string name;  ///< In snake_case. A dot nests it: "check.passed".
    Value value;
  };

  void add(std::string name, Value value);
  void add_list(const std::string& name, const std::vector<std::string>& texts);
  /// For a result with an infinity or a NaN that the input did not have. Call it before `add_check`, which then fails
  /// even if the reference has overflowed alike.
  void set_overflowed();
  /// Adds the fields of --check.
  void add_check(bool passed, double max_error, double seconds, double reference_seconds);
  /// For people, in place of the fields.
  void set_text(std::string text) { text_ = std::move(text); }
  void set_unconverged(std::string cause) { unconverged_ = std::move(cause); }

  static constexpr const char* overflow_cause =
      "the result has infinities or NaNs though the input is finite: it overflows or diverges";

  bool overflowed() const { return overflowed_; }
  /// A solve that says itself that it has not converged keeps its own exit status, and its output.
  bool check_failed() const { return check_failed_ && unconverged_.empty(); }
  /// Why a solve did not converge, or nothing.
  const std::string& unconverged() const { return unconverged_; }
  std::string to_text() const;
  /// A number that is not finite becomes null.
  std::string to_json() const;

 private:
  std::vector<Field> fields_;
  bool overflowed_ = false;
  bool check_failed_ = false;
  std::string unconverged_;
  std::string text_;
};

}  // namespace lacuna::apps
