#include "io/text/numbers.hpp"

#include "base/message.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace lacuna::detail {
namespace {

std::string_view without_plus(std::string_view field) {
  if (field.size() > 1 && field[0] == '+' && field[1] != '-') field.remove_prefix(1);
  return field;
}

/// Whether a well-formed, nonzero decimal number is below 1 in magnitude.
bool is_tiny(std::string_view number) {
  const std::size_t mark = number.find_first_of("eE");
  const std::string_view digits = number.substr(0, mark);
  const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  const auto leading_digit = static_cast<std::int64_t>(digits.find_first_of("123456789"));
  const std::int64_t exponent = mark == std::string_view::npos ? 0 : to_integer(number.substr(mark + 1)).value_or(0);
  return exponent < leading_digit - point;
}

}  // namespace

bool starts_spreadsheet_error(std::string_view rest) {
  const auto in_name = [](unsigned char each) { return (each >= 'A' && each <= 'Z') || each >= 0x80; };
  const std::string_view name(rest.begin() + 1, std::find_if_not(rest.begin() + 1, rest.end(), in_name));
  const char after = name.size() + 1 < rest.size() ? rest[name.size() + 1] : '\n';
  if (name == "NV") return ends_field(after) || is_separator(after) || after == '"';
  return !name.empty() && (after == '/' || after == '!' || after == '?');
}

bool stands_for_number(std::string_view field) {
  return field == "na" || field == "n/a" || field == "null" || field == "none" || field.starts_with("err:") ||
         field.ends_with("∞");
}

std::vector<std::string_view> split_fields(std::string_view line) {
  std::vector<std::string_view> fields;
  std::size_t begin = 0;
  while (true) {
    while (begin < line.size() && is_blank(line[begin])) ++begin;
    if (begin == line.size() || ends_fields(line.substr(begin))) return fields;
    std::size_t end = begin;
    while (end < line.size() && !ends_field(line[end])) ++end;
    fields.push_back(line.substr(begin, end - begin));
    begin = end;
  }
}

std::optional<std::int64_t> to_integer(std::string_view field) {
  field = without_plus(without_quotes(field));
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error == std::errc::invalid_argument || stop != field.data() + field.size()) return std::nullopt;
  if (error == std::errc()) return value;
  return field[0] == '-' ? std::numeric_limits<std::int64_t>::min() : std::numeric_limits<std::int64_t>::max();
}

template <class Real>
bool to_real(std::string_view field, Real& value, std::string& cause) {
  std::string text(without_plus(without_quotes(field)));
  std::replace_if(
      text.begin(), text.end(), [](char character) { return character == 'D' || character == 'd'; }, 'e');
  std::replace(text.begin(), text.end(), ',', '.');
  // Fortran leaves the letter out of an exponent that has three digits.
  if (const std::size_t sign = text.size() - 4; text.size() > 5 && text.find('.') < sign && is_digit(text[sign - 1]) &&
                                                (text[sign] == '-' || text[sign] == '+')) {
    text.insert(sign, 1, 'e');
  }
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || stop != text.data() + text.size()) {
    cause = describe_bad_field(field, "a number");
    return false;
  }
  if (error == std::errc()) return true;
  if (is_tiny(text)) {
    value = text[0] == '-' ? -Real(0) : Real(0);
    return true;
  }
  cause = message(quote(field), " is too large for ", precision_name<Real>);
  return false;
}

template bool to_real(std::string_view, float&, std::string&);
template bool to_real(std::string_view, double&, std::string&);

bool is_number(std::string_view field) {
  double number = 0;
  std::string cause;
  return to_real(field, number, cause);
}

bool has_vanished(std::string_view field) {
  const std::size_t after_zeros = field.find_first_not_of("0.,", field.find_first_not_of("\"+-"));
  return after_zeros != std::string_view::npos && is_digit(field[after_zeros]);
}

std::string describe_bad_field(std::string_view field, std::string_view wanted) {
  std::string_view hint;
  if (std::ranges::count(field, '"') % 2 == 1) {
    hint = ": its quotes hold a blank or are not closed";
  } else if (field.find(';') != std::string_view::npos) {
    hint = ": it holds a semicolon, but a field is empty or the file separates its fields in another way";
  } else if (field.find(',') != std::string_view::npos) {
    hint =
        ": it holds a comma, but a field is empty, digits are grouped, or the file separates its fields in another way";
  }
  return message(quote(field), " is not ", wanted, hint);
}

template <class Number>
void append_number(std::string& text, Number number, char after) {
  std::array<char, 32> buffer{};
  char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size() - 1, number).ptr;
  *end = after;
  text.append(buffer.data(), end + 1);
}

template void append_number(std::string&, std::int64_t, char);
template void append_number(std::string&, float, char);
template void append_number(std::string&, double, char);

}  // namespace lacuna::detail
