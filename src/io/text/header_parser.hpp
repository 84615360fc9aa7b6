// Everything in a file before its first entry.
#pragma once

#include "io/text/input_file.hpp"

#include <lacuna/matrix_market.hpp>

#include <cstdint>
#include <optional>

namespace lacuna::detail {

struct ParsedHeader : FileHeader {
  bool is_vector = false;  ///< The banner's object is `vector`: sizes and entries leave out the column.
  std::int64_t size_line = 1;
  char separator = 0;  ///< Between the fields of an entry, unless blanks alone are.
  /// Whether the entries must not keep to one side of the diagonal, since nothing settles what the other side holds.
  bool refuses_triangle = false;
};

/// Leaves `file` at the first line of entries. `symmetry` is that of ReadOptions. Throws ParseError.
ParsedHeader parse_header(InputFile& file, std::optional<FileSymmetry> symmetry);

/// The first row that an array file lists in a column.
constexpr std::int64_t first_listed_row(FileSymmetry symmetry, std::int64_t column) {
  if (symmetry == FileSymmetry::general) return 0;
  return symmetry == FileSymmetry::skew_symmetric ? column + 1 : column;
}

/// How many elements an array file lists before a column.
constexpr std::int64_t listed_before(FileSymmetry symmetry, std::int64_t rows, std::int64_t column) {
  if (symmetry == FileSymmetry::general) return rows * column;
  return (rows - first_listed_row(symmetry, 0)) * column - column * (column - 1) / 2;
}

}  // namespace lacuna::detail
