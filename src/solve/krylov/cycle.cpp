#include "solve/krylov/cycle.hpp"

#include "device/instantiate.hpp"
#include "solve/krylov/progress.hpp"

namespace lacuna::detail {

template <class Exec, class Scalar>
void remove_weights(const Passes<Exec>& passes, const Scalar* weights, const Scalar* from, Scalar* to) {
  passes.update(
      "lacuna::krylov::remove_weights", KOKKOS_LAMBDA(const StripeOf<Exec>& stripe) {
        stripe.each([&](std::int64_t i, Scalar weight, Scalar value) { to[i] = value / Kokkos::real(weight); }, weights,
                    from);
      });
}

/// While enough go on to share a product, those that have ended are multiplied with them, which costs less than moving
/// the vectors would.
template <class Scalar, class Space>
void Lockstep<Scalar, Space>::apply(const Operator<Scalar, Space>& map, int from, int to, bool roughly) {
  Column& leader = *going_.front();
  auto& model = *OperatorAccess::model(map);
  const auto block = [&](int place) {
    Scalar* const first = all_[0]->vector(place).data();
    return AnyVectors<Scalar, Space>(first, leader.workspace.length, std::ssize(all_), 1,
                                     all_[1]->vector(place).data() - first);
  };
  if (columns_together(std::ssize(going_)) == 1) {
    const auto call = roughly ? &OperatorModel<Scalar, Space>::apply_roughly : &OperatorModel<Scalar, Space>::apply;
    for (Column* const each : going_)
      each->keep_in_step([&] { (model.*call)(each->passes.exec(), each->vector(from), each->vector(to)); });
  } else {
    leader.keep_in_step([&] { model.apply_several(leader.passes.exec(), block(from), block(to)); });
    for (Column* const column : going_) column->failure = column->failure ? column->failure : leader.failure;
  }
}

template <class Scalar, class Space>
int Lockstep<Scalar, Space>::precondition(int from, int to, int spare) {
  if (!any().M) return from;
  const bool equilibrates = any().equilibrates;
  for (const Column* const column : going_) {
    if (!equilibrates) break;
    remove_weights(column->passes, column->workspace.weights().data(), column->vector(from).data(),
                   column->vector(spare).data());
  }
  apply(any().M, equilibrates ? spare : from, to, any().flexible);
  return to;
}

template <class Scalar, class Space>
void Lockstep<Scalar, Space>::product(int from, int to) {
  apply(any().A, from, to, false);
  for (const Column* const column : going_) {
    Scalar* const result = column->vector(to).data();
    if (column->equilibrates) scale_vector(column->passes, 1, column->workspace.weights().data(), result, result);
  }
}

template <class Scalar, class Space>
void Lockstep<Scalar, Space>::product_and_dot(int from, int to, int u, int dots) {
  Column& leader = *going_.front();
  bool fused = going_.size() == 1 && !leader.equilibrates;
  leader.keep_in_step([&] {
    fused = fused && OperatorAccess::model(leader.A)->apply_fused(
                         leader.passes.exec(), Scalar(1), leader.vector(from), Scalar(0), leader.vector(to),
                         {.u = leader.vector(u), .dots = Vector<Scalar, Space>(leader.scalars() + dots, 2)});
  });
  if (!fused) {
    product(from, to);
    for (const Column* const column : going_)
      dot_product(column->passes, column->vector(u).data(), column->vector(to).data(), column->scalars() + dots);
  }
  combine(dots, 1);
}

#define INSTANTIATE(Scalar, Space) template class Lockstep<Scalar, Space>;
LACUNA_FOR_EACH_VECTOR(INSTANTIATE)

}  // namespace lacuna::detail
