#include "text/remarks.hpp"

#include "text/numbers.hpp"

#include <algorithm>
#include <initializer_list>

namespace lacuna::detail {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

bool holds_any(std::string_view word, Words parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return word.find(part) != std::string_view::npos; });
}

bool names_object(std::string_view word) { return word == "matrix" || word == "vector"; }

bool names_object_and_layout(const std::vector<std::string_view>& words) {
  return std::adjacent_find(words.begin(), words.end(), [](std::string_view first, std::string_view second) {
           return names_object(first) && (second == "coordinate" || second == "array");
         }) != words.end();
}

/// A number with a typographic minus or space also starts beyond ASCII.
bool is_word(std::string_view field) {
  if (is_among(field, {"na", "n/a", "null", "none"}) || holds_any(field, {"err:", "∞"})) return false;
  if (static_cast<unsigned char>(field[0]) >= 0x80) return std::none_of(field.begin(), field.end(), is_digit);
  return field[0] >= 'a' && field[0] <= 'z';
}

/// Errs toward yes, since a wrong yes only asks for a banner, and a wrong no loses half a matrix.
bool hints_at_one_triangle(std::string_view before, std::string_view word, std::string_view after) {
  if (is_among(before, {"non", "not", "un"})) return false;
  if (word.starts_with("non") || word.starts_with("unsym") || word.starts_with("asym")) return false;
  if (holds_any(word, {"therm", "sherman", "hermite", "symbol", "sympy", "spdiag"})) return false;
  if (is_among(word, {"lower", "upper"})) return is_among(after, {"half", "part", "only"});
  if (word.starts_with("triang") && is_among(after, {"mesh", "grid", "elements"})) return false;
  return holds_any(word, {"sym", "simm", "simet", "simét", "skew", "herm", "triang", "spd"}) ||
         is_among(word, {"tril", "triu", "undirected"});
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

bool names_symmetry(std::string_view line) {
  std::string text = remark_text(line);
  std::ranges::replace_if(
      text, [](unsigned char each) { return each < 0x80 && (each < 'a' || each > 'z'); }, ' ');
  auto words = split_fields(text);
  // As in "symmetric: no". In the middle of a line these words deny nothing.
  if (words.size() > 1 && is_among(words.back(), {"general", "no", "false"})) words.resize(words.size() - 2);
  for (std::size_t k = 0; k < words.size(); ++k) {
    if (hints_at_one_triangle(k > 0 ? words[k - 1] : "", words[k], k + 1 < words.size() ? words[k + 1] : ""))
      return true;
  }
  return false;
}

}  // namespace lacuna::detail
