#include "io/text/line_parser.hpp"

#include "base/message.hpp"
#include "io/text/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lacuna::detail {
namespace {

// The text ends in a line end, so scanning needs no bounds checks. Each reader has a quick path for the usual
// spelling, and leaves every other to a slow one that takes the whole field and explains what is wrong with it.
template <class Real>
class LineParser {
 public:
  LineParser(std::string_view text, const ParsedHeader& header, bool complex_values, ParsedPiece<Real>& piece)
      : position_(text.data()),
        end_(text.data() + text.size()),
        header_(header),
        complex_values_(complex_values),
        piece_(piece) {}

  void run() {
    if (header_.separator != 0) return run_separated();
    for (; position_ != end_ && parse_line(); ++piece_.lines) position_ = next_line(position_, end_);
  }

 private:
  void run_separated() {
    const char* const end = end_;
    for (const char* line = position_; line != end; ++piece_.lines) {
      const char* const next = next_line(line, end);
      const std::string text = with_blanks({line, static_cast<std::size_t>(next - line)}, header_.separator);
      position_ = text.data();
      end_ = text.data() + text.size();
      // Nothing else would show that a list has lost an element.
      if (header_.layout == FileLayout::list && !has_field() && separator_in({line, next}) != 0) {
        refuse("the value is missing");
        return;
      }
      if (!parse_line()) return;
      line = next;
    }
  }

  bool parse_line() {
    line_ = position_;
    if (!has_field()) return true;
    if (!parse_entry()) return false;
    ++piece_.entries;
    return true;
  }

  bool has_field() {
    while (is_blank(*position_)) ++position_;
    return !ends_fields({position_, end_});
  }

  std::string_view take_field() {
    const char* const begin = position_;
    while (!ends_field(*position_)) ++position_;
    return {begin, static_cast<std::size_t>(position_ - begin)};
  }

  bool refuse(const std::string& cause) {
    piece_.fault = cause;
    return false;
  }

  bool refuse_field_count() {
    std::string form;
    if (header_.layout == FileLayout::coordinate) form = header_.is_vector ? "index " : "row column ";
    if (header_.field == FileField::complex) form += "real imaginary ";
    if (header_.field == FileField::real || header_.field == FileField::integer) form += "value ";
    form.pop_back();
    const std::size_t found = split_fields({line_, static_cast<std::size_t>(end_ - line_)}).size();
    return refuse(message("expected '", form, "', but the line has ", found, found == 1 ? " field" : " fields"));
  }

  bool read_index(const char* name, std::int64_t size, std::int32_t& index) {
    if (!has_field()) return refuse_field_count();
    const char* stop = position_;
    std::uint64_t number = 0;
    for (; is_digit(*stop); ++stop) number = number * 10 + static_cast<unsigned>(*stop - '0');
    if (stop - position_ > 10 || !ends_field(*stop) || number - 1 >= static_cast<std::uint64_t>(size)) {
      return read_unusual_index(name, size, index);
    }
    position_ = stop;
    index = static_cast<std::int32_t>(number - 1);
    return true;
  }

  bool read_unusual_index(const char* name, std::int64_t size, std::int32_t& index) {
    const std::string_view field = take_field();
    const auto number = to_integer(field);
    if (!number) return refuse(describe_bad_field(field, message("a ", name, " index")));
    if (*number == 0)
      return refuse(message("the ", name, " index is 0, but indices start at 1; is the file zero-based?"));
    if (*number < 0 || *number > size) {
      const std::string hint =
          header_.has_banner ? "" : message("; line ", header_.size_line, " was taken for 'rows columns entries'");
      return refuse(message("the ", name, " index ", quote(field), " is outside the declared 1 to ", size, hint));
    }
    index = static_cast<std::int32_t>(*number - 1);
    return true;
  }

  bool read_real(Real& value) {
    if (!has_field()) return refuse_field_count();
    const auto [stop, error] = std::from_chars(position_, end_, value);
    if (error != std::errc() || !ends_field(*stop)) return read_unusual_real(value);
    piece_.marks.note_point({position_, static_cast<std::size_t>(stop - position_)}, piece_.lines);
    position_ = stop;
    return true;
  }

  bool read_unusual_real(Real& value) {
    const std::string_view field = take_field();
    const std::string_view number = without_quotes(field);
    const bool has_comma = number.find(',') != std::string_view::npos;
    const bool could_separate = has_comma && number == field;
    if ((could_separate && header_.separator == ',') || number.back() == ',' ||
        (has_comma && header_.field == FileField::integer)) {
      return refuse(describe_bad_field(field, "a number"));
    }
    if (!to_real(field, value, piece_.fault)) return false;
    vanished_ = vanished_ || (value == 0 && has_vanished(field));
    if (could_separate && header_.layout == FileLayout::list && header_.separator == 0) {
      return refuse(message("the comma in ", quote(field), " could separate two numbers or be a decimal mark; ",
                            "write a point, or add a '%%MatrixMarket' banner"));
    }
    piece_.marks.note_comma(number, piece_.lines);
    piece_.marks.note_point(number, piece_.lines);
    return true;
  }

  bool parse_entry() {
    const bool coordinate = header_.layout == FileLayout::coordinate;
    std::int32_t row = 0;
    std::int32_t column = 0;
    Real real = 1;
    Real imaginary = 0;
    vanished_ = false;
    if (coordinate && !read_index("row", header_.rows, row)) return false;
    if (coordinate && !header_.is_vector && !read_index("column", header_.cols, column)) return false;
    if (header_.field != FileField::pattern && !read_real(real)) return false;
    if (header_.field == FileField::complex && !read_real(imaginary)) return false;
    if (has_field()) return refuse_field_count();

    const Real size = std::max(std::abs(real), std::abs(imaginary));
    if (is_extreme(size) || (size == 0 && vanished_)) {
      piece_.extremes.push_back({piece_.lines, piece_.entries, row, column, real, imaginary});
    }
    keep_value(real, imaginary);
    if (!coordinate) return true;
    keep_position(row, column);
    if (row != column && std::min(piece_.first_lower_line, piece_.first_upper_line) < 0) {
      std::int64_t& first_line = row > column ? piece_.first_lower_line : piece_.first_upper_line;
      if (first_line < 0) first_line = piece_.lines;
    }
    return header_.symmetry == FileSymmetry::general || mirror(row, column, real, imaginary);
  }

  bool mirror(std::int32_t i, std::int32_t j, Real real, Real imaginary) {
    const bool skew = header_.symmetry == FileSymmetry::skew_symmetric;
    const bool hermitian = header_.symmetry == FileSymmetry::hermitian;
    if (i == j) {
      if (skew && (real != 0 || imaginary != 0)) return refuse("the diagonal of a skew-symmetric matrix must be zero");
      if (hermitian && imaginary != 0) return refuse("the diagonal of a hermitian matrix must be real");
      return true;
    }
    keep_position(j, i);
    keep_value(skew ? -real : real, skew || hermitian ? -imaginary : imaginary);
    return true;
  }

  void keep_position(std::int32_t row, std::int32_t column) {
    piece_.rows.push_back(row);
    piece_.columns.push_back(column);
  }

  void keep_value(Real real, Real imaginary) {
    piece_.values.push_back(real);
    if (complex_values_) piece_.values.push_back(imaginary);
  }

  const char* position_;
  const char* end_;
  const char* line_ = nullptr;
  bool vanished_ = false;  ///< Whether a nonzero number of this line has become zero.
  const ParsedHeader header_;
  const bool complex_values_;
  ParsedPiece<Real>& piece_;
};

}  // namespace

template <class Real>
void parse_lines(std::string_view text, const ParsedHeader& header, bool complex_values, ParsedPiece<Real>& piece) {
  piece.rows.clear();
  piece.columns.clear();
  piece.values.clear();
  piece.extremes.clear();
  piece.fault.clear();
  piece.marks = {};
  piece.lines = piece.entries = 0;
  piece.first_lower_line = piece.first_upper_line = -1;
  LineParser<Real>(text, header, complex_values, piece).run();
}

template void parse_lines(std::string_view, const ParsedHeader&, bool, ParsedPiece<float>&);
template void parse_lines(std::string_view, const ParsedHeader&, bool, ParsedPiece<double>&);

std::int64_t line_of_entry(std::string_view text, std::int64_t entry) {
  const char* const end = text.data() + text.size();
  std::int64_t line = 0;
  for (const char* position = text.data(); position != end; position = next_line(position, end), ++line) {
    while (is_blank(*position) || is_separator(*position)) ++position;
    if (!ends_fields({position, end}) && entry-- == 0) break;
  }
  return line;
}

}  // namespace lacuna::detail
