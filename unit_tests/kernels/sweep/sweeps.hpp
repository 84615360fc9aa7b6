// Inputs for solves and sweeps, and the sequential loops that they are held to.
#pragma once

#include "device/backend/polling.hpp"
#include "support/plain.hpp"

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/triangular_solve.hpp>

#include <cstring>
#include <limits>
#include <map>
#include <numeric>

namespace lacuna::test {

template <class Exec>
bool runs_pipelined(const Exec&) {
  return detail::progress_of<Exec> != detail::ForwardProgress::in_order;
}

/// All that this backend accepts.
template <class Exec>
std::vector<SweepVariant> sweep_variants(const Exec& exec) {
  std::vector all = {SweepVariant::automatic, SweepVariant::polled, SweepVariant::tiled, SweepVariant::row_blocks,
                     SweepVariant::by_level};
  if (runs_pipelined(exec)) all.push_back(SweepVariant::pipelined);
  return all;
}

/// Every variant in natural order, and multicolour order.
template <class Exec>
std::vector<GaussSeidelOptions> all_sweep_options(const Exec& exec, double relaxation = 1) {
  std::vector<GaussSeidelOptions> all = {{.order = Order::multicolor, .relaxation = relaxation}};
  for (const SweepVariant variant : sweep_variants(exec)) all.push_back({.relaxation = relaxation, .variant = variant});
  return all;
}

inline std::string name_of(const GaussSeidelOptions& options) {
  return options.order == Order::multicolor ? "multicolor" : std::string(to_string(options.variant));
}

using Rows = std::vector<std::map<int, Number>>;

inline PlainCsr from_rows(const Rows& rows) {
  PlainCsr A{static_cast<int>(rows.size()), static_cast<int>(rows.size())};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      A.columns.push_back(column);
      A.values.push_back(value);
    }
    A.offsets.push_back(std::ssize(A.columns));
  }
  return A;
}

/// Calls `visit(column, value)` for the entries of a row.
template <class Visit>
void visit_row(const PlainCsr& A, int row, const Visit& visit) {
  for (std::int64_t k = A.offsets[row]; k < A.offsets[row + 1]; ++k) visit(A.columns[k], A.values[k]);
}

/// A row's entries have `lengths[row]` random columns, so the pattern is unsymmetric. The diagonal dominates, but by so
/// little that each entry of a row of 1000 still shows in single precision.
inline PlainCsr random_square(Random& random, const std::vector<int>& lengths, int reach) {
  const int size = static_cast<int>(lengths.size());
  Rows rows(size);
  for (int row = 0; row < size; ++row) {
    const int first = std::max(0, row - reach);
    const int choices = std::min(size - 1, row + reach) - first + 1;
    double sum = 1;
    for (int entry = 0; entry < lengths[row]; ++entry)
      sum += std::abs(rows[row][first + random.below(choices)] = random.whole());
    rows[row][row] = std::ceil(sum) * random.whole();
  }
  return from_rows(rows);
}

/// Has independent blocks enough for CPU threads to share, which small random patterns have not.
inline PlainCsr shared_by_threads() {
  return to_plain(generate<double>(HostExec(), parse_generator("stencil7:24:unsymmetric")));
}

/// Near or far couplings, and rows that are mostly short with a few of any length.
inline PlainCsr any_square(Random& random) {
  std::vector<int> lengths(1 + random.below(1 << (1 + random.below(11))));
  const int usual = 1 << random.below(6);
  for (int& length : lengths) length = random.below(random.below(40) == 0 ? 1 << random.below(12) : usual + 1);
  return random_square(random, lengths, 1 << random.below(12));
}

/// Each row needs the one before it and the one after it.
inline PlainCsr tridiagonal(int size, Number below, Number diagonal, Number above) {
  PlainCsr A{size, size};
  for (int row = 0; row < size; ++row) {
    for (int column = std::max(0, row - 1); column <= std::min(size - 1, row + 1); ++column) {
      A.columns.push_back(column);
      A.values.push_back(column < row ? below : (column == row ? diagonal : above));
    }
    A.offsets.push_back(std::ssize(A.columns));
  }
  return A;
}

inline std::vector<int> greedy_colors(const PlainCsr& A) {
  const PlainCsr transposed = operated(A, Operation::transpose);
  std::vector<int> colors(A.rows);
  for (int row = 0; row < A.rows; ++row) {
    std::set<int> taken;
    for (const PlainCsr* each : {&A, &transposed}) {
      visit_row(*each, row, [&](int column, Number) {
        if (column < row) taken.insert(colors[column]);
      });
    }
    while (taken.contains(colors[row])) ++colors[row];
  }
  return colors;
}

/// With no b, the in-place form.
inline Numbers sequential_sweeps(const PlainCsr& A, const Numbers* b, Numbers x, const GaussSeidelOptions& options) {
  std::vector<int> order(A.rows);
  std::iota(order.begin(), order.end(), 0);
  if (options.order == Order::multicolor) {
    const auto colors = greedy_colors(A);
    std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return colors[i] < colors[j]; });
  }
  const auto update = [&](int row) {
    Number sum = b == nullptr ? x[row] : (*b)[row];
    Number diagonal = 0;
    visit_row(A, row, [&](int column, Number value) { column == row ? diagonal = value : sum -= value * x[column]; });
    x[row] = (1 - options.relaxation) * x[row] + options.relaxation * sum / diagonal;
  };
  for (int sweep = 0; sweep < options.sweeps; ++sweep) {
    if (options.direction != Direction::backward) std::for_each(order.begin(), order.end(), update);
    if (options.direction != Direction::forward) std::for_each(order.rbegin(), order.rend(), update);
  }
  return x;
}

inline Numbers sequential_solve(const PlainCsr& given, Numbers x, const TriangularOptions& options) {
  const PlainCsr A = operated(given, options.operation);
  const bool lower = (options.triangle == Triangle::lower) == (options.operation == Operation::none);
  for (int place = 0; place < A.rows; ++place) {
    const int row = lower ? place : A.rows - 1 - place;
    Number diagonal = 1;
    visit_row(A, row, [&](int column, Number value) {
      if (column == row && options.diagonal == Diagonal::stored) diagonal = value;
      if (lower ? column < row : column > row) x[row] -= value * x[column];
    });
    x[row] /= diagonal;
  }
  return x;
}

inline int count_levels(const PlainCsr& A, Triangle triangle) {
  std::vector<int> levels(A.rows);
  for (int place = 0; place < A.rows; ++place) {
    const int row = triangle == Triangle::lower ? place : A.rows - 1 - place;
    int highest = 0;
    // The rows that have not been reached are still at 0.
    visit_row(A, row, [&](int column, Number) { highest = std::max(highest, levels[column]); });
    levels[row] = highest + 1;
  }
  return levels.empty() ? 0 : *std::max_element(levels.begin(), levels.end());
}

/// To a few dozen roundings of the largest element.
template <class Scalar>
testing::AssertionResult near(const Numbers& found, const Numbers& expected) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << found.size() << " elements";
  double largest = 0;
  for (const Number each : expected) largest = std::max(largest, std::abs(each));
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) <= 64 * std::numeric_limits<RealOf<Scalar>>::epsilon() * largest)) {
      return testing::AssertionFailure() << "element " << i << " is " << found[i] << ", not " << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

template <class Matrix>
struct SweepTest : MatrixTest<Matrix> {
  using Scalar = typename Matrix::scalar_type;
  using Space = typename Matrix::memory_space;
  using Solve = TriangularSolve<Scalar, Space, int, typename Matrix::offset_type>;
  using Smoother = GaussSeidel<Scalar, Space, int, typename Matrix::offset_type>;

  /// `apply` of either plan, on a poisoned x.
  template <class Plan, class... More>
  Numbers applied(const Plan& plan, const Numbers& b, More... more) const {
    const auto x = this->vector(Numbers(b.size(), NAN));
    plan.apply(this->exec, this->vector(b), x, more...);
    return download(x);
  }

  /// With no b, in place.
  template <class... More>
  Numbers swept(const Smoother& plan, const Numbers* b, const Numbers& guess, More... more) const {
    const auto x = this->vector(guess);
    plan.sweep(this->exec, b == nullptr ? x : this->vector(*b), x, more...);
    return download(x);
  }

  static testing::AssertionResult matches(const Numbers& found, const Numbers& expected) {
    return near<Scalar>(found, expected);
  }
};

}  // namespace lacuna::test
