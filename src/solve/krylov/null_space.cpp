#include "solve/krylov/null_space.hpp"

#include "base/message.hpp"
#include "device/instantiate.hpp"

#include <lacuna/error.hpp>

#include <cmath>

namespace lacuna::detail {

template <class Exec, class Scalar>
void subtract_null_parts(const Passes<Exec>& passes, const Scalar* basis, std::int64_t length, int count,
                         const Scalar* parts, RealOf<Scalar> factor, Scalar* v) {
  passes.update(
      "lacuna::null_space::subtract", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each(
            [&](std::int64_t i, Scalar value) {
              for (int k = 0; k < count; ++k) value -= factor * parts[k] * OrOnes<Scalar>{basis}[k * length + i];
              v[i] = value;
            },
            v);
      });
}

template <class Scalar, class Space>
void sum_null_parts(const NullSpace<Scalar, Space>& space, const System<Scalar, Space>& system, const Scalar* v,
                    const Scalar* reference) {
  for (int k = 0; k < space.count; ++k) {
    const Scalar* const vector = space.basis.size() == 0 ? nullptr : space.basis.data() + k * system.workspace.length;
    dot_product(system.passes, vector, v, system.sums() + k, reference);
  }
  system.combine(system.sums(), space.count);
}

template <class Scalar, class Space>
void NullSpace<Scalar, Space>::align(const System<Scalar, Space>& system, Scalar* v, const Scalar* reference) const {
  if (count == 0) return;
  sum_null_parts(*this, system, v, reference);
  subtract_null_parts<ExecutionSpaceOf<Space>, Scalar>(system.passes, basis.size() == 0 ? nullptr : basis.data(),
                                                       system.workspace.length, count, system.sums(),
                                                       static_cast<RealOf<Scalar>>(1 / squared_length), v);
}

template <class Scalar, class Space>
bool NullSpace<Scalar, Space>::is_orthogonal_to_range(System<Scalar, Space>& system, double rows) const {
  const Output probe = system.workspace.vector(0);
  const Output product = system.workspace.vector(2);
  fill_probe(system.passes, 0, probe.data());
  system.multiply(probe, product);
  // The rows round independently, so their errors have little part along any one vector.
  const double rounding = 100 * std::numeric_limits<RealOf<Scalar>>::epsilon() *
                          Residuals<Scalar, Space>{system}.norms(product).plain * std::sqrt(squared_length / rows);
  sum_null_parts<Scalar, Space>(*this, system, product.data(), nullptr);
  std::array<Scalar, most_vectors> parts;
  copy_bytes<Kokkos::HostSpace, Space>(system.passes.exec(), parts.data(), system.sums(), count * sizeof(Scalar));
  return std::all_of(parts.begin(), parts.begin() + count, [&](Scalar part) { return Kokkos::abs(part) <= rounding; });
}

template <class Exec, class Scalar>
void add_up_basis(const Passes<Exec>& passes, const Scalar* basis, std::int64_t length, int count, Scalar* sum) {
  passes.update(
      "lacuna::null_space::add_up", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i) {
          sum[i] = basis[i];
          for (int k = 1; k < count; ++k) sum[i] += basis[k * length + i];
        });
      });
}

template <class Scalar, class Space>
double measure_defect(const NullSpace<Scalar, Space>& space, System<Scalar, Space>& system) {
  if (space.count == 0) return 0;
  const auto sum = system.workspace.vector(0);
  add_up_basis(system.passes, space.basis.data(), system.workspace.length, space.count, sum.data());
  return Residuals<Scalar, Space>{system}.measure(nullptr, sum, system.workspace.vector(2)).scaled;
}

template <class Scalar, class Space>
bool NullSpace<Scalar, Space>::still_holds(System<Scalar, Space>& system) const {
  const double rounding = 100 * std::numeric_limits<RealOf<Scalar>>::epsilon() * std::sqrt(count);
  return measure_defect(*this, system) <= 10 * defect + rounding;
}

template <class Exec, class Scalar, class Space>
void take_column(const Passes<Exec>& passes, const AnyVectors<const Scalar, Space>& vectors, int column, Scalar* to) {
  passes.update(
      "lacuna::null_space::take", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i) { to[i] = vectors(i, column); });
      });
}

template <class Scalar, class Space>
auto NullSpace<Scalar, Space>::of(const char* call, System<Scalar, Space>& system,
                                  const RowSizes<Scalar, Space>& row_sizes,
                                  const AnyVectors<const Scalar, Space>& vectors, const Output& storage) -> NullSpace {
  using Real = RealOf<Scalar>;
  Residuals<Scalar, Space> residuals{system};
  const std::int64_t length = system.workspace.length;
  NullSpace space{0, storage};
  for (; space.count < vectors.count; ++space.count) {
    const Output v = Kokkos::subview(storage, std::pair(space.count * length, (space.count + 1) * length));
    const auto require = [&](bool holds, const auto&... fault) {
      if (const auto& agree = system.A.agreement_hook()) agree(system.failure, {});
      if (!holds) throw ArgumentError(message(call, ": vector ", space.count, fault...));
    };
    take_column(system.passes, vectors, space.count, v.data());
    const double residual = residuals.survey(row_sizes, nullptr, v).residual.scaled;
    const double given = residuals.norms(v).plain;
    require(std::isfinite(given), " is not finite");
    // That leaves room for vectors that were computed, or stored, in single precision.
    require(residual <= 1e-4 * given,
            " is no null vector: with each row of A divided by its size, A shortens it only to ", residual / given,
            " of its length");
    space.align(system, v.data());
    space.align(system, v.data());
    const double left = residuals.norms(v).plain;
    require(left > 1e3 * std::numeric_limits<Real>::epsilon() * given, " is zero, or depends on those before it");
    scale_vector<ExecutionSpaceOf<Space>, Scalar>(system.passes, static_cast<Real>(1 / left), nullptr, v.data(),
                                                  v.data());
  }
  space.defect = measure_defect(space, system);
  return space;
}

#define INSTANTIATE(Scalar, Space) template struct NullSpace<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
