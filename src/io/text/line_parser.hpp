// Parses lines of entries. It knows nothing of the lines before them, so any number of pieces can be parsed at once.
#pragma once

#include "io/text/header_parser.hpp"
#include "io/text/range.hpp"
#include "io/text/separators.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::detail {

/// Aligned so that threads filling neighbouring pieces share no cache line.
template <class Real>
struct alignas(128) ParsedPiece {
  /// Zero-based, with an entry's mirror image straight after it. Empty unless the layout is `coordinate`.
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;
  /// One number for each position, or a real and an imaginary part.
  std::vector<Real> values;

  std::int64_t lines = 0;    ///< All of them, or those before the faulty one.
  std::int64_t entries = 0;  ///< The lines that hold an entry.
  /// In a coordinate file, the first line with an entry below the diagonal and the first with one above, or -1.
  std::int64_t first_lower_line = -1;
  std::int64_t first_upper_line = -1;
  DecimalMarks marks;
  std::vector<ExtremeEntry<Real>> extremes;
  std::string fault;  ///< Why parsing stopped, or empty.
};

/// `text` is whole lines. With `complex_values`, a real file's values get an imaginary part of zero.
/// Reuses the storage of `piece`.
template <class Real>
void parse_lines(std::string_view text, const ParsedHeader& header, bool complex_values, ParsedPiece<Real>& piece);

/// The line of `text` that holds its entry number `entry`, both counted from 0.
std::int64_t line_of_entry(std::string_view text, std::int64_t entry);

}  // namespace lacuna::detail
