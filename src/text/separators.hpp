// Files from spreadsheets and other locales: commas or semicolons between fields, and commas for decimal marks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lacuna::detail {

/// A semicolon if the line has one before any comment, else a comma if it has that, else 0.
char separator_in(std::string_view line);

/// The line without its comment, with blanks for its separators and a line end. A line that has an empty field before
/// another, or a field with a blank inside, keeps its separators, and so does not parse.
std::string with_blanks(std::string_view line, char separator);

/// What a file's values show of their decimal mark. A comma could also group thousands, or in a list of numbers
/// separate two, so it counts as one only if some value rules out each.
class DecimalMarks {
 public:
  /// `line` counts from 0.
  void note_without_comma(std::string_view value, std::int64_t line) {
    could_be_pairs_ = false;
    if (first_point_ < 0 && value.find('.') != std::string_view::npos) first_point_ = line;
  }
  void note_with_comma(std::string_view value, std::int64_t line);
  /// `later` is of text whose lines count from `first_line`.
  void merge(const DecimalMarks& later, std::int64_t first_line);

  struct Doubt {
    std::int64_t line = -1;  ///< -1 if there is none.
    std::string cause = {};
  };
  Doubt doubt(bool is_plain_list) const;

 private:
  std::int64_t first_point_ = -1;
  std::int64_t first_comma_ = -1;
  std::string example_;
  bool could_be_thousands_ = true;
  bool could_be_pairs_ = true;
};

}  // namespace lacuna::detail
