#include "kernels/spmv/rules.hpp"

#include "base/message.hpp"
#include "device/topology/caches.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <cmath>

namespace lacuna::detail {
namespace {

/// About the L2 cache of a GPU.
constexpr std::int64_t gpu_cache_bytes = 48 << 20;

TileShape tiled_shape(const SpmvProblem& problem) {
  // A small matrix is bound by latency, so its tiles shrink until each multiprocessor has about eight.
  constexpr int threads_per_tile = 256;
  constexpr int smallest = 2 * TiledSizes::lanes;
  const int capacity = TiledSizes::lanes * TiledSizes::entries_per_lane(problem.complex);
  const std::int64_t even_share = (problem.nnz + problem.rows) / std::max(problem.threads / threads_per_tile, 1);
  const auto entries = static_cast<int>(
      std::clamp<std::int64_t>(even_share / TiledSizes::lanes * TiledSizes::lanes, smallest, capacity));
  // spmv/rmat is level for long_row from 256 to 512. A larger one makes fewer pieces, and so a smaller plan.
  return {.entries = entries,
          .rows = entries / 2,
          .alignment = TiledSizes::alignment,
          .long_row = 480,
          .piece = TiledSizes::piece};
}

TileShape row_block_shape(const SpmvProblem& problem) {
  // Blocks shrink until each thread has several. No block can hold a long row, so which rows are cut, and with that
  // the bits of the result, does not depend on the thread count.
  constexpr int largest = 8192;
  constexpr int smallest = 256;
  const std::int64_t blocks = std::int64_t{16} * std::max(problem.threads, 1);
  const auto size =
      static_cast<int>(std::clamp<std::int64_t>((problem.nnz + problem.rows) / blocks, smallest, largest));
  return {.entries = size, .rows = size, .alignment = 1, .long_row = largest, .piece = largest / 2};
}

}  // namespace

bool streams_from_memory(const SpmvProblem& problem) {
  const std::int64_t cached_bytes =
      problem.gpu ? gpu_cache_bytes : resident_bytes(problem.core_l2_bytes) * problem.threads;
  return problem.nnz * static_cast<std::int64_t>(problem.scalar_bytes + sizeof(std::int32_t)) > cached_bytes;
}

CsrSchedule schedule_csr(const SpmvProblem& problem, SpmvVariant variant) {
  if (variant == SpmvVariant::automatic) variant = problem.gpu ? SpmvVariant::tiled : SpmvVariant::row_blocks;
  return {variant, variant == SpmvVariant::tiled ? tiled_shape(problem) : row_block_shape(problem),
          streams_from_memory(problem)};
}

int tiles_per_stretch(const SpmvProblem& problem, std::int64_t products) {
  if (!problem.gpu) return TileShape().stretch;
  // Each tile of a stretch adds about 10 microseconds to the set-up, and half a tile of each is left empty.
  const double microseconds = 5e-6 * static_cast<double>(problem.nnz) * static_cast<double>(products);
  return static_cast<int>(std::clamp<double>(std::sqrt(microseconds / 20), 2, TileShape().stretch));
}

PatternTiles pattern_tiles(std::int64_t longest_row, bool complex) {
  const int depth = PatternTiles::depth_for(complex);
  const auto longest = static_cast<int>(longest_row);
  const int lanes_per_row = std::max((longest + depth - 1) / depth, 1);
  return {longest, lanes_per_row, PatternTiles::lanes_for(complex) / lanes_per_row, lanes_per_row * depth};
}

bool sums_pieces_apart(const CsrSchedule& schedule, std::int64_t x_bytes, std::int64_t value_bytes,
                       std::int64_t tile_teams, std::int64_t piece_teams) {
  // Pieces need no scratch, so by themselves they leave the whole L1 cache to x: 8% on spmv/rmat, where they are half
  // of the work. Among the tiles they do not read x a second time: 6% on spmv/circuit, 20% on lp_osa_07 repeated.
  const bool rereads_little = x_bytes <= std::min(gpu_cache_bytes / 2, value_bytes / 12);
  return schedule.streams_from_memory && rereads_little && 2 * piece_teams > tile_teams;
}

int lanes_per_row(std::int64_t rows, std::int64_t nnz) { return 1 << sharing_shift(rows, nnz, 6); }

int chain_shift(std::int64_t rows, std::int64_t nnz) { return sharing_shift(rows, nnz, ChainSizes::batch, 1 << 14, 4); }

bool joins_chain(std::int64_t rows, std::int64_t cols, std::int64_t nnz, bool has_short_rows) {
  // The teams of two products should be resident together, and no lane may have many batches.
  const int shift = chain_shift(rows, nnz);
  return rows << shift <= 1 << 16 && nnz <= 1 << 19 && (has_short_rows || cols <= 256 << shift);
}

SpmvVariant slots_variant(SpmvVariant asked, bool gpu) {
  if (asked != SpmvVariant::automatic) return asked;
  return gpu ? SpmvVariant::row_per_thread : SpmvVariant::row_blocks;
}

SpmvVariant bsr_variant(SpmvVariant asked, int block_size, bool gpu) {
  const bool fits = block_size <= largest_block_for_lanes;
  if (asked == SpmvVariant::automatic) return gpu && fits ? SpmvVariant::lane_per_element : SpmvVariant::row_per_thread;
  if (asked == SpmvVariant::lane_per_element && !fits) {
    throw ArgumentError(message("SpmvPlan: the variant lane_per_element takes a block_size up to ",
                                largest_block_for_lanes, ", not ", block_size));
  }
  return asked;
}

int blocks_abreast(std::int64_t block_rows, std::int64_t blocks, int block_size) {
  // Up to 16 blocks a lane. On spmv/fem3/lacuna-bsr, 14 beat 9 by 10%.
  const int most = largest_block_for_lanes * largest_block_for_lanes / (block_size * block_size);
  return static_cast<int>(std::clamp<std::int64_t>((blocks - 1) / (16 * block_rows) + 1, 1, most));
}

SeveralMethod choose_several(const SeveralProblem& problem) {
  // A pass takes as long as three or four single products, however few vectors it has.
  if (problem.contiguous && problem.vectors <= 3) return SeveralMethod::one_by_one;
  // A scattered read of x fetches a whole sector for each vector, unless the vectors are interleaved. Packing them
  // costs about what that does for five entries a column, and gains nothing where neighbouring rows read neighbouring
  // elements.
  const bool regular =
      problem.format == Format::dia || problem.format == Format::sliced_dia || problem.format == Format::row_patterns;
  const auto packed_bytes = problem.cols * vectors_per_pass * static_cast<std::int64_t>(problem.scalar_bytes);
  const bool packs =
      !problem.x_by_rows && !regular && problem.nnz > 5 * problem.cols && packed_bytes <= problem.spare_bytes;
  return packs ? SeveralMethod::packed : SeveralMethod::together;
}

}  // namespace lacuna::detail
