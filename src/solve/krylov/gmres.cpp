// Flexible GMRES. A new vector is orthogonalised by classical Gram-Schmidt, twice, which is as accurate as any method
// and takes two reductions however long the basis is. The second also brings the norm.
#include "device/instantiate.hpp"
#include "solve/krylov/cycle.hpp"

namespace lacuna::detail {

/// The least-squares problem of a cycle, which one device thread keeps in triangular form by Givens rotations.
template <class Scalar>
struct Hessenberg {
  using Real = RealOf<Scalar>;
  static constexpr int lines = 6;

  Scalar* memory;
  std::int64_t pitch;  ///< With room for the last pass of sums to be whole.

  KOKKOS_FUNCTION Scalar* first_sums() const { return memory; }
  KOKKOS_FUNCTION Scalar* second_sums() const { return memory + pitch; }
  KOKKOS_FUNCTION Scalar* cosines() const { return memory + 2 * pitch; }
  KOKKOS_FUNCTION Scalar* sines() const { return memory + 3 * pitch; }
  KOKKOS_FUNCTION Scalar* target() const { return memory + 4 * pitch; }
  KOKKOS_FUNCTION Scalar* inverse_norm() const { return memory + 5 * pitch; }
  KOKKOS_FUNCTION Scalar* column(int j) const { return memory + (lines + j) * pitch; }

  /// Takes in column j from the sums, and returns what to post.
  KOKKOS_FUNCTION double extend(int j, Real first_norm) const {
    Scalar* const h = column(j);
    Real left = Kokkos::real(second_sums()[j + 1]);
    Real size = 0;
    for (int k = 0; k <= j; ++k) {
      h[k] = first_sums()[k] + second_sums()[k];
      left -= squared(second_sums()[k]);
      size = Kokkos::max(size, Kokkos::abs(h[k]));
    }
    *inverse_norm() = 0;
    if (!is_finite(left) || !is_finite(size)) return posted_not_finite;
    const Real noise = Kokkos::Experimental::epsilon_v<Real> * size;
    const Real below = left > noise * noise ? Kokkos::sqrt(left) : Real(0);
    if (below > 0) *inverse_norm() = 1 / below;

    for (int k = 0; k < j; ++k) {
      const Scalar upper = conjugate(cosines()[k]) * h[k] + sines()[k] * h[k + 1];
      h[k + 1] = cosines()[k] * h[k + 1] - sines()[k] * h[k];
      h[k] = upper;
    }
    const Real length = Kokkos::hypot(Kokkos::abs(h[j]), below);
    if (length <= noise) return posted_breakdown;
    cosines()[j] = h[j] / length;
    sines()[j] = below / length;
    h[j] = length;
    const Scalar rest = j == 0 ? Scalar(first_norm) : target()[j];
    target()[j] = conjugate(cosines()[j]) * rest;
    target()[j + 1] = -sines()[j] * rest;
    return Kokkos::abs(target()[j + 1]);
  }

  /// Leaves in `first_sums` what to subtract of each of the first `count` directions. It leaves out the last ones if
  /// their weights are so large that rounding would undo the gain, as where a singular A annihilates one.
  KOKKOS_FUNCTION void solve(int count, Real first_norm) const {
    Scalar* const weights = first_sums();
    const Real size = count > 0 ? Kokkos::real(column(0)[0]) : 0;
    for (int used = count; used >= 0; --used) {
      Real largest = 0;
      for (int j = 0; j < count; ++j) weights[j] = j < used ? target()[j] : Scalar(0);
      for (int j = used - 1; j >= 0; --j) {
        const Scalar weight = weights[j] / Kokkos::real(column(j)[j]);
        for (int k = 0; k < j; ++k) weights[k] -= weight * column(j)[k];
        weights[j] = -weight;
        largest = Kokkos::max(largest, Kokkos::abs(weight));
      }
      if (10 * Kokkos::Experimental::epsilon_v<Real> * size * largest <= first_norm) return;
    }
  }
};

inline std::int64_t hessenberg_pitch(int restart) { return std::int64_t{restart} + widest_pass; }

WorkspaceSize gmres_workspace(bool preconditioned, int restart) {
  return {std::max<std::int64_t>(std::int64_t{restart} * (preconditioned ? 2 : 1) + 1, 3),
          (std::int64_t{restart} + Hessenberg<float>::lines) * hessenberg_pitch(restart)};
}

template <class Scalar>
struct Basis {
  const Scalar* data;
  std::int64_t pitch;
  int count;
};

/// The products of each vector of the basis with w.
template <class Exec, class Scalar>
void project_on_basis(const Passes<Exec>& passes, const Basis<Scalar>& basis, const Scalar* w, Scalar* totals) {
  for (int first = 0; first < basis.count; first += widest_pass) {
    const Basis<Scalar> some{basis.data + first * basis.pitch, basis.pitch, basis.count - first};
    passes.template sum<widest_pass>(
        "lacuna::gmres::project", totals + first,
        KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, widest_pass>& sums) {
          stripe.each(
              [&](std::int64_t i, Scalar value) {
                LACUNA_UNROLL
                for (int k = 0; k < widest_pass; ++k) {
                  sums[k] += conjugate(k < some.count ? some.data[k * some.pitch + i] : Scalar(0)) * value;
                }
              },
              w);
        });
  }
}

/// w = *after * (w - before * basis * weights), in which `after` may be null.
template <class Exec, class Scalar>
void subtract_basis(const Passes<Exec>& passes, const Basis<Scalar>& basis, const Scalar* weights,
                    RealOf<Scalar> before, const Scalar* after, Scalar* w) {
  passes.update(
      "lacuna::gmres::subtract",
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        const RealOf<Scalar> factor = after == nullptr ? 1 : Kokkos::real(*after);
        stripe.each(
            [&](std::int64_t i, Scalar value) {
              Scalar sum(0);
              for (int k = 0; k < basis.count; ++k) sum += weights[k] * basis.data[k * basis.pitch + i];
              w[i] = factor * (value - before * sum);
            },
            w);
      },
      Heading::down);
}

/// Makes vector j + 1 the next of the basis, and posts the residual that the cycle could now reach.
template <class Scalar, class Space>
void extend_basis(Cycle<Scalar, Space>& cycle, int j) {
  using Exec = ExecutionSpaceOf<Space>;
  const auto& passes = cycle.passes;
  const Hessenberg<Scalar> H{cycle.scalars(), hessenberg_pitch(cycle.restart)};
  const auto basis = [&](int count) { return Basis<Scalar>{cycle.vector(0).data(), cycle.workspace.pitch, count}; };
  Scalar* const w = cycle.vector(j + 1).data();
  project_on_basis(passes, basis(j + 1), w, H.first_sums());
  cycle.combine(H.first_sums(), j + 1);
  subtract_basis<Exec, Scalar>(passes, basis(j + 1), H.first_sums(), 1, nullptr, w);
  project_on_basis(passes, basis(j + 2), w, H.second_sums());
  cycle.combine(H.second_sums(), j + 2);
  double* const mailbox = cycle.workspace.mailbox.open();
  const auto first_norm = cycle.first_norm;
  Passes(passes.exec(), 0)
      .update(
          "lacuna::gmres::rotate",
          KOKKOS_LAMBDA(const StripeOf<Exec>&) { store_fresh(mailbox, H.extend(j, first_norm)); });
  if (j + 1 < cycle.restart) subtract_basis(passes, basis(j + 1), H.second_sums(), 1, H.inverse_norm(), w);
}

template <class Scalar, class Space>
void add_directions(const Cycle<Scalar, Space>& cycle, int first_direction) {
  using Exec = ExecutionSpaceOf<Space>;
  const Hessenberg<Scalar> H{cycle.scalars(), hessenberg_pitch(cycle.restart)};
  const auto done = static_cast<int>(cycle.iterations - cycle.earlier_iterations);
  const auto first_norm = cycle.first_norm;
  Passes(cycle.passes.exec(), 0)
      .update(
          "lacuna::gmres::back_substitute", KOKKOS_LAMBDA(const StripeOf<Exec>&) { H.solve(done, first_norm); });
  subtract_basis<Exec, Scalar>(cycle.passes, {cycle.vector(first_direction).data(), cycle.workspace.pitch, done},
                               H.first_sums(), 1 / cycle.scale, nullptr, cycle.x);
}

template <class Scalar, class Space>
void run_gmres(Lockstep<Scalar, Space>& columns) {
  const int first_direction = columns.any().M ? columns.any().restart + 1 : 0;
  for (const auto* const each : columns) {
    Scalar* const r = each->vector(0).data();
    scale_vector<ExecutionSpaceOf<Space>, Scalar>(each->passes, 1 / each->first_norm, nullptr, r, r);
  }
  int j = 0;
  do {
    columns.product(columns.precondition(j, first_direction + j, j + 1), j + 1);
    for (auto* const each : columns) extend_basis(*each, j);
    ++j;
  } while (columns.goes_on([&](const Cycle<Scalar, Space>& ended) { add_directions(ended, first_direction); }));
}

#define INSTANTIATE(Scalar, Space) LACUNA_INSTANTIATE(run_gmres<Scalar, Space>);
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
