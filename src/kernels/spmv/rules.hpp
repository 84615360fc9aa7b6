// Which kernel a format runs and how it cuts up the work, as pure functions of the matrix and the device.
#pragma once

#include "device/warp.hpp"

#include <lacuna/spmv_options.hpp>

#include <cstddef>
#include <cstdint>

namespace lacuna::detail {

struct SpmvProblem {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  std::size_t scalar_bytes;
  std::size_t offset_bytes;
  bool complex;
  bool gpu;
  int threads;
  std::int64_t core_l2_bytes = 0;  ///< Of a CPU.
};

/// How rows are grouped into tiles and long rows are cut into pieces.
struct TileShape {
  int entries;       ///< A tile spans at most this many entries, counted from the aligned entry at or before its first.
  int rows;          ///< It holds at most this many rows.
  int alignment;     ///< A power of two.
  int long_row;      ///< A longer row that would start a tile is cut into pieces instead.
  int piece;         ///< The entries of a piece, counted as those of a tile are.
  int stretch = 32;  ///< The tiles that one thread fills in turn while the plan is built.
};

/// The sizes that the `tiled` kernel is compiled with.
struct TiledSizes {
  /// Small teams wait less for each other at their barriers: 288 lanes take 4 to 10% longer, and 64 up to 6%.
  static constexpr int lanes = 128;
  /// Loads that start on a cache line: 5% on spmv/rmat and spmv/circuit.
  static constexpr int alignment = 32;
  /// Products are summed in chunks of this length first in a tile where a lane would have over `serial_row` to add.
  static constexpr int chunk = 16;
  static constexpr int serial_row = 64;
  /// Pieces sorted by column share x through the cache, which gains 11% on spmv/rmat; 256 beats 1024 there by 4%.
  static constexpr int piece = 256;

  /// Each lane loads 64 bytes of double values before it uses any. Twice as many leave too few teams resident.
  static constexpr int entries_per_lane(bool complex) { return complex ? 4 : 8; }
  /// As many as fit without spilling registers, by the size of the vectors' scalar.
  static constexpr int resident_teams(std::size_t bytes) {
    return bytes > sizeof(double) ? 7 : (bytes > sizeof(float) ? 9 : 12);
  }
};

/// How the format row_patterns cuts up the work: into tiles of equally many rows, each of which has equally many lanes.
struct PatternTiles {
  /// On spmv/stencil27, tiles of twice the size take 7% longer.
  static constexpr int entries = 1024;
  static constexpr int depth_for(bool complex) { return TiledSizes::entries_per_lane(complex); }
  static constexpr int lanes_for(bool complex) { return entries / depth_for(complex); }
  /// As many as fit without spilling registers, by the size of the vectors' scalar.
  static constexpr int resident_lanes(std::size_t bytes) {
    return bytes > sizeof(double) ? 1024 : (bytes > sizeof(float) ? 1280 : 1536);
  }

  int longest_row;
  int lanes_per_row;
  int rows;
  int width;  ///< The entries of a row's lanes.
};

/// No row may be longer than `longest_padded_row`.
PatternTiles pattern_tiles(std::int64_t longest_row, bool complex);

/// A padded format gives a row to one thread, and row_patterns to one team, so a longer row rules them all out.
inline constexpr std::int64_t longest_padded_row = PatternTiles::entries;

struct CsrSchedule {
  SpmvVariant variant;
  TileShape shape;
  /// The matrix is too large for the caches. A CPU then prefetches and steals work. A GPU finishes split rows in a
  /// launch of their own, since the memory fences that would spare it empty the L1 cache.
  bool streams_from_memory;
};

bool streams_from_memory(const SpmvProblem& problem);

/// The variant is `automatic`, `tiled` or `row_blocks`.
CsrSchedule schedule_csr(const SpmvProblem& problem, SpmvVariant variant);

/// `TileShape::stretch`, for a plan that will make this many products.
int tiles_per_stretch(const SpmvProblem& problem, std::int64_t products);

/// Whether the `tiled` variant sums the pieces of split rows in a launch of their own.
bool sums_pieces_apart(const CsrSchedule& schedule, std::int64_t x_bytes, std::int64_t value_bytes,
                       std::int64_t tile_teams, std::int64_t piece_teams);

/// The lanes that share a row in the one-shot product on CSR. Each gets three to six entries of an average row.
int lanes_per_row(std::int64_t rows, std::int64_t nnz);

/// The sizes that a chain of small products is compiled with.
struct ChainSizes {
  static constexpr int lanes = 256;
  static constexpr int batch = 8;  ///< The entries that a lane loads at a time.
};

/// In a chain, 2^shift lanes share a row. An average row takes one batch, or half of one while there are lanes to
/// spare.
int chain_shift(std::int64_t rows, std::int64_t nnz);
/// Whether a product is so small that a launch of its own would take longer than its work.
bool joins_chain(std::int64_t rows, std::int64_t cols, std::int64_t nnz, bool has_short_rows);

/// For the formats whose slots lie at equal distances.
SpmvVariant slots_variant(SpmvVariant asked, bool gpu);

/// The rows that are looked at for a first word on symmetry.
inline constexpr std::int64_t mirror_samples = 4096;

/// A team of the `lane_per_element` variant has a lane for each element of a block this large.
inline constexpr int largest_block_for_lanes = 16;

/// Throws ArgumentError if the variant that was asked for cannot take the block size.
SpmvVariant bsr_variant(SpmvVariant asked, int block_size, bool gpu);

/// The blocks of a block row that `lane_per_element` works on side by side.
int blocks_abreast(std::int64_t block_rows, std::int64_t blocks, int block_size);

/// A product with several vectors reads the matrix once for this many.
inline constexpr int vectors_per_pass = 8;

struct SeveralProblem {
  std::int64_t vectors;
  bool contiguous;  ///< Each vector of x and of y is.
  bool x_by_rows;
  Format format;
  std::int64_t cols;
  std::int64_t nnz;
  std::size_t scalar_bytes;
  std::int64_t spare_bytes;
};

enum class SeveralMethod { one_by_one, together, packed };

SeveralMethod choose_several(const SeveralProblem& problem);

}  // namespace lacuna::detail
