// Factoring a matrix on the host. It needs no Kokkos, and SuperLU's names stay behind it.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace lacuna::detail {

/// Sorted rows.
struct HostRows {
  std::vector<int> offsets;
  std::vector<int> columns;

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
};

struct FactorRequest {
  const char* call;
  bool is_complete;
  double drop_tolerance = 0;
  double fill_factor = 0;
  std::optional<double> max_operations = {};
  double max_entries = 0;         ///< Of the factors, as the free memory allows.
  bool single_precision = false;  ///< Whether they will be applied in that.
};

/// The entry (i, j) of A, times `row_scales[i]` and `column_scales[j]`, is that of L * U in the row `row_places[i]` and
/// the column `column_places[j]`. L has the diagonal, and U ones that are not stored.
template <class Number>
struct HostFactors {
  HostRows pattern;
  std::vector<Number> values;
  std::vector<int> row_places;
  std::vector<int> column_places;
  std::vector<double> row_scales;
  std::vector<double> column_scales;
};

/// SuperLU counts in 32 bits, and starts with room for 30 times the entries of A.
inline constexpr std::int64_t most_entries_to_factor = 70'000'000;

/// `Number` is double or std::complex<double>. Throws PivotError and MemoryError, or ArgumentError without SuperLU.
template <class Number>
HostFactors<Number> factor_on_host(const FactorRequest& request, const HostRows& A, const std::vector<Number>& values);

}  // namespace lacuna::detail
