// Fields and numbers in a line of text, read and written the same way in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::detail {

constexpr bool is_blank(char character) { return character == ' ' || character == '\t'; }
constexpr bool is_digit(char character) { return character >= '0' && character <= '9'; }
constexpr bool is_separator(char character) { return character == ',' || character == ';'; }
constexpr bool is_line_end(char character) { return character == '\n' || character == '\r'; }

/// A spreadsheet puts a field in quotes if it holds the separator, and some programs do so with every field.
constexpr std::string_view without_quotes(std::string_view field) {
  return field.size() > 2 && field.front() == '"' && field.back() == '"' ? field.substr(1, field.size() - 2) : field;
}

/// `rest` starts with #. An error such as #N/A, #¡DIV/0! or #NV stands for a value, and is no comment.
bool starts_spreadsheet_error(std::string_view rest);

/// Whether a field, in lower case, is what R, a database or a spreadsheet writes where it has no number to give.
bool stands_for_number(std::string_view field);

/// `rest` is not empty.
inline bool starts_comment(std::string_view rest) {
  return rest[0] == '%' || (rest[0] == '#' && !starts_spreadsheet_error(rest));
}
inline bool ends_fields(std::string_view rest) { return is_line_end(rest[0]) || starts_comment(rest); }
/// A comment cannot start inside a field, or the `1.#INF` of old C libraries would read as 1.
constexpr bool ends_field(char character) { return is_blank(character) || is_line_end(character); }

/// The start of the line after the one that holds `position`. A line ends in LF, CRLF or CR, and the text ends a line.
inline const char* next_line(const char* position, const char* end) {
  while (!is_line_end(*position)) ++position;
  return position + (*position == '\r' && position + 1 != end && position[1] == '\n' ? 2 : 1);
}

/// The blank-separated fields before any comment.
std::vector<std::string_view> split_fields(std::string_view line);

/// The whole field as a whole number. One beyond 64 bits gives the nearest that fits.
std::optional<std::int64_t> to_integer(std::string_view field);

template <class Real>
constexpr const char* precision_name = sizeof(Real) == sizeof(float) ? "single precision" : "double precision";

/// The whole field as a correctly rounded number, with quotes, a leading plus, a decimal comma and Fortran's exponents
/// allowed. One too small to hold gives zero. Otherwise returns false and says why in `cause`.
template <class Real>
bool to_real(std::string_view field, Real& value, std::string& cause);

bool is_number(std::string_view field);

/// Whether a field that `to_real` has read as zero spells another number, which was too small to hold.
bool has_vanished(std::string_view field);

/// Why a field is not `wanted` ("a number"), with a hint for the usual mistakes.
std::string describe_bad_field(std::string_view field, std::string_view wanted);

/// Appends the shortest text that reads back to the same bits, and then `after`.
template <class Number>
void append_number(std::string& text, Number number, char after);

}  // namespace lacuna::detail
