// The vocabulary of Matrix Market files. <lacuna/read.hpp> and <lacuna/write.hpp> read and write them.
#pragma once

#include <cstdint>
#include <string_view>

namespace lacuna {

enum class FileLayout {
  coordinate,  ///< A line for each stored entry, with its position.
  array,       ///< Every element, column after column.
  list,        ///< Not Matrix Market: a vector as one number a line, with no header.
};

enum class FileField { real, integer, pattern, complex };

enum class FileSymmetry { general, symmetric, skew_symmetric, hermitian };

/// What a file says of itself before its entries.
struct FileHeader {
  FileLayout layout = FileLayout::coordinate;
  FileField field = FileField::real;
  FileSymmetry symmetry = FileSymmetry::general;
  std::int64_t rows = 0;  ///< 0 for a list, whose length is not known in advance.
  std::int64_t cols = 0;
  std::int64_t entries = 0;  ///< The lines of entries that it declares, before any mirroring; 0 for a list.
  bool has_banner = true;
  /// Then a sparse matrix counts as `coordinate`, and a dense one or vectors as `array`.
  bool is_petsc_binary = false;
  bool has_vector_after = false;  ///< In such a file: the matrix is followed by a vector, mostly its right-hand side.
};

/// The keywords as a banner spells them.
std::string_view to_string(FileLayout layout);
std::string_view to_string(FileField field);
std::string_view to_string(FileSymmetry symmetry);

}  // namespace lacuna
