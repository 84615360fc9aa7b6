// Conjugate gradients. x is updated in the pass that reads p anyway, and a preconditioner that acts element by element
// is applied wherever z = M * r is needed, so that z is never stored.
#include "device/instantiate.hpp"
#include "solve/krylov/cycle.hpp"

#include <cmath>

namespace lacuna::detail {

/// The device scalars of one iteration. What it leaves for the next lies in one of two places, which take turns.
template <class Scalar>
struct CgScalars {
  using Real = RealOf<Scalar>;

  Scalar* curvature;  ///< (p, A p)
  Scalar* before;     ///< (r, z), (r, r) and the step length.
  Scalar* after;

  struct Step {
    Real alpha;
    double failure;  ///< What to post, or 0.
  };

  KOKKOS_FUNCTION Step step() const {
    const Real rho = Kokkos::real(before[0]);
    const Real denominator = Kokkos::real(*curvature);
    if (!is_finite(rho) || !is_finite(denominator)) return {0, posted_not_finite};
    const Real alpha = rho / denominator;
    // With A and M definite, of either sign, all steps have the same sign.
    const Real last = Kokkos::real(before[2]);
    if (alpha == 0 || !is_finite(alpha) || (last != 0 && (last < 0) != (alpha < 0))) return {0, posted_breakdown};
    return {alpha, 0};
  }

  /// Once r has been updated. Returns whether the iteration can be completed, and posts unless `mailbox` is null.
  KOKKOS_FUNCTION bool conclude(const Step& taken, double* mailbox) const {
    if (mailbox != nullptr && taken.failure != 0) store_fresh(mailbox, taken.failure);
    if (mailbox != nullptr && taken.failure == 0) post_norm(mailbox, Kokkos::real(after[1]));
    return taken.failure == 0 && is_finite(after[1]);
  }
};

/// The sums (r, weights .* z) and (r, r).
template <class Exec, class Scalar>
void cg_measure(const Passes<Exec>& passes, const Scalar* r, const Scalar* weights, const Scalar* z, Scalar* totals) {
  passes.template sum<2>(
      "lacuna::cg::measure", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 2>& sums) {
        stripe.each(
            [&](std::int64_t, Scalar residual, Scalar weight, Scalar value) {
              sums[0] += conjugate(residual) * (weight * value);
              sums[1] += squared(residual);
            },
            r, OrOnes<Scalar>{weights}, z);
      },
      Heading::down);
}

/// r -= alpha * q, with the sums (r, weights .* r) and (r, r).
template <class Exec, class Scalar>
void cg_descend(const Passes<Exec>& passes, const CgScalars<Scalar>& scalars, const Scalar* q, const Scalar* weights,
                Scalar* r) {
  passes.template sum<2>(
      "lacuna::cg::descend", scalars.after,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 2>& sums) {
        const auto alpha = scalars.step().alpha;
        stripe.each(
            [&](std::int64_t i, Scalar residual, Scalar product, Scalar weight) {
              residual -= alpha * product;
              r[i] = residual;
              sums[0] += weight * squared(residual);
              sums[1] += squared(residual);
            },
            r, q, OrOnes<Scalar>{weights});
      },
      Heading::down);
}

template <class Exec, class Scalar>
void cg_post(const Exec& exec, const CgScalars<Scalar>& scalars, double* mailbox) {
  Passes(exec, 0).update(
      "lacuna::cg::post", KOKKOS_LAMBDA(const StripeOf<Exec>&) { scalars.conclude(scalars.step(), mailbox); });
}

/// x += alpha * p and p = weights .* z + beta * p.
template <class Exec, class Scalar>
void cg_advance(const Passes<Exec>& passes, const CgScalars<Scalar>& scalars, const Scalar* weights, const Scalar* z,
                RealOf<Scalar> unscale, Scalar* p, Scalar* x, double* mailbox) {
  passes.update(
      "lacuna::cg::advance", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const auto step = scalars.step();
        if (!scalars.conclude(step, stripe.leads ? mailbox : nullptr)) return;
        if (stripe.leads) scalars.after[2] = step.alpha;
        const auto beta = Kokkos::real(scalars.after[0]) / Kokkos::real(scalars.before[0]);
        stripe.each(
            [&](std::int64_t i, Scalar direction, Scalar solution, Scalar weight, Scalar value) {
              x[i] = solution + unscale * (step.alpha * direction);
              p[i] = weight * value + beta * direction;
            },
            p, x, OrOnes<Scalar>{weights}, z);
      });
}

template <class Scalar, class Space>
void run_cg(Lockstep<Scalar, Space>& columns) {
  enum Place : int { r, q, p };
  constexpr int curvature = 0;
  int before = 2;
  int after = 5;
  const auto scalars = [&](const Cycle<Scalar, Space>* of) {
    return CgScalars<Scalar>{of->scalars() + curvature, of->scalars() + before, of->scalars() + after};
  };
  const auto at = [](const Cycle<Scalar, Space>* of, int place) { return of->vector(place).data(); };
  const auto& any = columns.any();
  const auto& passes = any.passes;
  // Without a preconditioner, the steps would be set by the largest rows alone.
  const Scalar* const by_default = any.badly_scaled ? any.workspace.weights().data() : nullptr;
  const Scalar* const weights = any.M ? OperatorAccess::model(any.M)->weights() : by_default;
  const bool stores_z = any.M && weights == nullptr;
  const int z = stores_z ? q : r;
  // The norm is known before the preconditioner runs. If it is posted then, the host has it without waiting and
  // enqueues the next iteration meanwhile. Over ranks that would take one more reduction.
  const bool posts_early = is_gpu<ExecutionSpaceOf<Space>> && stores_z && !any.A.dot_hook();

  if (stores_z) columns.precondition(r, q, q);
  for (const auto* const each : columns) {
    clear_vector(Passes(passes.exec(), cg_workspace().scalars), each->scalars());
    cg_measure(passes, at(each, r), weights, at(each, z), scalars(each).before);
    scale_vector(passes, 1, weights, at(each, z), at(each, p));
  }
  columns.combine(before, 1);
  do {
    columns.product_and_dot(p, q, p, curvature);
    for (const auto* const each : columns) cg_descend(passes, scalars(each), at(each, q), weights, at(each, r));
    for (auto* const each : columns) {
      if (posts_early) cg_post(passes.exec(), scalars(each), each->workspace.mailbox.open());
    }
    if (stores_z) {
      columns.precondition(r, q, q);
      for (const auto* const each : columns) cg_measure(passes, at(each, r), weights, at(each, z), scalars(each).after);
    }
    columns.combine(after, 2);
    for (auto* const each : columns) {
      cg_advance(passes, scalars(each), weights, at(each, z), 1 / each->scale, at(each, p), each->x,
                 posts_early ? nullptr : each->workspace.mailbox.open());
    }
    std::swap(before, after);
  } while (columns.goes_on());
}

template <class Scalar, class Space>
double cg_asymmetry(Cycle<Scalar, Space>& cycle) {
  const auto product = cycle.workspace.vector(1);
  const Vector<Scalar, Space> pair[] = {cycle.workspace.vector(0), cycle.workspace.vector(2)};
  for (int j = 0; j < 2; ++j) {
    cycle.multiply(pair[j], product);
    for (int i = 0; i < 2; ++i) dot_product(cycle.passes, pair[i].data(), product.data(), cycle.sums() + 2 * j + i);
  }
  const auto [rr, pr, rp, pp] = cycle.template totals<4>();
  const double size = std::sqrt(Kokkos::abs(rr)) * std::sqrt(Kokkos::abs(pp)) + Kokkos::abs(rp);
  return Kokkos::abs(rp - conjugate(pr)) / size;
}

#define INSTANTIATE(Scalar, Space)                \
  template void run_cg(Lockstep<Scalar, Space>&); \
  template double cg_asymmetry(Cycle<Scalar, Space>&);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
