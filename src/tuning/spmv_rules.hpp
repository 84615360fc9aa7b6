// Which SpMV kernel a plan runs and how it cuts up the work, as a pure function of the matrix and the device.
#pragma once

#include <lacuna/spmv_options.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace lacuna::detail {

struct SpmvProblem {
  std::int64_t rows;
  std::int64_t nnz;
  std::size_t scalar_bytes;
  bool gpu;
  int threads;
};

/// How rows are grouped into tiles and long rows are cut into pieces.
struct TileShape {
  int entries;    ///< A tile spans at most this many entries, counted from the aligned entry at or before its first.
  int rows;       ///< It holds at most this many rows.
  int alignment;  ///< A power of two.
  int long_row;   ///< A longer row that would start a tile is cut into pieces instead.
  int piece;      ///< The entries of a piece, counted as those of a tile are.
};

/// The sizes that the `tiled` kernel is compiled with.
struct TiledSizes {
  /// spmv/*/lacuna-inplace on an H100: 128 lanes are 1% faster on the stencils and 6% slower on circuit, and 256 lanes
  /// are 2 to 5% slower on stencil27, fem3 and mesh.
  static constexpr int lanes = 160;
  /// Few enough that the scratch of all resident teams leaves most of the L1 cache to x.
  static constexpr int resident_teams = 7;
  /// Loads that start on a cache line: 5% on spmv/rmat and spmv/circuit.
  static constexpr int alignment = 32;
  /// Products are summed in chunks of this length first in a tile that has a row longer than `serial_row`.
  /// The extra step costs spmv/fem3, with 81 entries a row, 5%.
  static constexpr int chunk = 16;
  static constexpr int serial_row = 128;
  /// Pieces sorted by column share x through the cache, which gains 11% on spmv/rmat; 256 beats 1024 there by 4%.
  static constexpr int piece = 256;
  static constexpr int pieces_per_team = 16;

  /// Each lane loads 64 bytes of double values before it uses any. Twice as many leave too few teams resident.
  static constexpr int entries_per_lane(std::size_t scalar_bytes) { return scalar_bytes > sizeof(double) ? 4 : 8; }
};

struct SpmvChoice {
  SpmvVariant variant;
  TileShape shape;
  bool streams_from_memory;  ///< The matrix is too large for the caches, so prefetching and work stealing pay.
  std::string reason;
};

/// Throws ArgumentError if the options name no variant.
SpmvChoice choose_spmv(const SpmvProblem& problem, const SpmvOptions& options);

/// The lanes that share a row in the one-shot product.
int lanes_per_row(std::int64_t rows, std::int64_t nnz);

}  // namespace lacuna::detail
