#include "base/message.hpp"
#include "bindings/c/matrix.hpp"

#include <lacuna/spgemm.hpp>

struct lacuna_spgemm_plan : lacuna::c::Handle {
  virtual void apply() = 0;
};

namespace lacuna::c {
namespace {

template <class Matrix>
struct TypedSpgemm final : lacuna_spgemm_plan {
  using Shared = std::shared_ptr<Stored<Matrix>>;

  Shared A;
  Shared B;
  PlanFor<SpgemmPlan, Matrix> plan;
  Shared C;

  TypedSpgemm(Shared left, Shared right, const SpgemmOptions& options)
      : A(std::move(left)),
        B(std::move(right)),
        plan({}, A->alone(), B->alone(), options),
        C(std::make_shared<Stored<Matrix>>(Stored<Matrix>{plan.matrix()})) {}

  void apply() override {
    const typename Matrix::execution_space exec;
    plan.update_values(exec, A->csr.values(), B->csr.values());
    exec.fence("lacuna::c::spgemm");
    ++C->revision;
  }
};

std::string describe(const lacuna_matrix& matrix) {
  return std::visit(
      [&](const auto& stored) {
        return detail::message(name_of_type(array_of(stored->csr.values()).type), " with ",
                               name_of_type(array_of(stored->csr.offsets()).type), " offsets on the ",
                               matrix.space == LACUNA_HOST ? "host" : "device");
      },
      matrix.stored);
}

/// Calls `work(stored A, stored B, options)`.
template <class Work>
void with_factors(const lacuna_matrix* A, const lacuna_matrix* B, const lacuna_spgemm_options* options,
                  const Work& work) {
  const AnyStored& left = required("A", A).stored;
  const AnyStored& right = required("B", B).stored;
  if (left.index() != right.index()) {
    throw ArgumentError(detail::message("A is ", describe(*A), ", but B is ", describe(*B)));
  }
  const lacuna_spgemm_options given = or_defaults(options);
  const SpgemmOptions chosen{operation_of("operation_a", given.operation_a),
                             operation_of("operation_b", given.operation_b)};
  std::visit([&]<class Shared>(const Shared& stored) { work(stored, std::get<Shared>(right), chosen); }, left);
}

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_spgemm(const lacuna_matrix* A, const lacuna_matrix* B, const lacuna_spgemm_options* options,
                            lacuna_matrix** C) {
  return guarded(__func__, base_of(A), [&] {
    lacuna_matrix*& result = required("C", C);
    with_factors(A, B, options,
                 [&]<class Product>(const std::shared_ptr<Product>& left, const auto& right, const auto& chosen) {
                   const auto stored =
                       std::make_shared<Product>(Product{lacuna::spgemm({}, left->alone(), right->alone(), chosen)});
                   result = new lacuna_matrix(stored, A->base, A->space);
                 });
  });
}

lacuna_status lacuna_spgemm_plan_create(const lacuna_matrix* A, const lacuna_matrix* B,
                                        const lacuna_spgemm_options* options, lacuna_matrix** C,
                                        lacuna_spgemm_plan** plan) {
  return guarded(__func__, base_of(A), [&] {
    lacuna_matrix*& product = required("C", C);
    lacuna_spgemm_plan*& result = required("plan", plan);
    with_factors(A, B, options,
                 [&]<class Matrix>(const std::shared_ptr<Stored<Matrix>>& left, const auto& right, const auto& chosen) {
                   auto typed = std::make_unique<TypedSpgemm<Matrix>>(left, right, chosen);
                   product = new lacuna_matrix(typed->C, A->base, A->space);
                   result = typed.release();
                 });
  });
}

lacuna_status lacuna_spgemm_plan_update_values(lacuna_spgemm_plan* plan) {
  return guarded(__func__, base_of(plan), [&] { required("plan", plan).apply(); });
}

void lacuna_spgemm_plan_destroy(lacuna_spgemm_plan* plan) { destroy(plan); }
