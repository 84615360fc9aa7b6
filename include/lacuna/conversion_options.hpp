// The names of the storage formats, and how a conversion lays them out.
#pragma once

#include <optional>
#include <string_view>

namespace lacuna {

enum class Format {
  automatic,  ///< Lets an SpmvPlan choose.
  csr,
  coo,
  ell,
  dia,
  sell,
  hyb,
  bsr,
  // These exist only inside an SpmvPlan, and their layouts may change.
  short_csr,     ///< The values of the CSR matrix, with 16-bit codes for its columns.
  sliced_dia,    ///< Each slice of rows stores the diagonals that it has, and no columns.
  row_patterns,  ///< The values of the CSR matrix, with a table of the ways in which rows lie about the diagonal.
};

/// The enumerator's name, but "auto" for `automatic`.
std::string_view to_string(Format format);
/// The inverse of `to_string`. Throws ArgumentError, listing the names.
Format parse_format(std::string_view name);

/// Each format uses only the members that name it.
struct ConversionOptions {
  /// The most bytes that the result may take, as a multiple of the CSR matrix's; infinity lifts the limit.
  /// Unset, the limit is 8 times or 64 MiB, whichever is more.
  std::optional<double> padding_limit = {};
  /// SELL: the rows of a slice (C), and of a window within which rows are sorted by length (sigma; 1 keeps the order).
  int slice_height = 32;
  int sort_window = 256;
  /// HYB: the width of the ELL part. Unset, it is the greatest that a third of the rows fill.
  std::optional<int> ell_width = {};
  /// BSR: the edge of a block. Unset, it is the one from 2 to 6 that takes the fewest bytes in a sample of the rows.
  std::optional<int> block_size = {};
};

}  // namespace lacuna
