#include "io/text/remarks.hpp"

#include "io/text/numbers.hpp"

#include <algorithm>

namespace lacuna::detail {
namespace {

bool names_object(std::string_view word) { return word == "matrix" || word == "vector"; }

bool names_object_and_layout(const std::vector<std::string_view>& words) {
  return std::adjacent_find(words.begin(), words.end(), [](std::string_view first, std::string_view second) {
           return names_object(first) && (second == "coordinate" || second == "array");
         }) != words.end();
}

/// A number with a typographic minus or space also starts beyond ASCII.
bool is_word(std::string_view field) {
  if (stands_for_number(field)) return false;
  if (static_cast<unsigned char>(field[0]) >= 0x80) return std::none_of(field.begin(), field.end(), is_digit);
  return field[0] >= 'a' && field[0] <= 'z';
}

}  // namespace

std::string remark_text(std::string_view line) {
  std::string text(line.substr(std::min(line.find_first_not_of(" \t%#\""), line.size())));
  for (char& character : text) {
    if (is_separator(character) || character == '"') character = ' ';
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return text;
}

bool has_no_fields(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t,;");
  if (first == std::string_view::npos) return true;
  const bool quoted = line[first] == '"' && first + 1 < line.size();
  return starts_comment(line.substr(quoted ? first + 1 : first));
}

bool is_banner(std::string_view line) {
  const std::string text = remark_text(line);
  const auto words = split_fields(text);
  if (words.empty() || words[0] != "matrixmarket") return false;
  return line.find("%%") != std::string_view::npos || (words.size() > 1 && names_object(words[1]));
}

bool is_title(std::string_view line) {
  const std::string text = remark_text(line);
  const auto words = split_fields(text);
  const auto is_control = [](char each) { return static_cast<unsigned char>(each) < ' ' && each != '\t'; };
  if (words.empty() || line[line.find_first_not_of(" \t\"")] == '#' || std::ranges::any_of(line, is_control))
    return false;
  return (!is_number(words[0]) || words.size() > 2) &&
         2 * std::ranges::count_if(words, is_number) <= std::ssize(words) && std::ranges::any_of(words, is_word);
}

bool resembles_banner(std::string_view line) {
  const std::string text = remark_text(line);
  const bool marked = line.find("%%") != std::string_view::npos;
  return (marked && text.starts_with("matrix")) || names_object_and_layout(split_fields(text));
}

}  // namespace lacuna::detail
