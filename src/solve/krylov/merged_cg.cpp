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
void run_merged_cg(Cycle<Scalar, Space>& cycle) {
  const auto& passes = cycle.passes;
  const auto r = cycle.workspace.vector(0);
  const auto p = cycle.workspace.vector(2);
  const auto s = cycle.workspace.vector(3);
  const auto z = cycle.workspace.vector(4);
  const auto w = cycle.workspace.vector(5);
  MergedScalars<Scalar> scalars{cycle.scalars(), cycle.scalars() + MergedScalars<Scalar>::count};
  const auto measure = [&] {
    if (cycle.M) {
      cycle.precondition(r, z, w);
    } else {
      // Without a preconditioner, the steps would be set by the largest rows alone.
      scale_vector<ExecutionSpaceOf<Space>, Scalar>(
          passes, 1, cycle.badly_scaled ? cycle.workspace.weights().data() : nullptr, r.data(), z.data());
    }
    cycle.product(z, w);
    merged_measure(passes, r.data(), z.data(), w.data(), scalars.now);
    cycle.combine(scalars.now, 3);
  };

  clear_vector(Passes(passes.exec(), merged_cg_workspace().scalars), cycle.scalars());
  for (const auto& direction : {p, s}) clear_vector(passes, direction.data());
  measure();
  do {
    merged_descend(passes, scalars, z.data(), w.data(), p.data(), s.data(), r.data());
    std::swap(scalars.before, scalars.now);
    measure();
    merged_advance(passes, scalars, 1 / cycle.scale, p.data(), cycle.x, cycle.workspace.mailbox.open());
  } while (cycle.goes_on());
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(run_merged_cg<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
