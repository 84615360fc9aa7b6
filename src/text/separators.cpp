#include "text/separators.hpp"

#include "text/message.hpp"
#include "text/numbers.hpp"

#include <algorithm>
#include <utility>

namespace lacuna::detail {
namespace {

/// As everywhere, a comment cannot start inside a field.
std::string_view before_comment(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool between_fields = i == 0 || is_blank(line[i - 1]) || is_separator(line[i - 1]);
    if (is_line_end(line[i]) || (between_fields && starts_comment(line[i]))) return line.substr(0, i);
  }
  return line;
}

bool all_digits(std::string_view text) { return std::all_of(text.begin(), text.end(), is_digit); }

}  // namespace

char separator_in(std::string_view line) {
  const std::string_view text = before_comment(line);
  if (text.find(';') != std::string_view::npos) return ';';
  return text.find(',') != std::string_view::npos ? ',' : '\0';
}

std::string with_blanks(std::string_view line, char separator) {
  std::string text = std::string(before_comment(line)) + '\n';
  if (separator == '\0') return text;
  int fields = 0;
  int separators = 0;
  bool in_field = false;
  for (const char character : text) {
    const bool was_in_field = std::exchange(in_field, !ends_field(character) && character != separator);
    if (character == separator) ++separators;
    if (in_field && !was_in_field && fields++ != separators) return text;
  }
  std::replace(text.begin(), text.end(), separator, ' ');
  return text;
}

void DecimalMarks::note_with_comma(std::string_view value, std::int64_t line) {
  if (first_comma_ < 0) {
    first_comma_ = line;
    example_ = value;
  }
  if (value[0] == '-' || value[0] == '+') value.remove_prefix(1);
  const std::string_view whole = value.substr(0, value.find(','));
  const std::string_view rest = value.substr(whole.size() + 1);
  const bool groups = !whole.empty() && whole.size() <= 3 && whole[0] != '0' && rest.size() == 3 && all_digits(rest);
  if (!groups) could_be_thousands_ = false;
  // No whole number is written with a leading zero, or with as many digits as a fraction in full precision.
  if (whole.empty() || (rest.size() > 1 && rest[0] == '0') || rest.size() > 12) could_be_pairs_ = false;
}

void DecimalMarks::merge(const DecimalMarks& later, std::int64_t first_line) {
  if (first_point_ < 0 && later.first_point_ >= 0) first_point_ = first_line + later.first_point_;
  if (first_comma_ < 0 && later.first_comma_ >= 0) {
    first_comma_ = first_line + later.first_comma_;
    example_ = later.example_;
  }
  could_be_thousands_ = could_be_thousands_ && later.could_be_thousands_;
  could_be_pairs_ = could_be_pairs_ && later.could_be_pairs_;
}

DecimalMarks::Doubt DecimalMarks::doubt(bool is_plain_list) const {
  if (first_comma_ < 0) return {};
  const auto because = [&](const auto&... parts) {
    return Doubt{first_comma_, message("the comma in ", quote(example_), parts...)};
  };
  if (first_point_ >= 0) return because(" is no decimal mark, since line ", first_point_, " has a point; use one mark");
  if (could_be_thousands_) return because(" could group thousands or be a decimal mark; drop it, or write a point");
  if (is_plain_list && could_be_pairs_)
    return because(" could separate two numbers or be a decimal mark; write a point");
  return {};
}

}  // namespace lacuna::detail
