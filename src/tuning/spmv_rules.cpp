#include "tuning/spmv_rules.hpp"

#include "text/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>

namespace lacuna {

std::string_view to_string(SpmvVariant variant) {
  switch (variant) {
    case SpmvVariant::automatic: return "automatic";
    case SpmvVariant::tiled: return "tiled";
    case SpmvVariant::row_blocks: return "row_blocks";
  }
  return "unknown";
}

namespace detail {
namespace {

TileShape tiled_shape(const SpmvProblem& problem) {
  const int entries = TiledSizes::lanes * TiledSizes::entries_per_lane(problem.scalar_bytes);
  // spmv/rmat is level for long_row from 256 to 512. At 256, a plan can pass 3% of the bytes of a float matrix.
  return {.entries = entries,
          .rows = entries / 2,
          .alignment = TiledSizes::alignment,
          .long_row = 384,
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

SpmvChoice choose_spmv(const SpmvProblem& problem, const SpmvOptions& options) {
  // About one core's L2 cache.
  constexpr std::int64_t cached_bytes_per_thread = 1 << 20;
  const auto entry_bytes = static_cast<std::int64_t>(problem.scalar_bytes + sizeof(std::int32_t));
  const bool streams = problem.nnz * entry_bytes > cached_bytes_per_thread * problem.threads;

  SpmvVariant variant = options.variant;
  std::string reason = "the caller chose this variant";
  if (variant == SpmvVariant::automatic) {
    variant = problem.gpu ? SpmvVariant::tiled : SpmvVariant::row_blocks;
    reason = problem.gpu ? "tiles of equal size keep a GPU's loads coalesced whatever the row lengths"
                         : "blocks of equal size keep CPU threads balanced whatever the row lengths";
  }
  if (variant == SpmvVariant::tiled) return {variant, tiled_shape(problem), streams, reason};
  if (variant == SpmvVariant::row_blocks) return {variant, row_block_shape(problem), streams, reason};
  throw ArgumentError(message("SpmvPlan: there is no variant ", static_cast<int>(variant)));
}

int lanes_per_row(std::int64_t rows, std::int64_t nnz) {
  // Each lane gets from about three to six entries of an average row.
  int lanes = 1;
  while (lanes < 32 && nnz > rows * lanes * 6) lanes *= 2;
  return lanes;
}

}  // namespace detail
}  // namespace lacuna
