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
      : result{std::vector<int>(A.rows(), -1), std::vector<double>(A.rows(), HUGE_VAL),
               std::vector<double>(A.rows(), HUGE_VAL)},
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
    for (int row = 0; row < A.rows(); ++row) {
      for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k) {
        double& least = result.column_exponents[A.columns[k]];
        least = std::min(least, costs_[k] - result.row_exponents[row]);
      }
    }
  }

  /// Returns false if it has not finished within that many visits of entries.
  bool solve(double most_visits) {
    // Entries that are 1 already need no search, and those on the diagonal keep the order as it is.
    for (const bool on_diagonal : {true, false}) {
      for (int row = 0; row < A_.rows(); ++row) {
        for (int k = A_.offsets[row]; k < A_.offsets[row + 1] && column_of_row_[row] < 0; ++k) {
          const int column = A_.columns[k];
          if ((on_diagonal && column != row) || result.row_of_column[column] >= 0 || reduced_cost(row, k) > 0) continue;
          result.row_of_column[column] = row;
          column_of_row_[row] = column;
        }
      }
    }
    for (int row = 0; row < A_.rows() && !result.unmatched; ++row) {
      if (static_cast<double>(visits_) > most_visits) return false;
      if (column_of_row_[row] < 0 && !augment(row)) result.unmatched = row;
    }
    return true;
  }

  Matching result;

 private:
  double reduced_cost(int row, int k) const {
    return std::max(0.0, costs_[k] - result.row_exponents[row] - result.column_exponents[A_.columns[k]]);
  }

  /// Dijkstra's search from a free row to the nearest free column. Returns false if there is none.
  bool augment(int start) {
    using Candidate = std::pair<double, int>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    Candidate nearest_free(HUGE_VAL, -1);
    const auto expand = [&](int row, double distance) {
      for (int k = A_.offsets[row]; k < A_.offsets[row + 1]; ++k) {
        const int column = A_.columns[k];
        const double further = distance + reduced_cost(row, k);
        ++visits_;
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
  std::int64_t visits_ = 0;
  // Of the columns, in the present search.
  std::vector<double> distances_;
  std::vector<int> reached_from_;
  std::vector<bool> is_settled_;
  std::vector<int> touched_;
};

}  // namespace

Matching match_largest(const HostRows& A, const std::vector<double>& sizes) {
  Assignment weighted(A, sizes);
  if (weighted.solve(100 * static_cast<double>(sizes.size()))) return weighted.result;
  Assignment any(A, std::vector<double>(sizes.size(), 1));
  any.solve(HUGE_VAL);
  return any.result;
}

}  // namespace lacuna::detail
