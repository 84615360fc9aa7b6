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

/// The passes of Lanczos, in the inner product that is weighted by |D|, under which D^-1 * A is self-adjoint.
template <class Scalar, class Space>
struct LanczosPasses {
  using Exec = ExecutionSpaceOf<Space>;
  using Real = RealOf<Scalar>;

  const Passes<Exec> passes;
  const Operator<Scalar, Space>& A;
  const Partition& rows;

  void combine(Scalar* share) const {
    in_step(rows);
    if (rows.ranks().size() > 1) A.dot_hook()(passes.exec(), Vector<Scalar, Space>(share, 1));
  }

  /// Fills v, and returns its norm.
  double start(const Scalar* inverse, Scalar* v, Scalar* sums) const {
    const std::int64_t first = rows.first();
    passes.template sum<1>(
        "lacuna::lanczos::start", sums, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sum) {
          stripe.each(
              [&](std::int64_t i, Scalar weight) {
                const auto draw = static_cast<Real>(uniform(first + i) - 0.5);
                v[i] = draw * Kokkos::sqrt(Kokkos::abs(weight));
                sum[0] += draw * draw;
              },
              inverse);
        });
    combine(sums);
    return std::sqrt(Kokkos::real(fetch(passes.exec(), sums)));
  }

  /// Takes from u its part along the unit vector `scale * v`. Returns that part, and the squared norm of what is left.
  Several<Scalar, 2> orthogonalize(const Scalar* inverse, Real scale, const Scalar* v, Scalar* u, Scalar* sums) const {
    passes.template sum<1>(
        "lacuna::lanczos::project", sums,
        KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sum) {
          stripe.each([&](std::int64_t, Scalar a, Scalar b,
                          Scalar weight) { sum[0] += conjugate(a) * (scale / Kokkos::abs(weight)) * b; },
                      v, u, inverse);
        },
        Heading::down);
    combine(sums);
    passes.template sum<1>(
        "lacuna::lanczos::subtract", sums + 1, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sum) {
          const Scalar part = scale * sums[0];
          stripe.each(
              [&](std::int64_t i, Scalar a, Scalar b, Scalar weight) {
                const Scalar left = b - part * a;
                u[i] = left;
                sum[0] += conjugate(left) * (1 / Kokkos::abs(weight)) * left;
              },
              v, u, inverse);
        });
    combine(sums + 1);
    return fetch(passes.exec(), reinterpret_cast<const Several<Scalar, 2>*>(sums));
  }
};

struct LargestSum {
  double value = 0;

  KOKKOS_FUNCTION void merge(const LargestSum& other) { value = other.value > value ? other.value : value; }
};

/// No eigenvalue of D^-1 * A is larger, whatever the units of the rows. `beyond` has what other columns add to a row.
template <class Exec, class Matrix, class Scalar>
double gershgorin_bound(const Exec& exec, const Matrix& A, const Scalar* inverse, const OrZeros<Scalar>& beyond) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  const auto add_row = KOKKOS_LAMBDA(std::int64_t row, LargestSum & largest) {
    double sum = Kokkos::abs(inverse[row] * beyond[row]);
    for (auto k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) sum += Kokkos::abs(inverse[row] * values[k]);
    largest.merge({sum});
  };
  return tally_indices<LargestSum>("lacuna::lanczos::gershgorin", exec, A.rows(), add_row).value;
}

template <class Scalar, class Space>
ScaledMatrix<Scalar, Space>::ScaledMatrix(const Exec& exec, const InverseDiagonal<Scalar, Space>& of,
                                          const Operator<Scalar, Space>& plan, bool fixed_values)
    : diagonal(of), product(plan), sums_(allocate<Scalar>(exec, "lacuna::lanczos::sums", 2)) {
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
  using Real = RealOf<Scalar>;
  const LanczosPasses<Scalar, Space> lanczos{{exec, product.rows()}, product, diagonal.rows};
  const Scalar* const inverse = diagonal.values.data();
  Tridiagonal T;
  // The vectors are left at the length that they come out with, and the next product makes up for it.
  double norm = lanczos.start(inverse, work[0].one().data(), sums_.data());
  double earlier_norm = 0;
  for (int k = 0; k < lanczos_steps && norm > 0; ++k) {
    const Output v = work[k % 2].one();
    const Output u = work[1 - k % 2].one();
    const auto scale = static_cast<Real>(1 / norm);
    multiply_columns(exec, product, scale, as_vectors(v), static_cast<Real>(k == 0 ? 0 : -norm / earlier_norm),
                     as_vectors(u), {.weights = inverse});
    const auto found = lanczos.orthogonalize(inverse, scale, v.data(), u.data(), sums_.data());
    earlier_norm = std::exchange(norm, std::sqrt(Kokkos::real(found[1])));
    T.on[k] = Kokkos::real(found[0]);
    T.beside[k + 1] = norm;
    ++T.rows;
    if (norm < std::sqrt(std::numeric_limits<Real>::epsilon())) break;
  }
  // The eigenvalues' mean is 1. If A is far from symmetric, as rows of other units make it, Lanczos can overshoot
  // without limit. Up to 2, the bound of a dominant diagonal, that is not worth a pass over the matrix.
  const double estimate = std::max(T.largest_eigenvalue(), 1.0);
  if (estimate <= 2) return estimate_ = estimate;
  OrZeros<Scalar> ghosts{nullptr};
  if (const auto& spread = diagonal.matrix.spread()) {
    clear_vector(lanczos.passes, work[0].one().data());
    spread->sum_ghost_magnitudes(exec, work[0].one().data());
    ghosts = {work[0].one().data()};
  }
  const double bound = diagonal.matrix.visit([&](const auto& A) { return gershgorin_bound(exec, A, inverse, ghosts); });
  return estimate_ = std::min(estimate, in_step(diagonal.rows).max(bound));
}

#define INSTANTIATE(Scalar, Space, ...) template class ScaledMatrix<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
