#include "io/text/header_parser.hpp"

#include "base/message.hpp"
#include "io/text/limits.hpp"
#include "io/text/numbers.hpp"
#include "io/text/remarks.hpp"
#include "io/text/separators.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace lacuna::detail {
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

void require_values_if_needed(const InputFile& file, std::int64_t line, const FileHeader& header) {
  if (header.field == FileField::pattern &&
      (header.layout == FileLayout::array || header.symmetry == FileSymmetry::skew_symmetric)) {
    file.fail(line, "a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
}

/// The standard's word for a field that other programs name in their own way, as SciPy does unsigned integers.
std::string_view standard_field(std::string_view word) {
  if (word == "double") return "real";
  return word == "unsigned-integer" ? "integer" : word;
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
  header.field = parse_keyword(file, standard_field(words[3]), "field",
                               {FileField::real, FileField::integer, FileField::pattern, FileField::complex});
  header.symmetry = parse_keyword(
      file, words[4], "symmetry",
      {FileSymmetry::general, FileSymmetry::symmetric, FileSymmetry::skew_symmetric, FileSymmetry::hermitian});

  if (header.is_vector && header.symmetry != FileSymmetry::general) {
    file.fail(file.line(), message("a vector cannot be ", words[4]));
  }
  require_values_if_needed(file, file.line(), header);
}

/// Whether a line could be the first one with numbers in a file that has no banner.
bool can_open_bannerless(std::string_view line) {
  const std::string text = with_blanks(line, separator_in(line));
  const Fields fields = split_fields(text);
  return fields.size() <= 3 && std::all_of(fields.begin(), fields.end(), is_number);
}

/// Empty unless the line has exactly one.
std::string only_field(std::string_view line, char separator) {
  const std::string text = with_blanks(line, separator);
  const Fields fields = split_fields(text);
  return std::string(fields.size() == 1 ? fields[0] : "");
}

/// R and pandas put quotes around text alone, and a spreadsheet also around a number with a comma.
bool could_name_column(std::string_view line) {
  const std::string field = only_field(line, separator_in(line));
  return field.starts_with('"') && to_integer(field).has_value();
}

/// Parses the line if it is a banner. `known` is the text of an earlier one.
bool take_banner(const InputFile& file, std::string_view line, std::string& known, ParsedHeader& header) {
  if (!is_banner(line)) return false;
  const std::string text = remark_text(line);
  const Fields words = split_fields(text);
  if (header.has_banner && words != split_fields(known)) {
    file.fail(file.line(), "this second banner contradicts the first");
  }
  parse_banner(file, words, header);
  header.has_banner = true;
  known = text;
  return true;
}

/// Skips comments, blank lines and a title, parsing the banner among them. Returns the line after.
std::optional<std::string_view> parse_comments(InputFile& file, ParsedHeader& header) {
  constexpr int most_title_lines = 8;
  std::string banner;
  std::int64_t lost_banner_line = 0;
  std::pair<std::int64_t, std::string> first_title;
  int titles = 0;
  auto line = file.peek_line();
  for (; line; file.skip_line(), line = file.peek_line()) {
    if (line->empty() || take_banner(file, *line, banner, header)) continue;
    const bool passed_over = has_no_fields(*line);
    const bool title = !passed_over && !header.has_banner && titles < most_title_lines && is_title(*line);
    if (!header.has_banner && lost_banner_line == 0 && resembles_banner(*line)) lost_banner_line = file.line();
    if (!passed_over && !title) break;
    if (title && titles++ == 0) first_title = {file.line(), quote(*line)};
  }
  if (header.has_banner) return line;
  if (lost_banner_line != 0) {
    file.fail(lost_banner_line, "this looks like a banner, but a banner starts with '%%MatrixMarket' and a space");
  }
  if (titles > 0 && !(line && can_open_bannerless(*line))) {
    file.fail(first_title.first,
              message("expected a '%%MatrixMarket' banner, or numbers after the title ", first_title.second,
                      line ? message(", but line ", file.line(), " is ", quote(*line)) : ""));
  }
  if (titles == 0 && line && could_name_column(*line)) {
    file.fail(file.line(),
              message(quote(*line), " could name the column or be its first value; drop the line or its quotes"));
  }
  return line;
}

void parse_sizes(const InputFile& file, const Fields& fields, ParsedHeader& header) {
  const bool coordinate = header.layout == FileLayout::coordinate;
  const std::string form = message(header.is_vector ? "length" : "rows columns", coordinate ? " entries" : "");
  const std::string expected =
      message(header.has_banner ? "expected" : "expected a '%%MatrixMarket' banner or", " the size line '", form, "'");
  if (!header.has_banner && fields.size() == 1) {
    file.fail(file.line(),
              message(expected, ", or a vector's first value, but ", describe_bad_field(fields[0], "a number")));
  }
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

/// The first entry shows how fields are separated, and with no banner whether there are values.
void inspect_first_entry(InputFile& file, ParsedHeader& header) {
  auto line = file.peek_line();
  for (; line && has_no_fields(*line); line = file.peek_line()) {
    if (!header.has_banner && is_banner(*line)) file.fail(file.line(), "the banner must come before the size line");
    file.skip_line();
  }
  if (!line) return;
  // An index has no decimal mark, so a comma straight after one is a separator.
  const std::size_t after_index = line->find_first_not_of(" \t\"0123456789");
  const bool splits_indices = header.layout == FileLayout::coordinate && after_index < line->size() &&
                              split_fields(line->substr(0, after_index)).size() == 1;
  if (separator_in(*line) == ';') {
    header.separator = ';';
  } else if (splits_indices && (*line)[after_index] == ',') {
    header.separator = ',';
  }
  const std::string text = with_blanks(*line, header.separator);
  if (!header.has_banner && split_fields(text).size() == 2) header.field = FileField::pattern;
}

}  // namespace

ParsedHeader parse_header(InputFile& file, std::optional<FileSymmetry> symmetry) {
  ParsedHeader header;
  header.has_banner = false;
  const auto line = parse_comments(file, header);
  header.size_line = file.line();
  if (!line) {
    file.fail(std::max<std::int64_t>(file.line() - 1, 1),
              file.line() == 1 ? "the file is empty" : "the file ends before its size line");
  }
  header.separator = separator_in(*line);
  const bool separated_number = is_number(only_field(*line, header.separator));
  if (!header.has_banner && (separated_number || is_number(only_field(*line, 0)))) {
    if (!separated_number) header.separator = 0;
    header.layout = FileLayout::list;
    header.cols = 1;
    return header;
  }

  if (!header.has_banner) header.symmetry = symmetry.value_or(FileSymmetry::general);
  const std::string sizes = with_blanks(*line, header.separator);
  parse_sizes(file, split_fields(sizes), header);
  file.skip_line();
  inspect_first_entry(file, header);
  if (!header.has_banner) require_values_if_needed(file, header.size_line, header);
  const bool open = header.has_banner ? symmetry && symmetry != FileSymmetry::general : !symmetry;
  header.refuses_triangle = open && header.symmetry == FileSymmetry::general && header.rows == header.cols;
  return header;
}

}  // namespace lacuna::detail
