// The lines of a Matrix Market file, as they are written.
#pragma once

#include "base/message.hpp"
#include "io/text/numbers.hpp"

#include <lacuna/matrix_market.hpp>

namespace lacuna::detail {

/// The banner and the size line.
inline std::string header_lines(const FileHeader& header) {
  return message("%%MatrixMarket matrix ", to_string(header.layout), ' ', to_string(header.field), ' ',
                 to_string(header.symmetry), '\n', header.rows, ' ', header.cols,
                 header.layout == FileLayout::coordinate ? message(' ', header.entries) : "", '\n');
}

/// The position counts from 0.
template <class Real>
void append_line(std::string& text, const FileHeader& header, std::int64_t row, std::int64_t column, Real real,
                 Real imaginary) {
  if (header.layout == FileLayout::coordinate) {
    append_number(text, row + 1, ' ');
    append_number(text, column + 1, header.field == FileField::pattern ? '\n' : ' ');
  }
  if (header.field == FileField::integer) append_number(text, static_cast<std::int64_t>(real), '\n');
  if (header.field == FileField::real) append_number(text, real, '\n');
  if (header.field == FileField::complex) {
    append_number(text, real, ' ');
    append_number(text, imaginary, '\n');
  }
}

}  // namespace lacuna::detail
