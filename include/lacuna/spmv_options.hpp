// What a caller can ask of an SpmvPlan, and what the plan says of itself.
#pragma once

#include <lacuna/conversion_options.hpp>
#include <lacuna/operation.hpp>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// The kernels. Every variant runs on every backend and gives the same result to rounding.
enum class SpmvVariant {
  automatic,
  tiled,             ///< csr, short_csr, row_patterns: a team sums the rows of a tile through scratch. Suits GPUs.
  row_blocks,        ///< All but short_csr and bsr: a thread walks and prefetches rows. Suits CPUs.
  row_per_thread,    ///< ell, dia, sell, sliced_dia: suits GPUs. bsr: suits CPUs.
  lane_per_element,  ///< bsr with blocks up to 16 x 16: a lane takes one element of many blocks. Suits GPUs.
  segmented,         ///< coo: what `spmv` runs on a Coo. A plan runs csr instead.
};

struct SpmvOptions {
  /// Work on the matrix's own arrays, and hold nothing but a table of tiles. It implies the format csr, and excludes a
  /// transposed operation.
  bool in_place = false;
  /// Must be one of the format's. Given without a format, it implies csr.
  SpmvVariant variant = SpmvVariant::automatic;
  Format format = Format::automatic;  ///< For coo and hyb, which are never faster, a plan takes csr.
  /// A transposed plan stores the transpose, so its products are as fast and as reproducible as any other.
  Operation operation = Operation::none;
  /// The automatic choice converts only if this many products repay it.
  std::int64_t expected_products = 1000;
  /// A limit on `SpmvReport::extra_bytes`. The automatic choice passes over what does not fit, down to working in place
  /// with a table of at most a few percent of the matrix, which is always allowed.
  std::int64_t max_extra_bytes = std::numeric_limits<std::int64_t>::max();
  /// Build and time every format that fits the limits, in place of the rules. The choice, and with it the rounding, may
  /// then differ from run to run.
  bool tune = false;
  /// For a format that is pinned or timed. The automatic choice heeds only a padding limit that is set.
  ConversionOptions conversion = {};
  /// A promise that the values change only through `update_values`. It admits the formats that copy them, and spares a
  /// transposed plan its look for a change. Pinning such a format (ell, dia, sell, bsr, sliced_dia) promises the
  /// same.
  bool fixed_values = false;
};

/// A format that the plan weighed.
struct SpmvCandidate {
  Format format = Format::csr;
  std::int64_t traffic_bytes = 0;  ///< Without `tune`: an estimate of what a product reads and writes.
  double seconds = 0;              ///< With `tune`: what a product took.
};

struct SpmvReport {
  Format format = Format::csr;  ///< The storage that products with one vector read.
  bool in_place = false;        ///< Whether products read nothing but the caller's arrays and a table of tiles.
  SpmvVariant variant = SpmvVariant::automatic;
  std::string reason = {};                     ///< Why, in words for people.
  std::vector<SpmvCandidate> candidates = {};  ///< The most promising first; `reason` tells of any that failed.
  std::int64_t tiles = 0;                      ///< csr, short_csr: the groups of whole rows that the work is cut into.
  std::int64_t split_rows = 0;   ///< csr, short_csr: the rows long enough to be shared among teams or threads.
  std::int64_t extra_bytes = 0;  ///< The memory that the plan holds beside the matrix once it is built.
  bool mirrored = false;         ///< dia: the present values are symmetric or Hermitian, so products read one triangle.
};

std::string_view to_string(SpmvVariant variant);

}  // namespace lacuna
