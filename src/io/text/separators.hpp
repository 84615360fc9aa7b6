// Files from spreadsheets and other locales: commas or semicolons between fields, and commas for decimal marks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lacuna::detail {

/// A semicolon if the line has one before any comment, else a comma if it has one outside quotes, else 0.
char separator_in(std::string_view line);

/// The line without its comment, with blanks for its separators and a line end. A line that has an empty field before
/// another, or a field with a blank inside, keeps its separators, and so does not parse.
std::string with_blanks(std::string_view line, char separator);

/// What a file's values show of their decimal mark. A comma could also group thousands, and so could a point where
/// semicolons separate the fields. Either is taken for the decimal mark only if some value rules that out.
class DecimalMarks {
 public:
  /// `line` counts from 0.
  void note_point(std::string_view value, std::int64_t line) {
    if (!point_.is_decimal) point_.note(value, '.', line);
  }
  void note_comma(std::string_view value, std::int64_t line) { comma_.note(value, ',', line); }
  /// `later` is of text whose lines count from `first_line`.
  void merge(const DecimalMarks& later, std::int64_t first_line);

  struct Doubt {
    std::int64_t line = -1;  ///< -1 if there is none.
    std::string cause = {};
  };
  Doubt doubt(char separator) const;

 private:
  struct Mark {
    std::int64_t first_line = -1;
    std::string example;
    bool is_decimal = false;

    /// The value need not have the mark.
    void note(std::string_view value, char mark, std::int64_t line);
    void merge(const Mark& later, std::int64_t line);
  };

  Mark point_;
  Mark comma_;
};

}  // namespace lacuna::detail
