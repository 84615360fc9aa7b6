// Which schedule a solve or a sweep runs and how many teams it takes, as pure functions of the matrix and the device.
#pragma once

#include "device/forward_progress.hpp"
#include "device/warp.hpp"
#include "graph/rules.hpp"

#include <lacuna/sweep_options.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lacuna::detail {

struct SweepDevice {
  bool gpu;
  ForwardProgress progress;
  int threads;
  int multiprocessors;  ///< Or a CPU's threads.
};

/// Whether a variant reads blocks of the matrix itself, and not a sorted copy.
constexpr bool works_on_blocks(SweepVariant variant) {
  return variant == SweepVariant::row_blocks || variant == SweepVariant::tiled;
}

struct SweepChoice {
  SweepVariant variant;
  std::string reason;
};

/// Throws an ArgumentError that starts with `call` if the device cannot run the variant that is asked for. An automatic
/// choice of `pipelined` stands only if `weigh_strips` confirms it.
SweepChoice choose_sweep(const char* call, SweepVariant asked, const SweepDevice& device,
                         std::span<const TriangleProfile> triangles);

/// As many as leave a lane 40 registers, or 64 for the largest scalar: 19% on trsv/chains, despite a few spills.
constexpr int resident_tiles(std::size_t scalar_bytes) { return scalar_bytes > sizeof(double) ? 4 : 6; }
inline constexpr int tile_nap_nanoseconds = 200;

/// The teams that take the tiles in their natural order.
int tile_teams(std::int64_t rows, std::int64_t levels, const SweepDevice& device);

/// A CPU's work, in entries: that of a row beside its entries, of taking up a block, and the bounds on a block's.
inline constexpr int row_work = 3;
inline constexpr int block_overhead = 200;
struct BlockSize {
  int least;
  int most;
};
inline constexpr BlockSize large_blocks = {1024, 8192};
/// For when the large ones leave threads idle, as on a two-dimensional grid.
inline constexpr BlockSize small_blocks = {256, 768};

/// Where levels are wide, still larger blocks hand fewer unknowns from core to core, which gains up to half of the time
/// on trsv/stencil7. These are worth trying in turn, and one is taken if its blocks could keep `ample_parallelism`
/// times the threads busy.
std::vector<BlockSize> wide_blocks(std::int64_t work, std::int64_t levels, int threads);
inline constexpr int ample_parallelism = 3;

/// How far ahead a CPU prefetches the matrix, and whether it does so in blocks: 20% on symgs/stencil27, but a loss on
/// the 3 entries a row of symgs/chains. Such short rows prefetch their unknowns instead, a third off trsv/chains.
inline constexpr int entries_ahead = 512;
inline constexpr int unknowns_ahead = 128;
constexpr bool prefetches_blocks(std::int64_t rows, std::int64_t nnz) { return nnz >= 5 * rows; }

/// Whether a row looks for the latest unknown in a register, given how many rows need that. The test must be
/// predictable: it gains a quarter on trsv/stencil7, and would cost trsv/mesh a tenth.
constexpr bool forwards_latest(std::int64_t rows, std::int64_t chained_rows) { return 20 * chained_rows >= 19 * rows; }

/// The threads for a sweep, given its work as one block, its work in blocks, and that of the longest chain of them.
int block_threads(std::int64_t sequential_work, std::int64_t work, std::int64_t path, int threads);

/// A slice is the work of one warp, each of which holds this many entries in registers while it waits.
inline constexpr int slice_depth = 8;
inline constexpr int slice_entries = Warp::lanes * slice_depth;
inline constexpr int slices_per_team = 4;
/// A slice polls one word until the level this far before its own is reached. That gains 30% on trsv/mesh and 45% on
/// trsv/rmat; 2 and 4 are 5% slower on mesh.
inline constexpr int gate_lag = 3;

/// The teams that `polled` takes, given the first slice of each level and the number of slices.
int polled_teams(std::span<const std::int32_t> level_starts, const SweepDevice& device);

/// The shares that open the gate of a stage, which are enough for a team's warps.
inline constexpr int gate_shares = 32;

/// The team that takes a strip of `pipelined`, alone on its multiprocessor.
struct StripTeam {
  int warps;
  int window;  ///< The unknowns in its scratch, a power of two.
};

/// As many warps as leave a lane the registers for a slice; 32 spill, and gain nothing. Kokkos gives a
/// CPU's team less scratch than a GPU's.
constexpr StripTeam strip_team(std::size_t scalar_bytes, bool gpu) {
  const int window = gpu ? 4096 : 2048;
  const bool wide = scalar_bytes > sizeof(double);
  return {std::min((wide ? 512 : 896) / Warp::lanes, gate_shares), wide ? window / 2 : window};
}

/// A slice polls the unknowns that are not in scratch once its team has done the stage this far before its own.
inline constexpr int far_lag = 3;

struct StripProfile {
  std::int32_t first_level = INT32_MAX;
  std::int32_t last_level = -1;
  std::int64_t lanes = 0;  ///< That its rows take in their slices.

  std::int64_t levels() const { return std::int64_t{last_level} - first_level + 1; }
};

int count_strips(std::int64_t rows, const TriangleProfile& triangle, std::int64_t levels, const SweepDevice& device);

/// Keeps a choice of `pipelined` if these strips of each triangle promise to be faster than `polled`.
SweepChoice weigh_strips(const SweepChoice& choice, std::span<const std::vector<StripProfile>> triangles,
                         std::size_t scalar_bytes);

/// Whether the slices take their values from the matrix itself. That makes a large solve up to a fifth slower, which is
/// more than watching a copy costs, but it spares a small one two or three launches.
constexpr bool reads_values_in_place(SweepVariant variant, std::int64_t nnz) {
  return variant != SweepVariant::by_level && nnz < 2'000'000;
}

/// Whether each row forms its product with the guess before it waits in the first solve. The warps of `pipelined` have
/// no time to spare for that.
constexpr bool overlaps_product(SweepVariant variant, const TriangleProfile& lower, const TriangleProfile& upper) {
  return variant == SweepVariant::polled && std::max(lower.longest, upper.longest) <= 128;
}

/// Otherwise, whether that product reads the matrix, a lane to a row, and not the sorted copy, for which the vectors
/// must be gathered and scattered.
constexpr bool multiplies_on_csr(std::int64_t rows, std::int64_t nnz, const TriangleProfile& triangle) {
  return nnz <= 10 * rows && triangle.longest <= longest_tiled_row;
}

/// Whether `polled` is faster for this many vectors than `pipelined`, whose teams each take a whole multiprocessor.
bool polls_several(std::int64_t strips, std::int64_t vectors, const SweepDevice& device);

/// A solve with several right-hand sides takes up to this many in one launch.
inline constexpr int most_solves_per_pass = 8;

/// `by_rows` says that the right-hand sides' elements of a row are adjacent.
int solves_per_pass(const TriangularReport& plan, bool by_rows);

}  // namespace lacuna::detail
