#include "solve/multigrid/rules.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lacuna::detail {

bool coarsens_aggressively(double strong, double neighbors, double evenness) {
  // With more connections the aggregates are large already. With fewer they are lines, which converge slowly if they
  // are long. On amg/poisson7 and on tetrahedra it shortens both the set-up and the solve. Where rows are short and
  // their couplings unequal, it takes a third more iterations and saves no time.
  return strong >= 2.5 && strong <= 8.5 && (neighbors >= 12 || evenness >= 0.95);
}

bool counts_open_bids(int round, std::int64_t nodes, bool gpu) {
  // A GPU makes two idle rounds in the time that it takes to answer, and on meshes the rounds are about
  // 2 + log2(nodes) / 2.
  const int expected = 2 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(nodes))) / 2;
  return !gpu || (round >= expected && (round - expected) % 2 == 0);
}

bool coarsens(std::int64_t rows, std::int64_t coarse_rows) { return coarse_rows > 0 && 5 * coarse_rows <= 4 * rows; }

bool fills_in(std::int64_t nnz, std::int64_t coarse_nnz) { return coarse_nnz > 2 * nnz + 100000; }

bool sample_fills_in(std::int64_t nnz, std::int64_t coarse_rows, const SampledLengths& of_ap,
                     const SampledLengths& of_coarse) {
  // The estimate errs low, since a level that passes it is still judged by its true size. The longest quarter count as
  // no longer than the rest, lest one hub speak for a whole mesh, and a fifth is taken off for the scatter.
  const auto entries = [&](SampledLengths lengths) {
    std::ranges::sort(lengths);
    std::int64_t sum = 0;
    for (const std::int32_t length : lengths) sum += std::min(length, lengths[sampled_columns * 3 / 4 - 1]);
    return sum / sampled_columns * coarse_rows / 5 * 4;
  };
  // On a mesh A * P has about as many entries as A, so the same limit serves for it.
  return fills_in(nnz, entries(of_coarse)) || fills_in(nnz, entries(of_ap));
}

std::int64_t longest_ordinary_row(std::int64_t rows, std::int64_t nnz) {
  return std::max<std::int64_t>(64, 10 * nnz / std::max<std::int64_t>(rows, 1));
}

std::int64_t gathered_nodes(std::span<const std::int64_t> roots, int rank, int unknowns, std::int64_t last_rows) {
  // A product with fewer rows takes about as long as one message between nodes, of which a rank sends many.
  constexpr std::int64_t least_rows = 256;
  const bool is_last = std::reduce(roots.begin(), roots.end()) * unknowns <= last_rows;
  for (auto first = roots.begin();;) {
    auto end = first;
    std::int64_t nodes = 0;
    while (end != roots.end() && (is_last || nodes * unknowns < least_rows)) nodes += *end++;
    // The rank with the most keeps them, so that the fewest move.
    if (end - roots.begin() > rank) return std::max_element(first, end) - roots.begin() == rank ? nodes : 0;
    first = end;
  }
}

}  // namespace lacuna::detail
