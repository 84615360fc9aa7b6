// The reference of `symgs --check` and `trsv --check`: the textbook loop on one core, sharing no code with the library.
#pragma once

#include "apps/common/report.hpp"
#include "compare.hpp"
#include "host_csr.hpp"
#include "vectors.hpp"

#include <lacuna/sweep_options.hpp>

#include <limits>
#include <numeric>
#include <vector>

namespace lacuna::apps {

/// The triangle that the options name, operated on, and without its diagonal if that is to be ones.
template <class Scalar, class Offset>
HostCsr<Scalar, Offset> select_triangle(const HostCsr<Scalar, Offset>& A, const TriangularOptions& options) {
  const auto triangle = collect<Scalar, Offset>(A.rows(), A.cols(), [&](const auto& add) {
    visit_entries(A, [&](int row, int column, const Scalar& value) {
      if (column == row ? options.diagonal != Diagonal::unit
                        : (column < row) == (options.triangle == Triangle::lower)) {
        add(row, column, value);
      }
    });
  });
  return operated(triangle, options.operation);
}

/// The rows by colour, each having taken the least that no earlier neighbour in A + A^T has.
template <class Scalar, class Offset>
std::vector<int> order_by_color(const HostCsr<Scalar, Offset>& A) {
  const auto earlier = collect<Scalar, Offset>(A.rows(), A.cols(), [&](const auto& add) {
    visit_entries(A, [&](int row, int column, const Scalar& value) {
      if (row != column) add(std::max(row, column), std::min(row, column), value);
    });
  });
  std::vector<int> colors(A.rows());
  std::vector<int> barred_for(A.rows(), -1);
  for (int row = 0; row < A.rows(); ++row) {
    visit_row(earlier, row, [&](int neighbor, const Scalar&) { barred_for[colors[neighbor]] = row; });
    while (barred_for[colors[row]] == row) ++colors[row];
  }
  std::vector<int> order(A.rows());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return colors[i] < colors[j]; });
  return order;
}

/// A diagonal element that is not stored counts as 1.
template <class Scalar, class Offset>
struct SequentialSweeps {
  using Real = RealOf<Scalar>;
  using Host = Vector<Scalar, Kokkos::HostSpace>;
  template <class Part>
  using Number = std::conditional_t<is_complex<Scalar>, std::complex<Part>, Part>;

  HostCsr<Scalar, Offset> A;
  Host b;
  Host guess;
  GaussSeidelOptions options;
  bool in_place = false;

  bool has_finite_input() const { return all_finite(A.values()) && all_finite(b) && all_finite(guess); }

  /// Adds the fields of --check for a result that took `seconds`.
  void check(const Host& result, double seconds, Report& report) const {
    const auto order = options.order == Order::multicolor ? order_by_color(A) : std::vector<int>();
    auto plain = start<Real>();
    const Kokkos::Timer timer;
    for_each_row(order, [&](int row) { update<Real>(row, plain); });
    const double reference_seconds = timer.seconds();

    // A second run, in a higher precision, carries a bound on how far rounding can move each element.
    using Higher = std::conditional_t<std::is_same_v<Real, float>, double, long double>;
    auto precise = start<Higher>();
    std::vector<Rounding> roundings(plain.size());
    for_each_row(order, [&](int row) {
      roundings[row] = bound_rounding(row, precise, roundings);
      update<Higher>(row, precise);
    });
    // Where terms cancel row after row, that bound grows until it would pass anything. So it is capped at half the
    // digits of a row's terms, or if the matrix is too ill-conditioned for that, at a multiple of the plain loop's own
    // error.
    double share = std::sqrt(epsilon);
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const auto own_error = static_cast<double>(std::abs(Number<Higher>(plain[i]) - precise[i]));
      const auto own_share = static_cast<double>(own_error / (roundings[i].terms + smallest));
      if (std::isfinite(own_share)) share = std::max(share, 100 * own_share);
    }

    // Whether an overflow ends as an infinity or a NaN depends on the order of a sum.
    Comparison comparison{.any_not_finite = true};
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const auto tolerance =
          static_cast<double>(std::fmin(2 * roundings[i].bound, share * (roundings[i].terms + smallest)));
      comparison.add(widen(result(i)), Number<double>(plain[i]), tolerance);
    }
    report.add("check.differing_entries", comparison.differing);
    report.add_check(comparison.passed(), comparison.max_error, seconds, reference_seconds);
  }

 private:
  static constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  static constexpr double smallest = std::numeric_limits<Real>::min();

  /// In a wider range than the elements, since magnitudes can overflow where terms cancel.
  struct Rounding {
    long double terms = 0;  ///< The sum of the magnitudes of what an element is the sum of.
    long double bound = 0;
  };

  template <class Part>
  static Number<Part> as(const Scalar& value) {
    if constexpr (is_complex<Scalar>) {
      return {value.real(), value.imag()};
    } else {
      return value;
    }
  }

  template <class Part>
  std::vector<Number<Part>> start() const {
    std::vector<Number<Part>> x(guess.size());
    std::transform(guess.data(), guess.data() + guess.size(), x.begin(), as<Part>);
    return x;
  }

  template <class Visit>
  void for_each_row(const std::vector<int>& order, const Visit& visit) const {
    for (int sweep = 0; sweep < options.sweeps; ++sweep) {
      for (int i = options.direction == Direction::backward ? A.rows() : 0; i < A.rows(); ++i)
        visit(order.empty() ? i : order[i]);
      for (int i = options.direction == Direction::forward ? 0 : A.rows(); i-- > 0;)
        visit(order.empty() ? i : order[i]);
    }
  }

  template <class Part>
  void update(int row, std::vector<Number<Part>>& x) const {
    Number<Part> sum = in_place ? x[row] : as<Part>(b(row));
    Number<Part> diagonal = 1;
    for (Offset k = A.offsets()(row); k < A.offsets()(row + 1); ++k) {
      if (A.columns()(k) == row) {
        diagonal = as<Part>(A.values()(k));
      } else {
        sum -= as<Part>(A.values()(k)) * x[A.columns()(k)];
      }
    }
    const Part relaxation = static_cast<Real>(options.relaxation);
    x[row] = relaxation == 1 ? sum / diagonal : (1 - relaxation) * x[row] + relaxation * (sum / diagonal);
  }

  /// Of the row's next value, given those of the values that it reads.
  template <class Vector>
  Rounding bound_rounding(int row, const Vector& x, const std::vector<Rounding>& roundings) const {
    Rounding sum;
    const auto add = [&](Rounding& to, double factor, int i) {
      to.terms += factor * static_cast<long double>(std::abs(x[i]));
      to.bound += factor * roundings[i].bound;
    };
    if (in_place) {
      add(sum, 1, row);
    } else {
      sum.terms = std::abs(widen(b(row)));
    }
    double diagonal = 1;
    for (Offset k = A.offsets()(row); k < A.offsets()(row + 1); ++k) {
      const double size = std::abs(widen(A.values()(k)));
      if (A.columns()(k) == row) {
        diagonal = size;
      } else {
        add(sum, size, A.columns()(k));
      }
    }
    // With `smallest` for what underflow loses.
    Rounding next{options.relaxation * (sum.terms + smallest) / diagonal, options.relaxation * sum.bound / diagonal};
    if (options.relaxation != 1) add(next, std::abs(1 - options.relaxation), row);
    next.bound +=
        (static_cast<double>(A.offsets()(row + 1) - A.offsets()(row)) + 8) * epsilon * (next.terms + smallest);
    return next;
  }
};

}  // namespace lacuna::apps
