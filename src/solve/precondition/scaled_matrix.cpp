#include "solve/precondition/scaled_matrix.hpp"

#include "device/hash.hpp"
#include "device/instantiate.hpp"
#include "device/passes.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace lacuna::detail {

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
template <class Exec, class Scalar>
struct LanczosPasses {
  using Real = RealOf<Scalar>;

  /// Fills v, and returns its norm.
  static double start(const Passes<Exec>& passes, const Scalar* inverse, Scalar* v, Scalar* sums) {
    passes.template sum<1>(
        "lacuna::lanczos::start", sums, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sum) {
          stripe.each(
              [&](std::int64_t i, Scalar weight) {
                const auto draw = static_cast<Real>(uniform(i) - 0.5);
                v[i] = draw * Kokkos::sqrt(Kokkos::abs(weight));
                sum[0] += draw * draw;
              },
              inverse);
        });
    return std::sqrt(Kokkos::real(fetch(passes.exec(), sums)));
  }

  /// Takes from u its part along the unit vector `scale * v`. Returns that part, and the squared norm of what is left.
  static Several<Scalar, 2> orthogonalize(const Passes<Exec>& passes, const Scalar* inverse, Real scale,
                                          const Scalar* v, Scalar* u, Scalar* sums) {
    passes.template sum<1>(
        "lacuna::lanczos::project", sums,
        KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 1>& sum) {
          stripe.each([&](std::int64_t, Scalar a, Scalar b,
                          Scalar weight) { sum[0] += conjugate(a) * (scale / Kokkos::abs(weight)) * b; },
                      v, u, inverse);
        },
        Heading::down);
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
    return fetch(passes.exec(), reinterpret_cast<const Several<Scalar, 2>*>(sums));
  }
};

struct LargestSum {
  double value = 0;

  KOKKOS_FUNCTION void merge(const LargestSum& other) { value = other.value > value ? other.value : value; }
};

/// No eigenvalue of D^-1 * A is larger, whatever the units of the rows.
template <class Exec, class Matrix, class Scalar>
double gershgorin_bound(const Exec& exec, const Matrix& A, const Scalar* inverse) {
  const auto pattern = pattern_of(A);
  const Scalar* const values = A.values().data();
  const auto add_row = KOKKOS_LAMBDA(std::int64_t row, LargestSum & largest) {
    double sum = 0;
    for (auto k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) sum += Kokkos::abs(inverse[row] * values[k]);
    largest.merge({sum});
  };
  return tally_indices<LargestSum>("lacuna::lanczos::gershgorin", exec, A.rows(), add_row).value;
}

template <class Scalar, class Space, class Index, class Offset>
ScaledMatrix<Scalar, Space, Index, Offset>::ScaledMatrix(const char* call, const Exec& exec, const Matrix& A,
                                                         const SpmvOptions& options)
    : diagonal(call, exec, A),
      plan(exec, A, options),
      work{allocate<Scalar>(exec, "lacuna::smoother::work", A.rows()),
           allocate<Scalar>(exec, "lacuna::smoother::work", A.rows())},
      sums(allocate<Scalar>(exec, "lacuna::lanczos::sums", 2)) {
  if (!options.fixed_values) known_values = watch.emplace(exec, A.values()).read(exec, A.values());
  // A plan may allocate for its first fused product.
  plan.apply(exec, Scalar(1), diagonal.values, Scalar(0), work[0], {.weights = diagonal.values});
  exec.fence("lacuna::smoother");
}

template <class Scalar, class Space, class Index, class Offset>
void ScaledMatrix<Scalar, Space, Index, Offset>::update_values(const char* call, const Exec& exec, const Matrix& A) {
  diagonal.update_values(call, exec, A);
  plan.update_values(exec, A);
  if (watch) known_values = watch->read(exec, A.values());
}

template <class Scalar, class Space, class Index, class Offset>
double ScaledMatrix<Scalar, Space, Index, Offset>::estimate_largest_eigenvalue(const Exec& exec) const {
  using Real = RealOf<Scalar>;
  using Lanczos = LanczosPasses<Exec, Scalar>;
  const Passes passes(exec, matrix().rows());
  const Scalar* const inverse = diagonal.values.data();
  Tridiagonal T;
  // The vectors are left at the length that they come out with, and the next product makes up for it.
  double norm = Lanczos::start(passes, inverse, work[0].data(), sums.data());
  double earlier_norm = 0;
  for (int k = 0; k < lanczos_steps && norm > 0; ++k) {
    const Output& v = work[k % 2];
    const Output& u = work[1 - k % 2];
    const auto scale = static_cast<Real>(1 / norm);
    plan.apply(exec, Scalar(scale), v, Scalar(static_cast<Real>(k == 0 ? 0 : -norm / earlier_norm)), u,
               {.weights = diagonal.values});
    const auto found = Lanczos::orthogonalize(passes, inverse, scale, v.data(), u.data(), sums.data());
    earlier_norm = std::exchange(norm, std::sqrt(Kokkos::real(found[1])));
    T.on[k] = Kokkos::real(found[0]);
    T.beside[k + 1] = norm;
    ++T.rows;
    if (norm < std::sqrt(std::numeric_limits<Real>::epsilon())) break;
  }
  // The eigenvalues' mean is 1. If A is far from symmetric, as rows of other units make it, Lanczos can overshoot
  // without limit. Up to 2, the bound of a dominant diagonal, that is not worth a pass over the matrix.
  const double estimate = std::max(T.largest_eigenvalue(), 1.0);
  return estimate <= 2 ? estimate : std::min(estimate, gershgorin_bound(exec, matrix(), inverse));
}

template <class Scalar, class Space, class Index, class Offset>
void ScaledMatrix<Scalar, Space, Index, Offset>::relax(const Exec& exec, const Polynomial& polynomial, const Input& b,
                                                       Output& x, Output& other, bool from_zero) const {
  const auto real = [](double value) { return static_cast<RealOf<Scalar>>(value); };
  const double middle = (polynomial.upper + polynomial.lower) / 2;
  const double spread = (polynomial.upper - middle) / middle;
  double rho = spread;
  for (int step = 0; step < polynomial.degree; ++step, std::swap(x, other)) {
    // The three-term form, next = x + momentum * (x - previous) + length * D^-1 * (b - A * x), is one fused product.
    const double gain = step == 0 ? 1 : 2 / (2 - spread * rho);
    const double momentum = gain - 1;
    const auto length = real(gain / middle);
    if (step > 0) rho = spread * gain / 2;
    if (from_zero && step == 0) {
      scale_vector<Exec, Scalar>(Passes(exec, matrix().rows()), length, diagonal.values.data(), b.data(), other.data());
      continue;
    }
    plan.apply(exec, Scalar(-length), x, Scalar(real(from_zero && step == 1 ? 0 : -momentum)), other,
               {.b = b, .gamma = length, .weights = diagonal.values, .z = x, .delta = real(gain)});
  }
}

#define INSTANTIATE(Scalar, Space, Index, Offset) template struct ScaledMatrix<Scalar, Space, Index, Offset>;
LACUNA_FOR_EACH_CSR(INSTANTIATE)

}  // namespace lacuna::detail
