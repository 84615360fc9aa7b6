// Which format a plan stores, as a pure function of the pattern, its symmetry, the device and the options.
#pragma once

#include "kernels/spmv/rules.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace lacuna::detail {

inline constexpr std::array stored_formats = {Format::csr, Format::short_csr, Format::row_patterns, Format::sliced_dia,
                                              Format::dia, Format::bsr,       Format::ell,          Format::sell};

/// Whether a plan in this format multiplies by a copy of the values, and not by the caller's.
constexpr bool copies_values(Format format) {
  using enum Format;
  return format != automatic && format != csr && format != short_csr && format != row_patterns;
}

/// What padding would cost. A count is 0 where it was not taken, because the options or an earlier count ruled its
/// format out.
struct SpmvProfile {
  std::int64_t longest_row = 0;
  std::int64_t sell_slots = 0;  ///< With the rows in their own order.
  std::int64_t sliced_dia_slots = 0;
  int period = 1;
  std::int64_t diagonals = 0;
  int block_size = 0;
  std::int64_t blocks = 0;
  bool mirrored = false;  ///< Whether the values seem symmetric or Hermitian.
};

/// Slots for each entry. Above the first, a format without columns moves more bytes than CSR does in any precision.
/// Up to the second, no format with columns can gain on it.
inline constexpr double promising_fill = 2;
inline constexpr double unbeatable_fill = 1.05;

/// How to build one format.
struct StorageRecipe {
  Format format;
  ConversionOptions conversion;
  int period = 1;                ///< Of sliced_dia.
  std::int64_t longest_row = 0;  ///< For row_patterns, as is the next.
  std::int64_t most_patterns = INT64_MAX;
};

struct RankedFormat {
  StorageRecipe recipe;
  double traffic;  ///< The bytes that a product moves.
  double cost;     ///< Of the set-up and the expected products, in the bytes that could be moved in that time.
};

/// False if even a format that took no time at all could not, so that profiling would be wasted.
bool may_repay_conversion(const SpmvProblem& problem, const SpmvOptions& options);

/// The cheapest first. It always holds csr, and without a profile nothing else.
std::vector<RankedFormat> rank_formats(const SpmvProblem& problem, const std::optional<SpmvProfile>& profile,
                                       const SpmvOptions& options);

/// Known only once the columns have been coded.
bool short_columns_pay(std::int64_t coded_entries, std::int64_t nnz);

enum class Refusal { padding, memory, scattered, irregular };

/// The first of the ranking were refused, and the next was built.
std::string explain_choice(const SpmvProblem& problem, const SpmvOptions& options,
                           const std::vector<RankedFormat>& ranking, const std::vector<Refusal>& refusals);

}  // namespace lacuna::detail
