#include "solve/precondition/scaled_matrix.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"
#include "distributed/neighbors.hpp"
#include "matrix/formats/pattern.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace lacuna::detail {

constexpr int lanczos_steps = 10;
constexpr std::int64_t rows_worth_a_wait = 500000;

/// What Lanczos makes of the matrix. `beside[k]` couples the rows k - 1 and k.
struct Tridiagonal {
  std::array<double, lanczos_steps> on{};
  std::array<double, lanczos_steps + 1> beside{};
  int rows = 0;

  /// By bisection: a shift lies above every eigenvalue if all its pivots are positive.
  double largest_eigenvalue() const {
    double low = 0;
    double high = 0;
    for (int k = 0; k < rows; ++k) high += std::abs(on[k]) + 2 * beside[k];
    for (int halving = 0; halving < 60; ++halving) {
      const double shift = (low + high) / 2;
      double pivot = 1;
      for (int k = 0; k < rows && pivot > 0; ++k) pivot = shift - on[k] - beside[k] * beside[k] / pivot;
      (pivot > 0 ? high : low) = shift;
    }
    return high;
  }
};

/// The passes of Lanczos, in the inner product that is weighted by |D|, under which D^-1 * A is self-adjoint. The
/// coefficients stay on the device, and a step takes one reduction.
template <class Scalar, class Space>
struct LanczosPasses {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;

  /// For the latest vector v, and the product u from which the one before has been taken: (v, v), (v, u) and (u, u).
  using Sums = Several<Scalar, 3>;

  const Passes<Exec> passes;
  const Operator<Scalar, Space>& A;
  const Partition& rows;
  const Scalar* inverse;

  /// It is 0 once nothing but rounding is left of u.
  KOKKOS_FUNCTION static Real beside_diagonal(const Sums& sums) {
    if (sums[0] == Scalar(0)) return 0;
    const Real whole = Kokkos::real(sums[2]) / Kokkos::real(sums[0]);
    const Real left = whole - squared(sums[1] / sums[0]);
    return left > 256 * Kokkos::Experimental::epsilon_v<Real> * whole ? Kokkos::sqrt(left) : 0;
  }

  void start(Scalar* v) const {
    const std::int64_t first = rows.first();
    const auto length = static_cast<Real>(1 / std::sqrt(static_cast<double>(rows.global_size())));
    const Scalar* const weights = inverse;
    passes.update(
        "lacuna::lanczos::start", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
          stripe.each(
              [&](std::int64_t i, Scalar weight) {
                v[i] = length * static_cast<Real>(uniform(first + i) - 0.5) * Kokkos::sqrt(Kokkos::abs(weight));
              },
              weights);
        });
  }

  void project(const Scalar* v, const Scalar* u, Sums* totals) const {
    const Scalar* const weights = inverse;
    passes.template sum<3>(
        "lacuna::lanczos::project", totals->values,
        KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Sums& sums) {
          stripe.each(
              [&](std::int64_t, Scalar a, Scalar b, Scalar weight) {
                const Real size = 1 / Kokkos::abs(weight);
                sums[0] += conjugate(a) * size * a;
                sums[1] += conjugate(a) * size * b;
                sums[2] += conjugate(b) * size * b;
              },
              v, u, weights);
        },
        Heading::down);
    in_step(rows);
    if (rows.ranks().size() > 1) A.dot_hook()(passes.exec(), Vector<Scalar, Space>(totals->values, 3));
  }

  /// Makes u the next vector, and v what its product must lose.
  void advance(const Sums* totals, Scalar* v, Scalar* u) const {
    passes.update(
        "lacuna::lanczos::advance", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
          const Real beside = beside_diagonal(*totals);
          const Scalar part = beside > 0 ? (*totals)[1] / (*totals)[0] : Scalar(0);
          const Real scale = beside > 0 ? 1 / beside : 0;
          stripe.each(
              [&](std::int64_t i, Scalar a, Scalar b) {
                u[i] = scale * (b - part * a);
                v[i] = beside * a;
              },
              v, u);
        });
  }

  /// Of the first `steps` steps. Waits for the instance.
  double largest_ritz_value(const Sums* totals, int steps) const {
    std::array<Sums, lanczos_steps> found;
    copy_bytes<Kokkos::HostSpace, Space>(passes.exec(), found.data(), totals, steps * sizeof(Sums));
    Tridiagonal T;
    for (; T.rows < steps && Kokkos::real(found[T.rows][0]) > 0; ++T.rows) {
      T.on[T.rows] = Kokkos::real(found[T.rows][1] / found[T.rows][0]);
      T.beside[T.rows + 1] = beside_diagonal(found[T.rows]);
    }
    return T.largest_eigenvalue();
  }
};

/// No eigenvalue of D^-1 * A is larger, whatever the units of the rows. `beyond` has what other columns add to a row.
template <class Exec, class Matrix, class Scalar>
double gershgorin_bound(const Exec& exec, const Matrix& A, const Scalar* inverse, const OrZeros<Scalar>& beyond) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  const auto add_row = KOKKOS_LAMBDA(std::int64_t row, Maximum<double> & largest) {
    double sum = Kokkos::abs(inverse[row] * beyond[row]);
    for (auto k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) sum += Kokkos::abs(inverse[row] * values[k]);
    largest.merge({sum});
  };
  return tally_indices<Maximum<double>>("lacuna::lanczos::gershgorin", exec, A.rows(), add_row).value;
}

template <class Scalar, class Space>
ScaledMatrix<Scalar, Space>::ScaledMatrix(const Exec& exec, const InverseDiagonal<Scalar, Space>& of,
                                          const Operator<Scalar, Space>& plan, bool fixed_values)
    : diagonal(of), product(plan), sums_(allocate<Scalar>(exec, "lacuna::lanczos::sums", 3 * lanczos_steps)) {
  for (auto& vectors : work) vectors = {exec, "lacuna::smoother::work", of.rows};
  if (!fixed_values) watch_.emplace(exec, of.matrix.values());
  known_values_ = hash_values(exec);
  in_step(diagonal.rows);
  // A plan may allocate for its first fused product.
  multiply_columns(exec, product, 1, as_vectors(diagonal.values), 0, as_vectors(work[0].one()),
                   {.weights = diagonal.values.data()});
  exec.fence("lacuna::smoother");
}

template <class Scalar, class Space>
void ScaledMatrix<Scalar, Space>::update_values(Refresh<Scalar, Space>& refresh) {
  diagonal.update_values(refresh.call, refresh.exec, refresh.matrix);
  refresh.visit(OperatorAccess::model(product));
  known_values_ = hash_values(refresh.exec);
  estimate_ = 0;
}

template <class Scalar, class Space>
void ScaledMatrix<Scalar, Space>::follow_values(const char* call, const Exec& exec,
                                                OperatorModel<Scalar, Space>& owner) {
  if (!watch_) return;
  const Ranks& ranks = diagonal.rows.ranks();
  const bool changed = ranks.together([&] { return hash_values(exec) != known_values_; });
  if (ranks.sum(std::int64_t{changed}) == 0) return diagonal.refill(exec);
  Refresh<Scalar, Space>{call, exec, diagonal.matrix}.visit(&owner);
}

template <class Scalar, class Space>
double ScaledMatrix<Scalar, Space>::largest_eigenvalue(const Exec& exec) {
  if (estimate_ != 0) return estimate_;
  using Lanczos = LanczosPasses<Scalar, Space>;
  const Scalar* const inverse = diagonal.values.data();
  const Lanczos lanczos{{exec, product.rows()}, product, diagonal.rows, inverse};
  auto* const totals = reinterpret_cast<typename Lanczos::Sums*>(sums_.data());
  // No eigenvalue is larger. It overwrites `spare`.
  const auto bound = [&](const Output& spare) {
    OrZeros<Scalar> ghosts{nullptr};
    if (const auto& spread = diagonal.matrix.spread()) {
      clear_vector(lanczos.passes, spare.data());
      spread->sum_ghost_magnitudes(exec, spare.data());
      ghosts = {spare.data()};
    }
    const double own = diagonal.matrix.visit([&](const auto& A) { return gershgorin_bound(exec, A, inverse, ghosts); });
    return in_step(diagonal.rows).max(own);
  };
  // An estimate that the bound has vouched for holds for as long as it does.
  if (const double kept = std::exchange(vouched_, 0); kept > 0) {
    if (const double most = bound({}); kept <= most && most <= eigenvalue_margin * kept)
      return estimate_ = vouched_ = kept;
  }
  lanczos.start(work[0].one().data());
  for (int k = 0; k < lanczos_steps; ++k) {
    const Output v = work[k % 2].one();
    const Output u = work[1 - k % 2].one();
    multiply_columns(exec, product, 1, as_vectors(v), k == 0 ? 0 : -1, as_vectors(u), {.weights = inverse});
    lanczos.project(v.data(), u.data(), totals + k);
    // On a large grid, half of the steps mostly come within the smoothers' margin of the bound of a dominant diagonal.
    if (2 * (k + 1) == lanczos_steps && !diagonal.matrix.spread() && product.rows() >= rows_worth_a_wait) {
      const double so_far = lanczos.largest_ritz_value(totals, k + 1);
      const double most = so_far <= 2 && eigenvalue_margin * so_far >= 2 ? bound({}) : HUGE_VAL;
      if (eigenvalue_margin * so_far >= most) return estimate_ = vouched_ = std::min((so_far + most) / 2, most);
    }
    if (k + 1 < lanczos_steps) lanczos.advance(totals + k, v.data(), u.data());
  }
  // The eigenvalues' mean is 1. If A is far from symmetric, as rows of other units make it, Lanczos can overshoot
  // without limit. Up to 2, the bound of a dominant diagonal, that is not worth a pass over the matrix.
  const double estimate = std::max(lanczos.largest_ritz_value(totals, lanczos_steps), 1.0);
  return estimate_ = estimate <= 2 ? estimate : std::min(estimate, bound(work[0].one()));
}

#define INSTANTIATE(Scalar, Space, ...) template class ScaledMatrix<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
