#include "bindings/c/solver_options.hpp"

struct lacuna_preconditioner_plan : lacuna::c::Handle {
  virtual void apply(const lacuna_array& b, const lacuna_array& x) = 0;
};

namespace lacuna::c {
namespace {

template <class Matrix>
class TypedPreconditioner final : public lacuna_preconditioner_plan {
 public:
  TypedPreconditioner(const std::shared_ptr<Stored<Matrix>>& A, const char* config, const lacuna_solver_options& given)
      : follower_(
            A,
            {{}, A->whole(), with_members(as_preconditioner(config), given), StagedInputs<Matrix>(*A, given).inputs}) {}

  void apply(const lacuna_array& b, const lacuna_array& x) override {
    follower_.matrix().together([&] {
      follower_.check("b", b);
      follower_.check("x", x);
      require_apart("b", b, "x", x);
    });
    follower_.run(b, x, false, [](auto& plan, const auto&... arguments) { plan.apply(arguments...); });
  }

 private:
  Follower<Matrix, Preconditioner<typename Matrix::scalar_type, typename Matrix::memory_space>> follower_;
};

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_preconditioner_plan_create(const lacuna_matrix* A, const char* config,
                                                const lacuna_solver_options* options,
                                                lacuna_preconditioner_plan** plan) {
  return guarded(__func__, base_of(A),
                 [&] { create_for<TypedPreconditioner>(A, required("plan", plan), config, or_defaults(options)); });
}

lacuna_status lacuna_preconditioner_plan_apply(lacuna_preconditioner_plan* plan, lacuna_array b, lacuna_array x) {
  return guarded(__func__, base_of(plan), [&] { required("plan", plan).apply(b, x); });
}

void lacuna_preconditioner_plan_destroy(lacuna_preconditioner_plan* plan) { destroy(plan); }
