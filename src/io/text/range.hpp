// Values of a file that the precision asked for cannot hold, although each could be rounded to it.
//
// A tiny value may become zero, since beside a larger one in its row and column that loses no more than rounding does.
// If there is no larger one, an equation or an unknown would silently drop out. Huge values may add up to an infinity
// where a position is repeated.
#pragma once

#include "io/text/header_parser.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace lacuna::detail {

/// The least magnitude that keeps the digits of a file. Files are written from double precision at best, so only a
/// subnormal number of single precision has lost any.
template <class Real>
constexpr Real least_intact = sizeof(Real) < sizeof(double) ? std::numeric_limits<Real>::min()
                                                            : std::numeric_limits<Real>::denorm_min();

/// Fewer than 2^32 smaller values cannot add up to an overflow.
template <class Real>
constexpr Real least_huge = std::numeric_limits<Real>::max() / Real(0x1p32);

template <class Real>
constexpr bool is_extreme(Real magnitude) {
  if (magnitude < least_intact<Real>) return magnitude != 0;
  return magnitude >= least_huge<Real> && magnitude <= std::numeric_limits<Real>::max();
}

/// A tiny or huge entry. Its line and its number count from the start of a piece of text.
template <class Real>
struct ExtremeEntry {
  std::int64_t line;
  std::int64_t number;
  std::int32_t row;  ///< Only a coordinate file gives this and the column.
  std::int32_t column;
  Real real;
  Real imaginary;
};

/// The rows and columns that hold a tiny value. Each is suspected of holding no other until `clear` finds one.
struct TinyValues {
  struct Suspect {
    std::int64_t key;
    std::int64_t line;  ///< Of its first tiny value, or 0 once it is cleared.
  };
  static constexpr std::int64_t row_key(std::int64_t row) { return row; }
  static constexpr std::int64_t column_key(std::int64_t column) { return (std::int64_t{1} << 62U) + column; }

  std::vector<Suspect> suspects;  ///< By ascending key.

  /// The row and the column of a tiny value. A vector is judged as a whole, and not element by element.
  static std::vector<std::int64_t> keys_of(const FileHeader& header, std::int64_t row, std::int64_t column);

  /// Takes note of a value of the file. The positions may come in any order.
  template <class Real>
  void note(std::int64_t row, std::int64_t column, Real real, Real imaginary) {
    const auto is_tiny = [](Real part) { return part > -least_intact<Real> && part < least_intact<Real>; };
    if (is_tiny(real) && is_tiny(imaginary)) return;
    clear(row_key(row));
    clear(column_key(column));
  }
  void clear(std::int64_t key);
  /// For suspects that were added in any order, or twice.
  void sort();

  /// Throws a ParseError for the first suspect that is left. `label` is that of ReadOptions.
  void require_cleared(const InputFile& file, const FileHeader& header, const std::string& label,
                       const char* precision) const;
};

/// Follows the extreme entries of a file in its order.
template <class Real>
class RangeWatch {
 public:
  /// For the extreme entries of a piece of text that starts at this line, and with this number of an entry. Throws a
  /// ParseError if a sum overflows.
  void take(const InputFile& file, const ParsedHeader& header, const std::vector<ExtremeEntry<Real>>& extremes,
            std::int64_t first_line, std::int64_t first_number);

  TinyValues tiny_values() const;

 private:
  using Position = std::pair<std::int64_t, std::int64_t>;

  Position position_in_array(const FileHeader& header, std::int64_t number);
  void suspect(const FileHeader& header, std::int64_t row, std::int64_t column, std::int64_t line);

  std::int64_t array_column_ = 0;
  std::map<std::int64_t, std::int64_t> first_tiny_lines_;  ///< By the key of a row or a column.
  std::map<Position, std::array<Real, 2>> huge_sums_;
};

}  // namespace lacuna::detail
