#include "solve/krylov/residual.hpp"

#include "device/instantiate.hpp"
#include "solve/krylov/norm.hpp"

namespace lacuna::detail {

/// The parts of the norms of factor * u - v, which goes to `difference` unless that is null. It takes as many sums as
/// any pass, so that Kokkos has the scratch for all of them after it.
template <class Exec, class Scalar>
void sum_norms(const Passes<Exec>& passes, const Scalar* weights, const OrdinaryRows<Scalar>& ordinary,
               RealOf<Scalar> factor, const Scalar* u, const Scalar* v, std::type_identity_t<Scalar*> difference,
               Scalar* totals) {
  passes.template sum<widest_pass>(
      "lacuna::krylov::residual", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, widest_pass>& sums) {
        NormParts<RealOf<Scalar>> plain;
        NormParts<RealOf<Scalar>> scaled;
        stripe.each(
            [&](std::int64_t i, Scalar weight, Scalar from, Scalar taken, Scalar b) {
              const Scalar left = factor * from - taken;
              if (difference != nullptr) difference[i] = left;
              plain.add(left);
              scaled.add(Kokkos::real(weight) * left);
              if (ordinary.b == nullptr || Kokkos::abs(b) > ordinary.largest_b) return;
              sums[2 * norm_parts] += squared(ordinary.inverse_norm * left);
            },
            weights, OrZeros<Scalar>{u}, OrZeros<Scalar>{v}, OrZeros<Scalar>{ordinary.b});
        plain.store(&sums[0]);
        scaled.store(&sums[norm_parts]);
      });
}

template <class Scalar>
Norms norms_from(const Scalar* totals) {
  return {NormParts<RealOf<Scalar>>::norm(totals), NormParts<RealOf<Scalar>>::norm(totals + norm_parts),
          std::sqrt(Kokkos::real(totals[2 * norm_parts]))};
}

/// sizes = max(|product|, sizes), in which the first probe finds no sizes yet.
template <class Exec, class Scalar>
void note_sizes(const Passes<Exec>& passes, bool first, const Scalar* product, Scalar* sizes) {
  passes.update(
      "lacuna::krylov::note_sizes", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i, Scalar value,
                        Scalar size) { sizes[i] = Kokkos::fmax(Kokkos::abs(value), Kokkos::real(size)); },
                    product, OrZeros<Scalar>{first ? nullptr : sizes});
      });
}

/// What `weigh_rows` adds up.
enum RowTotal { of_sizes, of_weights, of_exponents, of_rows, of_empty_rows, of_rows_with_sum, row_totals };

template <class Exec, class Scalar>
void weigh_rows(const Passes<Exec>& passes, const Scalar* sizes, const Scalar* row_sums, Scalar* weights,
                Scalar* totals) {
  using Real = RealOf<Scalar>;
  passes.template sum<row_totals>(
      "lacuna::krylov::weigh_rows", totals,
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, row_totals>& sums) {
        constexpr int fraction_bits = Kokkos::Experimental::digits_v<Real> - 1;
        constexpr int bias = Kokkos::Experimental::max_exponent_v<Real> - 1;
        std::int64_t exponents = 0;
        stripe.each(
            [&](std::int64_t i, Scalar given, Scalar row_sum) {
              const Real size = Kokkos::abs(given);
              const Real least = Kokkos::Experimental::norm_min_v<Real>;
              // An empty row has no units to go by.
              const Real weight = size == 0 ? Real(1) : 1 / (size < least ? least : size);
              weights[i] = weight;
              sums[of_sizes] += size;
              sums[of_weights] += size == 0 ? Real(0) : weight;
              exponents += static_cast<int>(bits_of(size == 0 ? Real(1) : size) >> fraction_bits) - bias;
              sums[of_empty_rows] += size == 0 ? Real(1) : Real(0);
              sums[of_rows_with_sum] +=
                  Kokkos::abs(row_sum) <= 32 * Kokkos::Experimental::epsilon_v<Real> * size ? Real(0) : Real(1);
            },
            sizes, row_sums);
        sums[of_exponents] = static_cast<Real>(exponents);
        sums[of_rows] = static_cast<Real>(stripe.count);
      });
}

template <class Exec, class Scalar>
void fill_ones(const Passes<Exec>& passes, Scalar* x) {
  passes.update(
      "lacuna::vector::ones",
      KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) { stripe.each([&](std::int64_t i) { x[i] = Scalar(1); }); });
}

template <class Scalar, class Space>
SystemSurvey Residuals<Scalar, Space>::survey(const RowSizes<Scalar, Space>& row_sizes, const Scalar* b,
                                              const Output& x) {
  ordinary = {};
  const auto& passes = system.passes;
  Scalar* const weights = system.workspace.weights().data();
  const Output probe = system.workspace.vector(0);
  const Output product = system.workspace.vector(1);
  if (!OperatorAccess::model(system.A)->survey_rows(passes.exec(), weights, product.data())) {
    // A row's product with random signs is about as large as its largest entry, and seldom small three times.
    for (int k = 0; !row_sizes && k < 3; ++k) {
      fill_probe(passes, k, probe.data());
      system.multiply(probe, product);
      note_sizes(passes, k == 0, product.data(), weights);
    }
    fill_ones(passes, probe.data());
    system.multiply(probe, product);
  }
  Scalar* const sums = system.sums();
  weigh_rows(passes, row_sizes ? row_sizes->data() : weights, product.data(), weights, sums + 2 * widest_pass);
  sum_norms<ExecutionSpaceOf<Space>, Scalar>(passes, weights, {}, 1, b, nullptr, nullptr, sums + widest_pass);
  enqueue(b, x, product, 1);

  const auto totals = system.template totals<2 * widest_pass + row_totals>();
  const auto total = [&](RowTotal k) -> double { return Kokkos::real(totals[2 * widest_pass + k]); };
  // A diagonal that is given for the sizes says nothing of the constraints of a saddle point.
  if (row_sizes && total(of_empty_rows) > 0) return survey(std::nullopt, b, x);
  const double rows = total(of_rows);
  // The arithmetic over the harmonic mean of the sizes, since processes can only add.
  const double spread = total(of_sizes) / rows * (total(of_weights) / rows);
  SystemSurvey found{rows, spread > 100, total(of_rows_with_sum) == 0, norms_from(totals.data() + widest_pass),
                     norms_from(totals.data())};

  // What the norm of b would be if all rows had the geometric mean of their sizes, with room to spare.
  const double usual = 100 * std::exp2(total(of_exponents) / rows) * found.b.scaled;
  if (usual < found.b.plain && usual >= std::numeric_limits<Real>::min()) {
    ordinary = {b, static_cast<Real>(usual / std::sqrt(rows)), static_cast<Real>(1 / usual)};
    found.residual = norms(product);
  }
  return found;
}

template <class Scalar, class Space>
Norms Residuals<Scalar, Space>::measure(const Scalar* b, const Output& x, const Output& r) const {
  system.multiply(x, r);
  return subtract_from(1, b, r);
}

template <class Scalar, class Space>
void Residuals<Scalar, Space>::enqueue(const Scalar* b, const Output& x, const Output& r, Real factor) const {
  system.multiply(x, r);
  sum_norms(system.passes, system.workspace.weights().data(), ordinary, factor, b, r.data(), r.data(), system.sums());
}

template <class Scalar, class Space>
Norms Residuals<Scalar, Space>::subtract_from(Real factor, const Scalar* u, const Output& v) const {
  sum_norms(system.passes, system.workspace.weights().data(), ordinary, factor, u, v.data(), v.data(), system.sums());
  return norms_from(system.template totals<2 * norm_parts + 1>().data());
}

template <class Scalar, class Space>
Norms Residuals<Scalar, Space>::norms(const Output& v) const {
  sum_norms<ExecutionSpaceOf<Space>, Scalar>(system.passes, system.workspace.weights().data(), ordinary, 1, v.data(),
                                             nullptr, nullptr, system.sums());
  return norms_from(system.template totals<2 * norm_parts + 1>().data());
}

/// With the residual r = b - before and the change d = after - before, sums (r, d) and (d, d) in both norms.
template <class Exec, class Scalar>
void sum_line(const Passes<Exec>& passes, const Scalar* weights, const Scalar* b, const Scalar* before,
              const Scalar* after, const Several<RealOf<Scalar>, 2>& units, Scalar* totals) {
  passes.template sum<4>(
      "lacuna::krylov::line_search", totals, KOKKOS_LAMBDA(const StripeOf<Exec>& stripe, Several<Scalar, 4>& sums) {
        stripe.each(
            [&](std::int64_t, Scalar weight, Scalar wanted, Scalar from, Scalar to) {
              LACUNA_UNROLL
              for (int k = 0; k < 2; ++k) {
                const auto row_weight = k == 0 ? RealOf<Scalar>(1) : Kokkos::real(weight);
                const Scalar change = row_weight * (to - from) / units[k];
                sums[2 * k] += conjugate(row_weight * (wanted - from) / units[k]) * change;
                sums[2 * k + 1] += squared(change);
              }
            },
            weights, b, before, after);
      });
}

template <class Scalar, class Space>
double Residuals<Scalar, Space>::best_step(const Scalar* b, const Output& from, const Output& x,
                                           const Norms& before) const {
  const auto& workspace = system.workspace;
  system.multiply(from, workspace.vector(0));
  system.multiply(x, workspace.vector(1));
  sum_line(system.passes, workspace.weights().data(), b, workspace.vector(0).data(), workspace.vector(1).data(),
           {{static_cast<Real>(before.plain), static_cast<Real>(before.scaled)}}, system.sums());
  const auto totals = system.template totals<4>();
  const double plain = Kokkos::real(totals[0]) / Kokkos::real(totals[1]);
  const double scaled = Kokkos::real(totals[2]) / Kokkos::real(totals[3]);
  return plain > 0 && scaled > 0 ? std::min({plain, scaled, 1.0}) : 0;
}

template <class Scalar, class Space>
void Residuals<Scalar, Space>::warm_up() const {
  sum_norms<ExecutionSpaceOf<Space>, Scalar>(system.passes, system.workspace.weights().data(), {}, 1, nullptr, nullptr,
                                             nullptr, system.sums());
}

#define INSTANTIATE(Scalar, Space) template struct Residuals<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
