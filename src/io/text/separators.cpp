#include "io/text/separators.hpp"

#include "base/message.hpp"
#include "io/text/numbers.hpp"

#include <algorithm>
#include <utility>

namespace lacuna::detail {
namespace {

/// As everywhere, a comment cannot start inside a field.
std::string_view before_comment(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool between_fields = i == 0 || is_blank(line[i - 1]) || is_separator(line[i - 1]);
    if (is_line_end(line[i]) || (between_fields && starts_comment(line.substr(i)))) return line.substr(0, i);
  }
  return line;
}

bool all_digits(std::string_view text) { return std::all_of(text.begin(), text.end(), is_digit); }

}  // namespace

char separator_in(std::string_view line) {
  char found = '\0';
  bool quoted = false;
  for (const char character : before_comment(line)) {
    if (character == ';') return ';';
    if (character == '"') quoted = !quoted;
    if (character == ',' && !quoted) found = ',';
  }
  return found;
}

std::string with_blanks(std::string_view line, char separator) {
  const std::string_view content = before_comment(line);
  std::string text = std::string(content) + '\n';
  if (separator == '\0') return text;
  int fields = 0;
  int separators = 0;
  bool in_field = false;
  bool quoted = false;
  for (char& character : text) {
    if (character == '"') quoted = !quoted;
    if (character == separator && !(quoted && character == ',')) {
      character = ' ';
      ++separators;
    }
    const bool was_in_field = std::exchange(in_field, !ends_field(character));
    if (in_field && !was_in_field && fields++ != separators) return std::string(content) + '\n';
  }
  return text;
}

void DecimalMarks::Mark::note(std::string_view value, char mark, std::int64_t line) {
  if (value.find(mark) == std::string_view::npos) return;
  if (first_line < 0) {
    first_line = line;
    example = value;
  }
  if (value[0] == '-' || value[0] == '+') value.remove_prefix(1);
  const std::string_view whole = value.substr(0, value.find(mark));
  const std::string_view rest = value.substr(whole.size() + 1);
  if (whole.empty() || whole.size() > 3 || whole[0] == '0' || rest.size() != 3 || !all_digits(rest)) is_decimal = true;
}

void DecimalMarks::Mark::merge(const Mark& later, std::int64_t line) {
  if (first_line < 0 && later.first_line >= 0) {
    first_line = line + later.first_line;
    example = later.example;
  }
  is_decimal = is_decimal || later.is_decimal;
}

void DecimalMarks::merge(const DecimalMarks& later, std::int64_t first_line) {
  point_.merge(later.point_, first_line);
  comma_.merge(later.comma_, first_line);
}

DecimalMarks::Doubt DecimalMarks::doubt(char separator) const {
  const bool has_comma = comma_.first_line >= 0;
  const Mark& used = has_comma ? comma_ : point_;
  const auto because = [&](const auto&... parts) {
    return Doubt{used.first_line,
                 message(has_comma ? "the comma" : "the point", " in ", quote(used.example), parts...)};
  };
  if (has_comma && point_.first_line >= 0) {
    return because(" is no decimal mark, since line ", point_.first_line, " has a point; use one mark");
  }
  if (used.first_line < 0 || used.is_decimal || (!has_comma && separator != ';')) return {};
  return because(" could group thousands or be a decimal mark; drop it, or give one value another decimal");
}

}  // namespace lacuna::detail
