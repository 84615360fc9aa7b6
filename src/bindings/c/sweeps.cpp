#include "bindings/c/matrix.hpp"

#include <lacuna/gauss_seidel.hpp>
#include <lacuna/triangular_solve.hpp>

struct lacuna_gauss_seidel_plan : lacuna::c::Handle {
  virtual void apply(const lacuna_array& b, const lacuna_array& x) = 0;
};

struct lacuna_triangular_plan : lacuna::c::Handle {
  virtual void apply(const lacuna_array& b, const lacuna_array& x) = 0;
};

namespace lacuna::c {
namespace {

template <class Options, class Matrix>
Options with_promise(Options options, const Stored<Matrix>& A) {
  options.fixed_values = !A.is_wrapped;
  return options;
}

template <class Matrix>
class TypedSweeps final : public lacuna_gauss_seidel_plan {
 public:
  TypedSweeps(const std::shared_ptr<Stored<Matrix>>& A, const GaussSeidelOptions& options)
      : follower_(A, {{}, A->alone(), with_promise(options, *A)}) {}

  void apply(const lacuna_array& b, const lacuna_array& x) override {
    follower_.check("b", b);
    follower_.check("x", x);
    require_apart("b", b, "x", x);
    follower_.run(b, x, true, [](auto& plan, const auto&... arguments) { plan.sweep(arguments...); });
  }

 private:
  Follower<Matrix, PlanFor<GaussSeidel, Matrix>> follower_;
};

template <class Matrix>
class TypedTriangular final : public lacuna_triangular_plan {
 public:
  TypedTriangular(const std::shared_ptr<Stored<Matrix>>& A, const TriangularOptions& options)
      : follower_(A, {{}, A->alone(), with_promise(options, *A)}) {}

  void apply(const lacuna_array& b, const lacuna_array& x) override {
    follower_.check("b", b);
    follower_.check("x", x);
    if (b.data != x.data) require_apart("b", b, "x", x);
    follower_.run(b, x, false, [](auto& plan, const auto&... arguments) { plan.apply(arguments...); });
  }

 private:
  Follower<Matrix, PlanFor<TriangularSolve, Matrix>> follower_;
};

GaussSeidelOptions options_of(const lacuna_gauss_seidel_options& given) {
  require_one_of("direction", or_default(given.direction, LACUNA_SYMMETRIC_SWEEP),
                 {LACUNA_CONSTANT(LACUNA_SYMMETRIC_SWEEP), LACUNA_CONSTANT(LACUNA_FORWARD_SWEEP),
                  LACUNA_CONSTANT(LACUNA_BACKWARD_SWEEP)});
  GaussSeidelOptions options;
  options.order = order_of(given.order);
  if (given.direction == LACUNA_FORWARD_SWEEP) options.direction = Direction::forward;
  if (given.direction == LACUNA_BACKWARD_SWEEP) options.direction = Direction::backward;
  options.sweeps = or_default(given.sweeps, options.sweeps);
  options.relaxation = or_default(given.relaxation, options.relaxation);
  return options;
}

TriangularOptions options_of(lacuna_triangle triangle, const lacuna_triangular_options& given) {
  require_one_of("triangle", triangle, {LACUNA_CONSTANT(LACUNA_LOWER), LACUNA_CONSTANT(LACUNA_UPPER)});
  require_one_of("diagonal", or_default(given.diagonal, LACUNA_STORED_DIAGONAL),
                 {LACUNA_CONSTANT(LACUNA_STORED_DIAGONAL), LACUNA_CONSTANT(LACUNA_UNIT_DIAGONAL)});
  return {triangle == LACUNA_LOWER ? Triangle::lower : Triangle::upper,
          given.diagonal == LACUNA_UNIT_DIAGONAL ? Diagonal::unit : Diagonal::stored,
          operation_of("operation", given.operation)};
}

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_gauss_seidel_plan_create(const lacuna_matrix* A, const lacuna_gauss_seidel_options* options,
                                              lacuna_gauss_seidel_plan** plan) {
  return guarded(__func__, base_of(A),
                 [&] { create_for<TypedSweeps>(A, required("plan", plan), options_of(or_defaults(options))); });
}

lacuna_status lacuna_gauss_seidel_plan_sweep(lacuna_gauss_seidel_plan* plan, lacuna_array b, lacuna_array x) {
  return guarded(__func__, base_of(plan), [&] { required("plan", plan).apply(b, x); });
}

void lacuna_gauss_seidel_plan_destroy(lacuna_gauss_seidel_plan* plan) { destroy(plan); }

lacuna_status lacuna_triangular_plan_create(const lacuna_matrix* A, lacuna_triangle triangle,
                                            const lacuna_triangular_options* options, lacuna_triangular_plan** plan) {
  return guarded(__func__, base_of(A), [&] {
    create_for<TypedTriangular>(A, required("plan", plan), options_of(triangle, or_defaults(options)));
  });
}

lacuna_status lacuna_triangular_plan_apply(lacuna_triangular_plan* plan, lacuna_array b, lacuna_array x) {
  return guarded(__func__, base_of(plan), [&] { required("plan", plan).apply(b, x); });
}

void lacuna_triangular_plan_destroy(lacuna_triangular_plan* plan) { destroy(plan); }
