// The numbers that the options of multigrid leave open.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace lacuna::detail {

inline constexpr int most_near_null_vectors = 64;

/// Given three means over the nodes that have strong connections: their count of those, their count of all, and the
/// strength of all, which is 1 if they are equal.
bool coarsens_aggressively(double strong, double neighbors, double evenness);
/// Whether the search for roots asks, after this round from 1, if any bids are open.
bool counts_open_bids(int round, std::int64_t nodes, bool gpu);
/// Whether a next level of this size is worth having.
bool coarsens(std::int64_t rows, std::int64_t coarse_rows);
/// Whether a smoothed prolongator has made the next level too dense, as it does on graphs with no geometry.
bool fills_in(std::int64_t nnz, std::int64_t coarse_nnz);
inline constexpr int sampled_columns = 32;
using SampledLengths = std::array<std::int32_t, sampled_columns>;
/// Whether the lengths of some columns of the next level leave no doubt of that, or those of A * P show that even a
/// small level would cost many times the entries of A to form.
bool sample_fills_in(std::int64_t nnz, std::int64_t coarse_rows, const SampledLengths& of_ap,
                     const SampledLengths& of_coarse);
/// A longer row is a hub. It is left out of the smoothing of a prolongator, since it would couple all the aggregates
/// that it meets, and out of an overlap, since every rank that meets it would get a copy.
std::int64_t longest_ordinary_row(std::int64_t rows, std::int64_t nnz);
/// Nor is a row smoothed that meets more aggregates than this.
inline constexpr int most_aggregates_in_row = 64;
/// The nodes of a coarse level that `rank` owns, given how many of their roots each rank has. Consecutive ranks with
/// few hand theirs to one of them, and a level of at most `last_rows` goes to a single rank.
std::int64_t gathered_nodes(std::span<const std::int64_t> roots, int rank, int unknowns, std::int64_t last_rows);

/// Where a cycle in single precision is safe. Its vectors have room for 2^107 above the largest element of b, and for
/// 2^-146 of it.
struct SingleLimits {
  static constexpr int exponent_of_b = 20;
  static constexpr double value = 0x1p40;  ///< Of a matrix, once its rows and columns have the units of x.
  static constexpr double spread_of_diagonal = 0x1p120;
  /// A coarse diagonal that has cancelled to 1 / k of its magnitude magnifies the rounding of the residual k times,
  /// less what averages out over the n rows that it stands for. Up to this k / sqrt(n), x is as accurate as from
  /// double.
  static constexpr double cancellation = 1e6;
  static constexpr int products = 4096;  ///< In the list of one cycle.
};

}  // namespace lacuna::detail
