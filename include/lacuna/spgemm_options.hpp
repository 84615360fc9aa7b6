// What a caller can ask of a sparse matrix product, and what its plan says of itself.
#pragma once

#include <lacuna/operation.hpp>

#include <cstdint>
#include <limits>
#include <string_view>

namespace lacuna {

/// How a row of the product is formed. A variant that is asked for takes every row that it can, and leaves the rest to
/// `hash` and `bitmap`; under a mask, `merge` and `recorded` take none. Every variant runs on every backend, and adds a
/// row's products in a fixed order.
enum class SpgemmVariant {
  automatic,
  merge,     ///< One lane merges up to 8 rows of B in registers.
  hash,      ///< A warp finds the columns with a hash table in scratch, and then sums in scratch.
  bitmap,    ///< The same with a bitmap in scratch that walks the columns section by section. Takes any row.
  dense,     ///< One thread walks the columns with a dense window in its cache. Suits CPUs.
  recorded,  ///< Sums at places that were noted once, and that rows of one shape share.
  listed,    ///< Keeps every product, in 8 bytes or more. Takes all rows or acts as `automatic`.
};

struct SpgemmOptions {
  /// A factor that is transposed is stored that way, as part of the workspace.
  Operation operation_a = Operation::none;
  Operation operation_b = Operation::none;
  /// Leave out the entries that are exactly zero, and those whose magnitude is under `drop_below`. NaN stays.
  bool drop_zeros = false;
  double drop_below = 0;
  /// Caps the memory that is held at any time beside A, B and C. Two bytes for each row of C are needed, and any
  /// transpose; the rest only buys speed. Entries are dropped from a finished C, which the cap does not count.
  std::int64_t max_extra_bytes = std::numeric_limits<std::int64_t>::max();
  SpgemmVariant variant = SpgemmVariant::automatic;
  /// Of a plan. With few, the automatic choice does not spend time and memory on `listed`.
  std::int64_t expected_updates = 100;
};

/// The rows of C whose values each variant computes.
struct SpgemmRows {
  std::int64_t merge = 0;
  std::int64_t hash = 0;
  std::int64_t bitmap = 0;
  std::int64_t dense = 0;
  std::int64_t recorded = 0;
  std::int64_t listed = 0;
  /// Under a mask, the rows that meet far longer rows of B, in which their columns are found by bisection.
  std::int64_t searched = 0;
};

struct SpgemmReport {
  std::int64_t products = 0;  ///< The pairs of an entry A(i, k) and an entry B(k, j), whatever the mask.
  SpgemmRows rows_by_variant = {};
  /// The rows that have the shape of the row before, and so needed no analysis of their own.
  std::int64_t repeated_rows = 0;
  std::int64_t extra_bytes = 0;       ///< The memory that the plan holds beside A, B and C.
  std::int64_t peak_extra_bytes = 0;  ///< The most that it held while it was built.
};

std::string_view to_string(SpgemmVariant variant);
/// Throws ArgumentError.
SpgemmVariant parse_spgemm_variant(std::string_view name);

}  // namespace lacuna
