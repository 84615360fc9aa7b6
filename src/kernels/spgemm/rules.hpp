// Which kernel takes a row of a sparse product, and the sizes of its tables, as pure functions of the matrices and the
// device. A product is one entry of A times one entry of B.
#pragma once

#include "device/warp.hpp"

#include <lacuna/spgemm_options.hpp>

#include <cstddef>
#include <cstdint>

namespace lacuna::detail {

struct ProductSize {
  std::int64_t rows;
  std::int64_t inner;
  std::int64_t a_entries;
  std::int64_t b_entries;
  std::int64_t cols = 0;
};

/// The rows of B that a lane can merge in its registers.
inline constexpr int merged_rows = 8;
/// Rows that repeat a shape come in runs of at most this many, and their rows of B lie at most this far apart.
inline constexpr int longest_run = 128;
inline constexpr int longest_stride = 8;
/// A GPU lane that inspects a longer row alone keeps the rest of the device waiting.
inline constexpr int longest_inspected_row = 256;

/// A row goes to the first kernel whose limits it keeps, and to `bitmap` if there is none. -1 admits no row.
struct BinLimits {
  std::int64_t inspected_length;  ///< A row of A that is longer goes to `bitmap` unseen.
  std::int64_t tiny_products;     ///< For `merge` ahead of `dense`.
  std::int64_t dense_columns;     ///< A window's, or 0 for no `dense`.
  std::int64_t section_products;  ///< What each entry of A must bring to each further window.
  std::int64_t merge_products;
  std::int64_t hash_products;
  /// A row that overflows the small hash table goes to `bitmap` if it spans no more columns than this.
  std::int64_t narrow_columns;
  bool finds_repeats;
};

struct ProductSetting {
  SpgemmVariant variant;
  bool gpu;
  bool masked;
  bool for_plan;
  std::size_t scalar_bytes;
  int threads;
  std::int64_t room;  ///< For workspace.
  std::int64_t core_l2_bytes = 0;
};

BinLimits bin_limits(const ProductSetting& setting, const ProductSize& size);

/// Whether the rows that repeat a shape save enough to pay for the passes that copy it.
bool follows_repeats(SpgemmVariant variant, std::int64_t products, std::int64_t repeated_products);

/// Whether rows that are counted by a table or a bitmap keep their columns. A CPU has few such rows unless it is asked.
bool stashes(SpgemmVariant variant, bool gpu);
/// The workspace that this may take, given a lower bound on the bytes of A and C, and the bytes of the other workspace.
std::int64_t stash_budget(std::int64_t matrix_bytes, std::int64_t other_bytes);

/// A slot of a hash table holds 32 neighbouring columns.
struct HashTable {
  int slot_bits;
  /// A row that fills more slots moves on. It is a power of two, for the sort, and a warp or more short of the slots,
  /// which ends each probe.
  int capacity;
};
inline constexpr HashTable small_hash_table = {8, 128};
inline constexpr HashTable large_hash_table = {11, 1024};

/// The words of a bitmap's section: what a CPU's scratch holds.
inline constexpr int bitmap_words = 7168;
/// Of a GPU's team.
int bitmap_warps(std::int64_t rows, std::int64_t longest_a_row, int words, int threads);

/// Each section reads all of A's row, so a very long one gets wider sections, in workspace with a word for this many
/// entries of A. The row's work is then within a multiple of its width.
inline constexpr int entries_per_word = 4;
bool wants_wide_bitmaps(std::int64_t longest_a_row, std::int64_t columns);

/// The entries of C that a warp of `merge` passes through scratch on their way out.
int staged_entries(std::int64_t rows, std::int64_t entries, int lanes, std::size_t scalar_bytes);

/// A short row has at most this many entries in C and in A. A warp sums as many entries of such rows at a time.
inline constexpr int short_row_entries = 256;
inline constexpr int short_row_terms = 32;
/// The neighbouring rows among which a warp takes the short ones.
int short_rows_together(std::int64_t rows, std::int64_t entries, int lanes, int threads);

/// Whether the rows whose columns were merged have their values merged too. A warp with one row of another bin cannot
/// pass its rows through scratch, so where that is common they are summed as short rows.
bool merges_values(SpgemmVariant variant, int lanes, std::int64_t rows, std::int64_t merged);

/// The entries of a piece of a long row, which a warp sums in scratch.
int piece_entries(std::size_t scalar_bytes);
/// A product that cannot fill a GPU takes as long as its longest piece, so it has shorter ones.
int piece_entries(std::size_t scalar_bytes, bool gpu, const ProductSize& size, std::int64_t products,
                  std::int64_t longest_a_row);

/// A team shares each piece of a row of A that is longer. It takes every row whose pieces can outgrow scratch.
std::int64_t longest_unshared_row(std::int64_t products);

/// Under a mask, finding a column by bisection costs at most as much as this many products do, and so does starting on
/// an entry of A. Rows that are not searched thus cost at most this multiple of the shorter rows' lengths.
inline constexpr int products_per_search = 32;

struct DenseWindows {
  static constexpr std::int64_t header_bytes = 64;
  int workers = 0;
  std::int64_t block_rows = 0;  ///< A worker takes this many at a time.
  std::int64_t columns = 0;
  std::int64_t bytes_each = 0;

  std::int64_t bytes() const { return header_bytes + workers * bytes_each; }
};

/// A window that holds all of C's columns spares each row a search for its own range.
std::int64_t window_columns(std::int64_t limit, std::int64_t widest_row, std::int64_t cols, std::int64_t products,
                            int threads);
DenseWindows dense_windows(std::int64_t columns, std::int64_t rows, std::int64_t products, std::size_t scalar_bytes,
                           int threads);

/// Of R * A * P.
struct TripleSize {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t a_rows;
  std::int64_t a_cols;
  std::int64_t a_entries;
  std::int64_t p_entries;
  std::int64_t left_products;    ///< Of R * A.
  std::int64_t widest_left_row;  ///< From its first column to its last.
  std::size_t scalar_bytes;
};

/// A window of the fused triple product has a sum, a flag and a place in a list for each column.
std::int64_t row_sums_width(std::int64_t columns);
inline constexpr std::int64_t row_sums_extra_bytes = 6;

/// The columns are those of the window for R * A.
DenseWindows triple_windows(const TripleSize& size, int threads);
/// Whether one pass is better than two products, whose repeats reuse the pattern of A * P.
bool fuses_triple(const TripleSize& size, int threads);
/// A product with more entries is computed twice.
std::int64_t expected_triple_entries(const TripleSize& size);

/// Whether the products' places are recorded. That pays if the repeats of a plan, or many rows of one shape, reuse
/// them.
bool records(SpgemmVariant variant, bool for_plan, int lanes, std::int64_t rows, std::int64_t products,
             std::int64_t repeated_products);

/// Whether a product with few updates should record nothing. `merging` of its rows are short enough for `merge`.
bool merging_suffices(std::int64_t expected_updates, std::int64_t rows, std::int64_t merging, std::int64_t products,
                      std::int64_t repeated_products);

/// A recorded row has one group of lanes to itself however long it is, which suits no product with hubs.
bool has_hubs(const ProductSize& size, std::int64_t longest_a_row);

/// A plan that was not asked for a list makes none that is larger, and none if A and C together take over half as much.
inline constexpr std::int64_t most_unasked_list_bytes = 256 << 20;

/// Whether a GPU repeats the product so much sooner from a list of its products that this repays the listing.
bool list_pays(std::int64_t expected_updates, std::int64_t products, std::int64_t repeated_products, bool all_merged);

/// The fewest GPU lanes that share a recorded row.
inline constexpr int least_group = 4;

struct Recording {
  int shift = 0;            ///< 2^shift lanes share a row.
  bool long_terms = false;  ///< Whether most rows of B are longer than that.
  int longest_row = 0;      ///< Of C; 0 for no recording.
};

Recording shape_recording(const ProductSize& size, std::int64_t products, std::int64_t longest_row, int lanes,
                          std::size_t scalar_bytes);

/// The bytes that the places may take, given those of A and C together and those of the other workspace.
std::int64_t recording_budget(SpgemmVariant variant, std::int64_t matrix_bytes, std::int64_t other_bytes);

}  // namespace lacuna::detail
