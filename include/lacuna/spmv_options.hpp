// What a caller can ask of an SpmvPlan, and what the plan says of itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lacuna {

/// Every variant runs on every backend and gives the same result to rounding.
enum class SpmvVariant {
  automatic,
  tiled,       ///< A team stages the products of a tile of rows in scratch, then sums the rows. Suits GPUs.
  row_blocks,  ///< A thread walks a block of rows, prefetching as it goes. Suits CPUs.
};

struct SpmvOptions {
  /// Work on the matrix's own arrays and keep no copy, so that a product sees values changed since the last one.
  /// Without it a plan is free to keep a copy, and new values take effect with `update_values`.
  bool in_place = false;
  SpmvVariant variant = SpmvVariant::automatic;
};

struct SpmvReport {
  std::string format;  ///< The storage that products read, as the command line names it.
  bool in_place = false;
  SpmvVariant variant = SpmvVariant::automatic;
  std::string reason;            ///< Why, in words for people.
  std::int64_t tiles = 0;        ///< The groups of whole rows that the work is cut into.
  std::int64_t split_rows = 0;   ///< The rows long enough to be shared among teams or threads.
  std::int64_t extra_bytes = 0;  ///< The memory that the plan holds beside the matrix.
};

std::string_view to_string(SpmvVariant variant);

}  // namespace lacuna
