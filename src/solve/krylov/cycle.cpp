#include "solve/krylov/cycle.hpp"

#include "device/instantiate.hpp"

namespace lacuna::detail {

template <class Exec, class Scalar>
void remove_weights(const Passes<Exec>& passes, const Scalar* weights, const Scalar* from, Scalar* to) {
  passes.update(
      "lacuna::krylov::remove_weights", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i, Scalar weight, Scalar value) { to[i] = value / Kokkos::real(weight); }, weights,
                    from);
      });
}

template <class Scalar, class Space>
auto Cycle<Scalar, Space>::precondition(const Output& from, const Output& to, const Output& spare) -> const Output& {
  if (!this->M) return from;
  if (equilibrates) remove_weights(this->passes, this->workspace.weights().data(), from.data(), spare.data());
  this->keep_in_step(
      [&] { OperatorAccess::model(this->M)->apply(this->passes.exec(), equilibrates ? spare : from, to); });
  return to;
}

template <class Scalar, class Space>
void Cycle<Scalar, Space>::product(const Output& from, const Output& to) {
  this->multiply(from, to);
  if (equilibrates) scale_vector(this->passes, 1, this->workspace.weights().data(), to.data(), to.data());
}

template <class Scalar, class Space>
void Cycle<Scalar, Space>::product_and_dot(const Output& from, const Output& to, const Output& u, Scalar* dots) {
  bool fused = !equilibrates;
  this->keep_in_step([&] {
    fused = fused && OperatorAccess::model(this->A)->apply_fused(this->passes.exec(), Scalar(1), from, Scalar(0), to,
                                                                 {.u = u, .dots = Output(dots, 2)});
  });
  if (!fused) {
    product(from, to);
    dot_product(this->passes, u.data(), to.data(), dots);
  }
  this->combine(dots, 1);
}

#define INSTANTIATE(Scalar, Space) template class Cycle<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
