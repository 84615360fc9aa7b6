// The factors lie within those of Cholesky for A + A^T, or with exchanges for A * A^T, as George and Ng showed. A row
// of those has the nodes that are met on the way up the elimination tree from the row's own entries.
#include "solve/direct/fill_count.hpp"

#include <algorithm>
#include <numeric>

namespace lacuna::detail {
namespace {

/// For each place, the earlier ones that it is joined to.
HostRows earlier_neighbors(const HostRows& A, const std::vector<int>& places, bool pivots_on_diagonal) {
  // The rows that share a column are all joined in A * A^T. Joining each to the first of them gives the same fill.
  std::vector<int> partners = places;
  if (!pivots_on_diagonal) {
    std::ranges::fill(partners, A.rows());
    for (int row = 0; row < A.rows(); ++row) {
      for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
        partners[A.columns[k]] = std::min(partners[A.columns[k]], places[row]);
    }
  }
  const auto for_each_edge = [&](const auto& visit) {
    for (int row = 0; row < A.rows(); ++row) {
      for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
        visit(std::max(places[row], partners[A.columns[k]]), std::min(places[row], partners[A.columns[k]]));
    }
  };
  HostRows graph{std::vector<int>(A.offsets.size()), std::vector<int>(A.columns.size())};
  for_each_edge([&](int later, int) { ++graph.offsets[later]; });
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  for_each_edge([&](int later, int earlier) { graph.columns[--graph.offsets[later]] = earlier; });
  return graph;
}

}  // namespace

FactorCost count_fill(const HostRows& A, const std::vector<int>& places, bool pivots_on_diagonal,
                      const FactorCost& limit) {
  const HostRows graph = earlier_neighbors(A, places, pivots_on_diagonal);
  std::vector<int> parents(A.rows(), -1);
  std::vector<int> seen_by(A.rows(), -1);
  std::vector<int> column_lengths(A.rows());
  FactorCost cost{static_cast<double>(A.rows())};
  for (int row = 0; row < A.rows() && !cost.exceeds(limit); ++row) {
    seen_by[row] = row;
    for (int k = graph.offsets[row]; k < graph.offsets[row + 1]; ++k) {
      for (int node = graph.columns[k]; seen_by[node] != row; node = parents[node]) {
        seen_by[node] = row;
        if (parents[node] < 0) parents[node] = row;
        cost.entries += 2;
        // A column of length n takes 2 n^2.
        cost.operations += 4.0 * column_lengths[node]++ + 2;
      }
    }
  }
  return cost;
}

}  // namespace lacuna::detail
