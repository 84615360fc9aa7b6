// Conjugate gradients in the form of Chronopoulos and Gear. It multiplies z = M * r in place of the direction p, and
// has recurrences for A * p and for (p, A p). So all sums of an iteration are known at once, and one reduction serves.
#include "device/instantiate.hpp"
#include "solve/krylov/cycle.hpp"

namespace lacuna::detail {

/// The device scalars of two iterations: (r, z), (r, r), (z, A z), and the (p, A p) and step length that follow.
template <class Scalar>
struct MergedScalars {
  using Real = RealOf<Scalar>;
  static constexpr int count = 5;

  Scalar* before;  ///< All zero in the first iteration.
  Scalar* now;

  struct Step {
    Real beta;
    Real curvature;
    Real alpha;
    double failure;  ///< What to post, or 0.
  };

  KOKKOS_FUNCTION Step step() const {
    const Real rho = Kokkos::real(now[0]);
    const Real last = Kokkos::real(before[4]);
    const Real beta = last == 0 ? 0 : rho / Kokkos::real(before[0]);
    const Real curvature = Kokkos::real(now[2]) - beta * beta * Kokkos::real(before[3]);
    if (!is_finite(rho) || !is_finite(curvature)) return {0, 0, 0, posted_not_finite};
    const Real alpha = rho / curvature;
    // With A and M definite, of either sign, all steps have the same sign.
    if (alpha == 0 || !is_finite(alpha) || (last != 0 && (last < 0) != (alpha < 0))) return {0, 0, 0, posted_breakdown};
    return {beta, curvature, alpha, 0};
  }
};

template <class Exec, class Scalar>
void merged_measure(const Passes<Exec>& passes, const Scalar* r, const Scalar* z, const Scalar* w, Scalar* totals) {
  passes.template sum<3>(
      "lacuna::merged_cg::measure", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 3>& sums) {
        stripe.each(
            [&](std::int64_t, Scalar residual, Scalar value, Scalar product) {
              sums[0] += conjugate(residual) * value;
              sums[1] += squared(residual);
              sums[2] += conjugate(value) * product;
            },
            r, z, w);
      },
      Heading::down);
}

/// p = z + beta * p, s = w + beta * s and r -= alpha * s. It leaves the step beside the sums. One that cannot be made
/// has the length 0, and what to post in place of its curvature.
template <class Exec, class Scalar>
void merged_descend(const Passes<Exec>& passes, const MergedScalars<Scalar>& scalars, const Scalar* z, const Scalar* w,
                    Scalar* p, Scalar* s, Scalar* r) {
  passes.update(
      "lacuna::merged_cg::descend", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const auto step = scalars.step();
        if (stripe.leads) {
          scalars.now[3] = step.failure != 0 ? static_cast<RealOf<Scalar>>(step.failure) : step.curvature;
          scalars.now[4] = step.alpha;
        }
        stripe.each(
            [&](std::int64_t i, Scalar value, Scalar product, Scalar direction, Scalar image, Scalar residual) {
              image = product + step.beta * image;
              p[i] = value + step.beta * direction;
              s[i] = image;
              r[i] = residual - step.alpha * image;
            },
            z, w, p, s, r);
      });
}

/// x += alpha * p, once the next sums have shown that all ranks are still in step. They are in `now`.
template <class Exec, class Scalar>
void merged_advance(const Passes<Exec>& passes, const MergedScalars<Scalar>& scalars, RealOf<Scalar> unscale,
                    const Scalar* p, Scalar* x, double* mailbox) {
  passes.update(
      "lacuna::merged_cg::advance", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const auto alpha = Kokkos::real(scalars.before[4]);
        if (alpha == 0 || !is_finite(scalars.now[1])) {
          if (stripe.leads)
            store_fresh(mailbox, alpha == 0 ? double{Kokkos::real(scalars.before[3])} : double{posted_not_finite});
          return;
        }
        if (stripe.leads) post_norm(mailbox, Kokkos::real(scalars.now[1]));
        stripe.each(
            [&](std::int64_t i, Scalar direction, Scalar solution) { x[i] = solution + unscale * (alpha * direction); },
            p, x);
      });
}

template <class Scalar, class Space>
void run_merged_cg(Lockstep<Scalar, Space>& columns) {
  enum Place : int { r = 0, p = 2, s, z, w };
  int before = 0;
  int now = MergedScalars<Scalar>::count;
  const auto scalars = [&](const Cycle<Scalar, Space>* of) {
    return MergedScalars<Scalar>{of->scalars() + before, of->scalars() + now};
  };
  const auto at = [](const Cycle<Scalar, Space>* of, int place) { return of->vector(place).data(); };
  const auto& any = columns.any();
  const auto& passes = any.passes;
  // Without a preconditioner, the steps would be set by the largest rows alone.
  const Scalar* const weights = any.badly_scaled ? any.workspace.weights().data() : nullptr;
  const auto measure = [&] {
    if (columns.precondition(r, z, w) != z) {
      for (const auto* const each : columns) scale_vector(passes, 1, weights, at(each, r), at(each, z));
    }
    columns.product(z, w);
    for (const auto* const each : columns)
      merged_measure(passes, at(each, r), at(each, z), at(each, w), scalars(each).now);
    columns.combine(now, 3);
  };

  for (const auto* const each : columns) {
    clear_vector(Passes(passes.exec(), merged_cg_workspace().scalars), each->scalars());
    for (const int direction : {p, s}) clear_vector(passes, at(each, direction));
  }
  measure();
  do {
    for (const auto* const each : columns)
      merged_descend(passes, scalars(each), at(each, z), at(each, w), at(each, p), at(each, s), at(each, r));
    std::swap(before, now);
    measure();
    for (auto* const each : columns)
      merged_advance(passes, scalars(each), 1 / each->scale, at(each, p), each->x, each->workspace.mailbox.open());
  } while (columns.goes_on());
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(run_merged_cg<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
