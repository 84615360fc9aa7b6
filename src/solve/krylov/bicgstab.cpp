// BiCGStab with two reductions an iteration. The new residual is r = s - omega * t, so its norm and its product with
// the shadow residual follow from sums over s and t, and x, r and p can then be updated in one pass.
#include "device/instantiate.hpp"
#include "solve/krylov/cycle.hpp"

namespace lacuna::detail {

template <class Scalar>
struct BicgstabScalars {
  Scalar* shadow_v;  ///< (shadow, v)
  Scalar* sums;      ///< (t, s), (t, t), (s, s), (shadow, s) and (shadow, t).
  Scalar* rho;       ///< (shadow, r)
  Scalar* next_rho;

  KOKKOS_FUNCTION Scalar alpha() const { return *shadow_v == Scalar(0) ? Scalar(0) : *rho / *shadow_v; }
};

template <class Scalar>
struct BicgstabVectors {
  Scalar* r;  ///< Holds s in the middle of an iteration.
  Scalar* shadow;
  Scalar* p;
  Scalar* v;
  Scalar* t;
  const Scalar* y;  ///< M * p
  const Scalar* z;  ///< M * s
};

template <class Exec, class Scalar>
void bicgstab_start(const Passes<Exec>& passes, const BicgstabVectors<Scalar>& at, Scalar rho, Scalar* rho_place) {
  passes.update(
      "lacuna::bicgstab::start", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        if (stripe.leads) *rho_place = rho;
        stripe.each([&](std::int64_t i, Scalar r) { at.shadow[i] = at.p[i] = r; }, at.r);
      });
}

template <class Exec, class Scalar>
void bicgstab_half_step(const Passes<Exec>& passes, const BicgstabScalars<Scalar>& scalars,
                        const BicgstabVectors<Scalar>& at) {
  passes.update(
      "lacuna::bicgstab::half_step",
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const Scalar alpha = scalars.alpha();
        stripe.each([&](std::int64_t i, Scalar r, Scalar v) { at.r[i] = r - alpha * v; }, at.r, at.v);
      },
      Heading::down);
}

template <class Exec, class Scalar>
void bicgstab_measure(const Passes<Exec>& passes, const BicgstabVectors<Scalar>& at, Scalar* totals) {
  passes.template sum<5>(
      "lacuna::bicgstab::measure", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 5>& sums) {
        stripe.each(
            [&](std::int64_t, Scalar s, Scalar t, Scalar shadow) {
              sums[0] += conjugate(t) * s;
              sums[1] += squared(t);
              sums[2] += squared(s);
              sums[3] += conjugate(shadow) * s;
              sums[4] += conjugate(shadow) * t;
            },
            at.r, at.t, at.shadow);
      },
      Heading::down);
}

template <class Exec, class Scalar>
void bicgstab_finish(const Passes<Exec>& passes, const BicgstabScalars<Scalar>& scalars,
                     const BicgstabVectors<Scalar>& at, RealOf<Scalar> unscale, Scalar* x, double* mailbox) {
  passes.update(
      "lacuna::bicgstab::finish", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const Scalar* const sums = scalars.sums;
        const Scalar alpha = scalars.alpha();
        const Scalar omega = sums[1] == Scalar(0) ? Scalar(0) : sums[0] / Kokkos::real(sums[1]);
        const auto square = Kokkos::real(sums[2] - conjugate(sums[0]) * omega);
        const bool finite = is_finite(*scalars.shadow_v) && is_finite(sums[1]) && is_finite(square);
        if (!finite || alpha == Scalar(0)) {
          if (stripe.leads) store_fresh(mailbox, finite ? double{posted_breakdown} : double{posted_not_finite});
          return;
        }
        // Without an omega there is no next direction. A rho of zero makes the next iteration say so.
        const Scalar rho = omega == Scalar(0) ? Scalar(0) : sums[3] - omega * sums[4];
        const Scalar beta = omega == Scalar(0) ? Scalar(0) : rho / *scalars.rho * (alpha / omega);
        if (stripe.leads) {
          *scalars.next_rho = rho;
          post_norm(mailbox, square);
        }
        stripe.each(
            [&](std::int64_t i, Scalar solution, Scalar y, Scalar z, Scalar s, Scalar t, Scalar p, Scalar v) {
              x[i] = solution + unscale * (alpha * y + omega * z);
              at.r[i] = s - omega * t;
              at.p[i] = (s - omega * t) + beta * (p - omega * v);
            },
            x, at.y, at.z, at.r, at.t, at.p, at.v);
      });
}

template <class Scalar, class Space>
void run_bicgstab(Lockstep<Scalar, Space>& columns) {
  enum Place : int { r, t, shadow, p, v };
  const int y = columns.any().M ? 5 : p;
  const int z = columns.any().M ? 6 : r;
  const auto vectors = [&](const Cycle<Scalar, Space>* of) {
    const auto at = [&](int place) { return of->vector(place).data(); };
    return BicgstabVectors<Scalar>{at(r), at(shadow), at(p), at(v), at(t), at(y), at(z)};
  };
  constexpr int shadow_v = 0;
  constexpr int sums = 2;
  int rho = 7;
  int next_rho = 8;
  const auto scalars = [&](const Cycle<Scalar, Space>* of) {
    Scalar* const all = of->scalars();
    return BicgstabScalars<Scalar>{all + shadow_v, all + sums, all + rho, all + next_rho};
  };
  const auto& passes = columns.any().passes;

  for (const auto* const each : columns)
    bicgstab_start(passes, vectors(each), Scalar(each->first_norm * each->first_norm), scalars(each).rho);
  do {
    columns.product_and_dot(columns.precondition(p, y, v), v, shadow, shadow_v);
    for (const auto* const each : columns) bicgstab_half_step(passes, scalars(each), vectors(each));
    columns.product(columns.precondition(r, z, t), t);
    for (const auto* const each : columns) bicgstab_measure(passes, vectors(each), scalars(each).sums);
    columns.combine(sums, 5);
    for (auto* const each : columns)
      bicgstab_finish(passes, scalars(each), vectors(each), 1 / each->scale, each->x, each->workspace.mailbox.open());
    std::swap(rho, next_rho);
  } while (columns.goes_on());
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(run_bicgstab<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
