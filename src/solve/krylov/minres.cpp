// MINRES, after Paige and Saunders. It minimises the residual in the norm that M defines, and the solve judges the
// Euclidean one. So it carries the residual too, which is a combination of the one before and the new Lanczos vector.
#include "device/instantiate.hpp"
#include "solve/krylov/cycle.hpp"

namespace lacuna::detail {

/// The device scalars. Lanczos's vectors v and z = M * v are left at the length that they come out with.
template <class Scalar>
struct MinresScalars {
  using Real = RealOf<Scalar>;
  /// What an iteration leaves for the next. It lies in one of two places, which take turns.
  enum Kept { square, earlier_norm, cosine, sine, earlier_cosine, earlier_sine, rest, kept_count };

  Scalar* curvature;  ///< (z, A z)
  Scalar* sums;       ///< With the new v: (v, z), (v, v), (r, v) and (r, r).
  Scalar* before;
  Scalar* after;

  KOKKOS_FUNCTION Real kept(Kept which) const { return Kokkos::real(before[which]); }
  KOKKOS_FUNCTION Real norm() const { return Kokkos::sqrt(Kokkos::abs(kept(square))); }
  /// A negative definite M stands for its negative.
  KOKKOS_FUNCTION Real to_unit() const { return (kept(square) < 0 ? -1 : 1) / norm(); }
  KOKKOS_FUNCTION Real diagonal() const { return Kokkos::real(*curvature) / Kokkos::abs(kept(square)); }
};

template <class Exec, class Scalar>
void minres_measure(const Passes<Exec>& passes, const Scalar* r, const Scalar* v, const Scalar* z, Scalar* totals) {
  passes.template sum<4>(
      "lacuna::minres::measure", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 4>& sums) {
        stripe.each(
            [&](std::int64_t, Scalar residual, Scalar vector, Scalar preconditioned) {
              sums[0] += conjugate(vector) * preconditioned;
              sums[1] += squared(vector);
              sums[2] += conjugate(residual) * vector;
              sums[3] += squared(residual);
            },
            r, v, z);
      },
      Heading::down);
}

template <class Exec, class Scalar>
void minres_start(const Exec& exec, const MinresScalars<Scalar>& scalars) {
  using Scalars = MinresScalars<Scalar>;
  Passes(exec, 0).update(
      "lacuna::minres::start", KOKKOS_LAMBDA(const StripeOf<Exec>&) {
        Scalar* const kept = scalars.before;
        kept[Scalars::square] = scalars.sums[0];
        kept[Scalars::earlier_norm] = kept[Scalars::cosine] = kept[Scalars::earlier_cosine] = 1;
        kept[Scalars::sine] = kept[Scalars::earlier_sine] = 0;
        kept[Scalars::rest] = scalars.norm();
      });
}

/// The next v, from q = A * z, takes the place of the one before the present.
template <class Exec, class Scalar>
void minres_lanczos(const Passes<Exec>& passes, const MinresScalars<Scalar>& scalars, const Scalar* q, const Scalar* v,
                    Scalar* other_v) {
  passes.update(
      "lacuna::minres::lanczos", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const auto of_product = scalars.to_unit();
        const auto of_present = scalars.diagonal() / scalars.norm();
        const auto of_earlier = scalars.norm() / scalars.kept(MinresScalars<Scalar>::earlier_norm);
        stripe.each(
            [&](std::int64_t i, Scalar product, Scalar present, Scalar earlier) {
              other_v[i] = of_product * product - of_present * present - of_earlier * earlier;
            },
            q, v, other_v);
      });
}

template <class Scalar>
struct MinresVectors {
  const Scalar* z;
  const Scalar* next_v;
  const Scalar* w;  ///< The latest direction.
  Scalar* other_w;  ///< The one before it, and then the next.
  Scalar* r;
  Scalar* x;
};

/// Rotates the new column of the tridiagonal matrix, and steps along the direction that this gives.
template <class Exec, class Scalar>
void minres_advance(const Passes<Exec>& passes, const MinresScalars<Scalar>& scalars, const MinresVectors<Scalar>& at,
                    RealOf<Scalar> unscale, double* mailbox) {
  using Real = RealOf<Scalar>;
  using Scalars = MinresScalars<Scalar>;
  passes.update(
      "lacuna::minres::advance", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const Real square = Kokkos::real(scalars.sums[0]);
        const Real below = Kokkos::sqrt(Kokkos::abs(square));
        const Real rotated = scalars.kept(Scalars::earlier_cosine) * scalars.norm();
        const Real on = scalars.kept(Scalars::cosine) * scalars.diagonal() - scalars.kept(Scalars::sine) * rotated;
        const Real length = Kokkos::hypot(on, below);
        const bool definite = scalars.norm() > 0 && square * scalars.to_unit() >= 0;
        if (!definite || length == 0 || !is_finite(length)) {
          const bool finite = is_finite(*scalars.curvature) && (scalars.norm() == 0 || is_finite(square));
          if (stripe.leads) store_fresh(mailbox, finite ? double{posted_breakdown} : double{posted_not_finite});
          return;
        }
        const Real cosine = on / length;
        const Real sine = below / length;
        const Real step = cosine * scalars.kept(Scalars::rest);
        const Real of_r = sine * sine;
        const Real of_v = step / length;
        if (stripe.leads) {
          Scalar* const kept = scalars.after;
          kept[Scalars::square] = square;
          kept[Scalars::earlier_norm] = scalars.norm();
          kept[Scalars::cosine] = cosine;
          kept[Scalars::sine] = sine;
          kept[Scalars::earlier_cosine] = scalars.kept(Scalars::cosine);
          kept[Scalars::earlier_sine] = scalars.kept(Scalars::sine);
          kept[Scalars::rest] = -sine * scalars.kept(Scalars::rest);
          post_norm(mailbox, Kokkos::real(of_r * (of_r * scalars.sums[3] - 2 * of_v * scalars.sums[2]) +
                                          of_v * (of_v * scalars.sums[1])));
        }
        const Real of_z = scalars.to_unit() / length;
        const Real of_w =
            (scalars.kept(Scalars::sine) * scalars.diagonal() + scalars.kept(Scalars::cosine) * rotated) / length;
        const Real of_earlier = scalars.kept(Scalars::earlier_sine) * scalars.norm() / length;
        stripe.each(
            [&](std::int64_t i, Scalar z, Scalar w, Scalar earlier, Scalar x, Scalar r, Scalar v) {
              const Scalar direction = of_z * z - of_w * w - of_earlier * earlier;
              at.other_w[i] = direction;
              at.x[i] = x + unscale * (step * direction);
              at.r[i] = of_r * r - of_v * v;
            },
            at.z, at.w, at.other_w, at.x, at.r, at.next_v);
      });
}

template <class Scalar, class Space>
void run_minres(Lockstep<Scalar, Space>& columns) {
  enum Place : int { r, q };
  // The present one of each pair is the first.
  std::pair v(2, 3);
  std::pair z(4, 5);
  std::pair w(6, 7);
  constexpr int curvature = 0;
  constexpr int sums = 2;
  std::pair kept(6, 6 + MinresScalars<Scalar>::kept_count);
  const auto scalars = [&](const Cycle<Scalar, Space>* of) {
    Scalar* const all = of->scalars();
    return MinresScalars<Scalar>{all + curvature, all + sums, all + kept.first, all + kept.second};
  };
  const auto at = [](const Cycle<Scalar, Space>* of, int place) { return of->vector(place).data(); };
  const auto& any = columns.any();
  const auto& passes = any.passes;
  // Without a preconditioner, the steps would be set by the largest rows alone.
  const Scalar* const weights = any.badly_scaled ? any.workspace.weights().data() : nullptr;
  const auto measure = [&](int from, int to) {
    if (columns.precondition(from, to, to) != to) {
      for (const auto* const each : columns) scale_vector(passes, 1, weights, at(each, from), at(each, to));
    }
    for (const auto* const each : columns)
      minres_measure(passes, at(each, r), at(each, from), at(each, to), scalars(each).sums);
    columns.combine(sums, 4);
  };

  for (const auto* const each : columns) {
    each->copy(each->vector(r), each->vector(v.first));
    for (const int place : {v.second, w.first, w.second}) clear_vector(passes, at(each, place));
  }
  measure(v.first, z.first);
  for (const auto* const each : columns) minres_start(passes.exec(), scalars(each));
  do {
    columns.product_and_dot(z.first, q, z.first, curvature);
    for (const auto* const each : columns)
      minres_lanczos(passes, scalars(each), at(each, q), at(each, v.first), at(each, v.second));
    measure(v.second, z.second);
    for (auto* const each : columns) {
      const MinresVectors<Scalar> vectors{at(each, z.first),  at(each, v.second), at(each, w.first),
                                          at(each, w.second), at(each, r),        each->x};
      minres_advance(passes, scalars(each), vectors, 1 / each->scale, each->workspace.mailbox.open());
    }
    for (auto* const pair : {&v, &z, &w, &kept}) std::swap(pair->first, pair->second);
  } while (columns.goes_on());
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(run_minres<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
