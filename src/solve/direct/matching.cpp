// The assignment problem with the costs -log(size), by shortest augmenting paths, as Duff and Koster solve it. The
// exponents are its dual variables.
#include "solve/direct/matching.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace lacuna::detail {
namespace {

class Assignment {
 public:
  Assignment(const HostRows& A, const std::vector<double>& sizes)
      : result{std::vector<int>(A.rows(), -1), std::vector<double>(A.rows(), HUGE_VAL), std::vector<double>(A.rows())},
        A_(A),
        costs_(sizes.size()),
        column_of_row_(A.rows(), -1),
        distances_(A.rows(), HUGE_VAL),
        reached_from_(A.rows()),
        is_settled_(A.rows()) {
    std::ranges::transform(sizes, costs_.begin(), [](double size) { return -std::log2(size); });
    for (int row = 0; row < A.rows(); ++row) {
      for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
        result.row_exponents[row] = std::min(result.row_exponents[row], costs_[k]);
    }
  }

  /// Dijkstra's search from a free row to the nearest free column. Returns false if there is none.
  bool augment(int start) {
    using Candidate = std::pair<double, int>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    Candidate nearest_free(HUGE_VAL, -1);
    const auto expand = [&](int row, double distance) {
      for (int k = A_.offsets[row]; k < A_.offsets[row + 1]; ++k) {
        const int column = A_.columns[k];
        const double further =
            distance + std::max(0.0, costs_[k] - result.row_exponents[row] - result.column_exponents[column]);
        if (is_settled_[column] || further >= std::min(distances_[column], nearest_free.first)) continue;
        if (distances_[column] == HUGE_VAL) touched_.push_back(column);
        distances_[column] = further;
        reached_from_[column] = row;
        if (result.row_of_column[column] < 0) {
          nearest_free = {further, column};
        } else {
          queue.emplace(further, column);
        }
      }
    };
    for (expand(start, 0); !queue.empty() && queue.top().first < nearest_free.first;) {
      const auto [distance, column] = queue.top();
      queue.pop();
      if (is_settled_[column]) continue;
      is_settled_[column] = true;
      expand(result.row_of_column[column], distance);
    }
    if (nearest_free.second < 0) return false;
    shift_exponents(start, nearest_free.first);
    for (int column = nearest_free.second; column >= 0;) {
      const int row = result.row_of_column[column] = reached_from_[column];
      std::swap(column, column_of_row_[row]);
    }
    return true;
  }

  Matching result;

 private:
  /// Makes every entry on the path 1, and ends the search.
  void shift_exponents(int start, double length) {
    result.row_exponents[start] += length;
    for (const int column : touched_) {
      if (is_settled_[column]) {
        result.row_exponents[result.row_of_column[column]] += length - distances_[column];
        result.column_exponents[column] -= length - distances_[column];
      }
      distances_[column] = HUGE_VAL;
      is_settled_[column] = false;
    }
    touched_.clear();
  }

  const HostRows& A_;
  std::vector<double> costs_;
  std::vector<int> column_of_row_;
  // Of the columns, in the present search.
  std::vector<double> distances_;
  std::vector<int> reached_from_;
  std::vector<bool> is_settled_;
  std::vector<int> touched_;
};

}  // namespace

Matching match_largest(const HostRows& A, const std::vector<double>& sizes) {
  Assignment assignment(A, sizes);
  for (int row = 0; row < A.rows() && !assignment.result.unmatched; ++row) {
    if (!assignment.augment(row)) assignment.result.unmatched = row;
  }
  return assignment.result;
}

}  // namespace lacuna::detail
