#include "kernels/spgemm/rules.hpp"

#include "device/topology/caches.hpp"

#include <algorithm>
#include <bit>

namespace lacuna::detail {
namespace {

constexpr std::int64_t unlimited = INT64_MAX;

double mean(std::int64_t total, std::int64_t count) {
  return static_cast<double>(total) / static_cast<double>(std::max<std::int64_t>(count, 1));
}

/// With fewer products than this in the mean row, `merge` costs little more than copying a row does.
constexpr double fewest_shared_products = 20;

/// A GPU lane merges alone, so a longer row keeps the other lanes of its warp waiting.
constexpr std::int64_t most_merged_products = 64;
/// A row with more products is worth the whole team that `bitmap` gives it.
constexpr std::int64_t most_hashed_products = 1 << 15;
/// On a CPU, fewer products than this merge in less time than it takes to find their window.
constexpr std::int64_t tiny_row_products = 16;

/// A window is whole words of bits, and has cache lines of its own.
constexpr std::int64_t window_step = 64;
constexpr int most_dense_workers = 512;

}  // namespace

BinLimits bin_limits(const ProductSetting& setting, const ProductSize& size) {
  const auto [variant, gpu, masked, for_plan, scalar_bytes, threads, room, core_l2_bytes] = setting;
  // A window's sums stay in a core's second-level cache.
  const std::int64_t window_bytes = std::clamp<std::int64_t>(
      (room - DenseWindows::header_bytes) / std::min(threads, most_dense_workers), 0, resident_bytes(core_l2_bytes));
  const std::int64_t window = window_bytes / static_cast<std::int64_t>(scalar_bytes) / window_step * window_step;
  BinLimits limits = {.inspected_length = unlimited,
                      .tiny_products = -1,
                      .dense_columns = 0,
                      .section_products = 0,
                      .merge_products = -1,
                      .hash_products = unlimited,
                      .narrow_columns = 0,
                      .finds_repeats = variant == SpgemmVariant::recorded};
  if (variant == SpgemmVariant::merge) limits.merge_products = unlimited;
  if (variant == SpgemmVariant::bitmap) limits.hash_products = -1;
  if (variant == SpgemmVariant::dense) limits.dense_columns = window;
  if (variant == SpgemmVariant::automatic) {
    limits.merge_products = gpu ? most_merged_products : unlimited;
    limits.hash_products = most_hashed_products;
    limits.narrow_columns = 32 * std::int64_t{bitmap_words};
    limits.finds_repeats = mean(size.a_entries, size.rows) * mean(size.b_entries, size.inner) >=
                           (gpu && !for_plan ? limits.merge_products : fewest_shared_products);
    if (gpu) {
      limits.inspected_length = longest_inspected_row;
      // In a small product, one warp would still be hashing such a row when the device has done the rest.
      const double products = static_cast<double>(size.a_entries) * mean(size.b_entries, size.inner);
      if (size.cols <= limits.narrow_columns)
        limits.hash_products =
            static_cast<std::int64_t>(std::clamp<double>(products / 4096, 2048, most_hashed_products));
    } else {
      limits.tiny_products = tiny_row_products;
      limits.dense_columns = window;
      limits.section_products = 2;
    }
  }
  if (masked) {
    limits.tiny_products = limits.merge_products = -1;
    limits.finds_repeats = false;
  }
  return limits;
}

bool follows_repeats(SpgemmVariant variant, std::int64_t products, std::int64_t repeated_products) {
  return repeated_products > (variant == SpgemmVariant::recorded ? 0 : products / 3);
}

bool stashes(SpgemmVariant variant, bool gpu) { return gpu || variant != SpgemmVariant::automatic; }

std::int64_t stash_budget(std::int64_t matrix_bytes, std::int64_t other_bytes) {
  // The lists of long rows come on top. The bound takes little from a C that nearly fills the memory.
  return std::clamp<std::int64_t>(matrix_bytes / 5 - other_bytes, 0, 256 << 20);
}

bool wants_wide_bitmaps(std::int64_t longest_a_row, std::int64_t columns) {
  return std::min(longest_a_row / entries_per_word, columns / 32) > 2 * bitmap_words;
}

int bitmap_warps(std::int64_t rows, std::int64_t longest_a_row, int words, int threads) {
  // Eight keep most teams resident. More shorten the wait for a very long row while the device has room, and two such
  // teams must still fit the threads and the scratch of the smallest multiprocessors.
  constexpr int most = 512 / Warp::lanes;
  return longest_a_row > 2048 && words <= bitmap_words / 2 && rows * most * Warp::lanes <= threads ? most : 8;
}

int staged_entries(std::int64_t rows, std::int64_t entries, int lanes, std::size_t scalar_bytes) {
  if (lanes == 1) return 0;
  const double most = (13 << 10) / static_cast<double>(scalar_bytes + sizeof(std::int32_t));
  // Room for the mean, and for the scatter of rows that are short.
  return static_cast<int>(std::min(most, lanes * (mean(entries, rows) + 1)));
}

int short_rows_together(std::int64_t rows, std::int64_t entries, int lanes, int threads) {
  // Enough to fill the scratch, but a small matrix should still fill the device.
  const double filling = std::max(4.0, short_row_entries / std::max(mean(entries, rows), 1.0));
  return static_cast<int>(std::clamp<double>(std::min(filling, mean(rows * lanes / 2, threads)), 1, lanes));
}

bool merges_values(SpgemmVariant variant, int lanes, std::int64_t rows, std::int64_t merged) {
  return variant != SpgemmVariant::automatic || lanes == 1 || (rows - merged) * 2 * lanes < rows;
}

int piece_entries(std::size_t scalar_bytes) { return 4096 / static_cast<int>(std::max<std::size_t>(scalar_bytes, 8)); }

int piece_entries(std::size_t scalar_bytes, bool gpu, const ProductSize& size, std::int64_t products,
                  std::int64_t longest_a_row) {
  const int usual = piece_entries(scalar_bytes);
  if (!gpu || products > 16 << 20) return usual;
  // RowCuts must not make a piece longer than this, which one warp would then sum in memory.
  const std::int64_t least = std::min(longest_a_row, size.cols) / 32;
  return static_cast<int>(std::clamp<std::int64_t>((least / 32 + 1) * 32, usual / 4, usual));
}

std::int64_t longest_unshared_row(std::int64_t products) {
  // Sharing costs spgemm_repeat/rmat a tenth, so it is for a row that one warp would still be walking long after the
  // device has done the rest. A warp takes 8 entries in the time that the device takes 100,000 products.
  return std::clamp<std::int64_t>(products / 32768, longest_inspected_row, 8192);
}

std::int64_t window_columns(std::int64_t limit, std::int64_t widest_row, std::int64_t cols, std::int64_t products,
                            int threads) {
  return cols <= limit && products / threads >= 8 * cols ? cols : std::min(limit, widest_row);
}

DenseWindows dense_windows(std::int64_t columns, std::int64_t rows, std::int64_t products, std::size_t scalar_bytes,
                           int threads) {
  const std::int64_t rounded = std::max<std::int64_t>(1, (columns + window_step - 1) / window_step) * window_step;
  // A worker's products should outweigh the first touch of its window.
  const std::int64_t workers = std::min<std::int64_t>({threads, most_dense_workers, 1 + products / rounded});
  return {static_cast<int>(workers), std::clamp<std::int64_t>(rows / (64 * workers), 1, 4096), rounded,
          rounded * static_cast<std::int64_t>(scalar_bytes)};
}

std::int64_t row_sums_width(std::int64_t columns) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::max(columns, window_step)));
}

DenseWindows triple_windows(const TripleSize& size, int threads) {
  const std::int64_t width = row_sums_width(size.widest_left_row);
  const auto scalar_bytes = static_cast<std::int64_t>(size.scalar_bytes);
  // Each of the two lists has one place to spare, and ends with a cache line.
  const std::int64_t bytes = (width + row_sums_width(size.cols)) * (scalar_bytes + row_sums_extra_bytes) + 2 * 64;
  // Together they may take as much as A, which is about what A * P would.
  const std::int64_t room = std::max<std::int64_t>(size.a_entries * (scalar_bytes + 4), 1 << 20);
  const std::int64_t workers = std::clamp<std::int64_t>(room / bytes, 1, std::min(threads, most_dense_workers));
  return {static_cast<int>(workers), std::clamp<std::int64_t>(size.rows / (64 * workers), 1, 4096), width, bytes};
}

bool fuses_triple(const TripleSize& size, int threads) {
  // It takes a third of the time where the rows of P are short. With longer ones it gains less, and its repeat loses.
  // Where most of a rank's columns are ghosts, R * A has far more entries than A * P.
  if (size.a_cols > 3 * size.a_rows) return false;
  return size.left_products <= 8 * size.a_entries && 2 * triple_windows(size, threads).workers >= threads;
}

std::int64_t expected_triple_entries(const TripleSize& size) {
  const auto length = static_cast<std::int64_t>(std::max(32.0, 4 * mean(size.a_entries, size.a_rows)));
  const double terms = static_cast<double>(size.left_products) * mean(size.p_entries, size.a_cols);
  const auto most = static_cast<std::int64_t>(std::min(terms, 4 * static_cast<double>(size.a_entries)));
  return std::min(size.rows * std::min(length, size.cols), most);
}

bool records(SpgemmVariant variant, bool for_plan, int lanes, std::int64_t rows, std::int64_t products,
             std::int64_t repeated_products) {
  if (variant != SpgemmVariant::automatic) return variant == SpgemmVariant::recorded;
  const bool reused = for_plan || mean(repeated_products, products) > 0.7;
  return lanes > 1 && reused && mean(products, rows) >= fewest_shared_products;
}

bool merging_suffices(std::int64_t expected_updates, std::int64_t rows, std::int64_t merging, std::int64_t products,
                      std::int64_t repeated_products) {
  // In A * P of amg/poisson7, recording takes as long as three merges, and a recorded repeat is a tenth faster.
  return expected_updates < 20 && merging == rows && mean(repeated_products, products) <= 0.7;
}

bool has_hubs(const ProductSize& size, std::int64_t longest_a_row) {
  return static_cast<double>(longest_a_row) > 32 * mean(size.a_entries, size.rows);
}

bool list_pays(std::int64_t expected_updates, std::int64_t products, std::int64_t repeated_products, bool all_merged) {
  if (expected_updates < 20) return false;
  // Rows that share their places read almost nothing but values, and so do merged ones once they fill the device.
  const bool fills = products > 4 << 20;
  return !fills || !(all_merged || mean(repeated_products, products) > 0.7);
}

Recording shape_recording(const ProductSize& size, std::int64_t products, std::int64_t longest_row, int lanes,
                          std::size_t scalar_bytes) {
  // A tenth to spare, since the rows at a boundary pull the mean under the length that most rows have.
  const double b_length = std::clamp(1.1 * mean(products, size.a_entries), 1.0 * least_group, 1.0 * Warp::lanes);
  const unsigned group = std::min<unsigned>(lanes, std::bit_ceil(static_cast<unsigned>(b_length)));
  const std::int64_t sums = piece_entries(scalar_bytes) * std::int64_t{group} / lanes;
  return {std::countr_zero(group), mean(products, size.a_entries) > lanes,
          static_cast<int>(std::min(longest_row, sums))};
}

std::int64_t recording_budget(SpgemmVariant variant, std::int64_t matrix_bytes, std::int64_t other_bytes) {
  return variant == SpgemmVariant::recorded ? 8 * matrix_bytes : matrix_bytes / 4 - other_bytes;
}

}  // namespace lacuna::detail
