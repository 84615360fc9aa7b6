// The reference of `spgemm --check`: Gustavson's loop on one core, sharing no code with the library.
#pragma once

#include "apps/common/report.hpp"
#include "compare.hpp"
#include "host_csr.hpp"

#include <lacuna/spgemm_options.hpp>

#include <limits>
#include <optional>

namespace lacuna::apps {

template <class Scalar, class Offset>
class SequentialProduct {
 public:
  using Matrix = HostCsr<Scalar, Offset>;

  SequentialProduct(const Matrix& A, const Matrix& B, std::optional<Matrix> mask, const SpgemmOptions& options)
      : A_(operated(A, options.operation_a)),
        B_(operated(B, options.operation_b)),
        mask_(std::move(mask)),
        options_(options),
        places_(B_.cols(), -1) {}

  /// Adds the fields of --check for a result that took `seconds`.
  void check(const Matrix& C, double seconds, Report& report) {
    const Kokkos::Timer timer;
    for (int row = 0; row < A_.rows(); ++row) form_row<false>(row);
    const double reference_seconds = timer.seconds();

    // Whether an overflow ends as an infinity or a NaN depends on how a product and a sum are fused.
    Comparison comparison{.any_not_finite = true};
    for (int row = 0; row < A_.rows(); ++row) {
      form_row<true>(row);
      compare_row(C, row, comparison);
    }
    report.add("check.differing_entries", comparison.differing);
    report.add_check(comparison.passed(), comparison.max_error, seconds, reference_seconds);
  }

 private:
  using Real = RealOf<Scalar>;

  struct Entry {
    int column;
    Scalar sum = Scalar(0);
    double terms = 0;
    long double magnitudes = 0;

    /// How far two roundings of the sum can lie apart.
    double tolerance() const {
      using Limits = std::numeric_limits<Real>;
      return static_cast<double>(2 * (terms + 2) * Limits::epsilon() * (magnitudes + Limits::min()));
    }
  };

  void open(int column) {
    places_[column] = static_cast<int>(entries_.size());
    entries_.push_back({column});
  }

  /// Visits a row of B. Where that is far longer than the mask's, only the mask's columns are looked up in it.
  template <class Visit>
  void visit_factors(int row, const Visit& visit) const {
    const int* const begin = B_.columns().data() + B_.offsets()(row);
    const int* const end = B_.columns().data() + B_.offsets()(row + 1);
    if (!mask_ || end - begin <= 16 * std::ssize(entries_)) return visit_row(B_, row, visit);
    for (const Entry& entry : entries_) {
      const int* const found = std::lower_bound(begin, end, entry.column);
      if (found != end && *found == entry.column) visit(entry.column, B_.values()(found - B_.columns().data()));
    }
  }

  template <bool WithBounds>
  void form_row(int row) {
    entries_.clear();
    if (mask_) visit_row(*mask_, row, [&](int column, const Scalar&) { open(column); });
    visit_row(A_, row, [&](int inner, const Scalar& a) {
      visit_factors(inner, [&](int column, const Scalar& b) {
        if (places_[column] < 0 && mask_) return;
        if (places_[column] < 0) open(column);
        Entry& entry = entries_[places_[column]];
        entry.sum += a * b;
        if (!WithBounds) return;
        entry.terms += 1;
        entry.magnitudes += std::abs(widen(a) * widen(b));
      });
    });
    for (const Entry& entry : entries_) places_[entry.column] = -1;
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.column < b.column; });
  }

  bool is_dropped(double magnitude) const {
    return magnitude < options_.drop_below || (options_.drop_zeros && magnitude <= 0);
  }

  /// An entry that lies within rounding of being dropped may be there or not.
  void compare_row(const Matrix& C, int row, Comparison& comparison) const {
    Offset k = C.offsets()(row);
    const Offset end = C.offsets()(row + 1);
    for (const Entry& entry : entries_) {
      if (k < end && C.columns()(k) == entry.column) {
        const Scalar value = C.values()(k++);
        comparison.add(widen(value), widen(entry.sum), entry.tolerance());
        if (is_dropped(Kokkos::abs(value))) comparison.add_mismatch();
      } else if (!is_dropped(std::max(std::abs(widen(entry.sum)) - entry.tolerance(), 0.0))) {
        comparison.add_mismatch();
      }
    }
    for (; k < end; ++k) comparison.add_mismatch();
  }

  Matrix A_;
  Matrix B_;
  std::optional<Matrix> mask_;
  SpgemmOptions options_;
  std::vector<int> places_;  ///< Of each column among `entries_`, or -1.
  std::vector<Entry> entries_;
};

}  // namespace lacuna::apps
