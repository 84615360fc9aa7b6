#include "text/header_parser.hpp"

#include "text/limits.hpp"
#include "text/message.hpp"
#include "text/numbers.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace lacuna {

std::string_view to_string(FileLayout layout) {
  constexpr std::string_view names[] = {"coordinate", "array", "list"};
  return names[static_cast<int>(layout)];
}

std::string_view to_string(FileField field) {
  constexpr std::string_view names[] = {"real", "integer", "pattern", "complex"};
  return names[static_cast<int>(field)];
}

std::string_view to_string(FileSymmetry symmetry) {
  constexpr std::string_view names[] = {"general", "symmetric", "skew-symmetric", "hermitian"};
  return names[static_cast<int>(symmetry)];
}

namespace detail {
namespace {

using Fields = std::vector<std::string_view>;

template <class Keyword>
Keyword parse_keyword(const InputFile& file, std::string_view word, const char* what,
                      std::initializer_list<Keyword> choices) {
  std::string known;
  for (const Keyword choice : choices) {
    if (word == to_string(choice)) return choice;
    known += message(known.empty() ? "" : ", ", to_string(choice));
  }
  file.fail(file.line(), message("the banner's ", what, " is ", quote(word), ", which is none of ", known));
}

void parse_banner(const InputFile& file, const Fields& words, ParsedHeader& header) {
  if (words.size() != 5) {
    file.fail(file.line(), message("the banner has ", words.size() - 1,
                                   " words but needs 4, as in '%%MatrixMarket matrix coordinate real general'"));
  }
  header.is_vector = words[1] == "vector";
  if (!header.is_vector && words[1] != "matrix") {
    file.fail(file.line(), message("the banner's object is ", quote(words[1]), ", which is neither matrix nor vector"));
  }
  header.layout = parse_keyword(file, words[2], "format", {FileLayout::coordinate, FileLayout::array});
  header.field = parse_keyword(file, words[3] == "double" ? "real" : words[3], "field",
                               {FileField::real, FileField::integer, FileField::pattern, FileField::complex});
  header.symmetry = parse_keyword(
      file, words[4], "symmetry",
      {FileSymmetry::general, FileSymmetry::symmetric, FileSymmetry::skew_symmetric, FileSymmetry::hermitian});

  if (header.is_vector && header.symmetry != FileSymmetry::general) {
    file.fail(file.line(), message("a vector cannot be ", words[4]));
  }
  if (header.field == FileField::pattern &&
      (header.layout == FileLayout::array || header.symmetry == FileSymmetry::skew_symmetric)) {
    file.fail(file.line(), "a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
}

/// A comment in lower case, without the marks that start it.
std::string comment_text(std::string_view line) {
  std::string text(line.substr(std::min(line.find_first_not_of(" \t%#"), line.size())));
  for (char& character : text) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return text;
}

bool names_object(std::string_view word) { return word == "matrix" || word == "vector"; }

bool names_object_and_layout(const Fields& words) {
  return std::adjacent_find(words.begin(), words.end(), [](std::string_view first, std::string_view second) {
           return names_object(first) && (second == "coordinate" || second == "array");
         }) != words.end();
}

/// Skips comments and blank lines, parsing the banner among them. Returns the fields of the line after.
Fields parse_comments(InputFile& file, ParsedHeader& header) {
  // Taking a misspelt banner for a comment would silently drop the symmetry that it declares.
  std::int64_t misspelt_line = 0;
  std::string banner;
  Fields fields;
  for (auto line = file.peek_line(); line && fields.empty(); line = file.peek_line()) {
    const std::string text = comment_text(*line);
    const Fields words = split_fields(text);
    const bool marked = line->find("%%") != std::string_view::npos;
    if (!words.empty() && words[0] == "matrixmarket" && (marked || (words.size() > 1 && names_object(words[1])))) {
      if (header.has_banner && words != split_fields(banner)) {
        file.fail(file.line(), "this second banner contradicts the first");
      }
      parse_banner(file, words, header);
      header.has_banner = true;
      banner = text;
    } else {
      fields = split_fields(*line);
      if (misspelt_line == 0 && ((marked && text.starts_with("matrix")) || names_object_and_layout(words))) {
        misspelt_line = file.line();
      }
    }
    if (fields.empty()) file.skip_line();
  }
  if (!header.has_banner && misspelt_line != 0) {
    file.fail(misspelt_line, "this looks like a banner, but a banner starts with '%%MatrixMarket' and a space");
  }
  return fields;
}

void parse_sizes(const InputFile& file, const Fields& fields, ParsedHeader& header) {
  const bool coordinate = header.layout == FileLayout::coordinate;
  const std::string form = message(header.is_vector ? "length" : "rows columns", coordinate ? " entries" : "");
  const std::string expected =
      message(header.has_banner ? "expected" : "expected a '%%MatrixMarket' banner or", " the size line '", form, "'");
  std::vector<std::int64_t> sizes;
  for (const std::string_view field : fields) {
    const auto size = to_integer(field);
    if (!size) file.fail(file.line(), message(expected, ", but ", describe_bad_field(field, "a whole number")));
    if (*size < 0) file.fail(file.line(), message("the size ", quote(field), " is negative"));
    if (*size > INT64_MAX / 4) file.fail(file.line(), message("the size ", quote(field), " is too large"));
    sizes.push_back(*size);
  }
  if (sizes.size() != split_fields(form).size()) {
    file.fail(file.line(), message(expected, ", but the line has ", sizes.size(), " fields"));
  }

  header.rows = sizes[0];
  header.cols = header.is_vector ? 1 : sizes[1];
  if (std::max(header.rows, header.cols) > max_dimension) {
    file.fail(file.line(), message("the size ", header.rows, " x ", header.cols, " passes the limit of ", max_dimension,
                                   " rows or columns"));
  }
  if (header.symmetry != FileSymmetry::general && header.rows != header.cols) {
    file.fail(file.line(), message("a ", to_string(header.symmetry), " matrix must be square, but the size is ",
                                   header.rows, " x ", header.cols));
  }
  header.entries = coordinate ? sizes.back() : listed_before(header.symmetry, header.rows, header.cols);
}

/// With no banner, the first entry tells whether there are values.
FileField infer_field(InputFile& file) {
  for (auto line = file.peek_line(); line; file.skip_line(), line = file.peek_line()) {
    const std::size_t count = split_fields(*line).size();
    if (count > 0) return count == 2 ? FileField::pattern : FileField::real;
  }
  return FileField::real;
}

}  // namespace

ParsedHeader parse_header(InputFile& file) {
  ParsedHeader header;
  header.has_banner = false;
  const Fields fields = parse_comments(file, header);
  header.size_line = file.line();
  if (fields.empty()) {
    file.fail(std::max<std::int64_t>(file.line() - 1, 1),
              file.line() == 1 ? "the file is empty" : "the file ends before its size line");
  }
  double number = 0;
  if (std::string cause; !header.has_banner && fields.size() == 1 && to_real(fields[0], number, cause)) {
    header.layout = FileLayout::list;
    header.cols = 1;
    return header;
  }

  parse_sizes(file, fields, header);
  file.skip_line();
  if (!header.has_banner) header.field = infer_field(file);
  return header;
}

}  // namespace detail
}  // namespace lacuna
