#include "bindings/c/matrix.hpp"
#include "solve/setup.hpp"

struct lacuna_spmv_plan : lacuna::c::Handle {
  virtual void apply(lacuna_complex alpha, const lacuna_array& x, lacuna_complex beta, const lacuna_array& y) = 0;
};

namespace lacuna::c {
namespace {

template <class Scalar>
Scalar factor_of(const char* name, lacuna_complex factor) {
  using Real = RealOf<Scalar>;
  if constexpr (is_complex<Scalar>) {
    return {static_cast<Real>(factor.real), static_cast<Real>(factor.imaginary)};
  } else {
    if (factor.imaginary != 0)
      throw ArgumentError(std::string(name) + " has an imaginary part, but the matrix is real");
    return static_cast<Real>(factor.real);
  }
}

template <class Matrix>
class TypedSpmv final : public lacuna_spmv_plan {
  using Scalar = typename Matrix::scalar_type;
  using Product = Operator<Scalar, typename Matrix::memory_space>;

 public:
  TypedSpmv(const std::shared_ptr<Stored<Matrix>>& A, const lacuna_spmv_options& given)
      : follower_(A, plan_for(*A, given)), transposed_(operation_of("operation", given.operation) != Operation::none) {}

  void apply(lacuna_complex alpha, const lacuna_array& x, lacuna_complex beta, const lacuna_array& y) override {
    const auto factors = follower_.matrix().together([&] {
      const std::pair both(factor_of<Scalar>("alpha", alpha), factor_of<Scalar>("beta", beta));
      follower_.check("x", x, transposed_);
      follower_.check("y", y, !transposed_);
      require_apart("x", x, "y", y);
      return both;
    });
    follower_.run(
        x, y, factors.second != Scalar(0), [&](auto& plan, const auto& exec, const auto& input, const auto& output) {
          detail::OperatorAccess::model(plan)->apply_fused(exec, factors.first, input, factors.second, output, {});
        });
  }

 private:
  static Product plan_for(const Stored<Matrix>& A, const lacuna_spmv_options& given) {
    SpmvOptions chosen{.operation = operation_of("operation", given.operation), .fixed_values = !A.is_wrapped};
    chosen.expected_products = or_default(given.expected_products, chosen.expected_products);
    detail::ProductFacts facts;
    return detail::plan_product({}, A.whole(), chosen, distributed::Transfer::automatic, facts);
  }

  Follower<Matrix, Product> follower_;
  bool transposed_;
};

}  // namespace
}  // namespace lacuna::c

using namespace lacuna::c;

lacuna_status lacuna_spmv_plan_create(const lacuna_matrix* A, const lacuna_spmv_options* options,
                                      lacuna_spmv_plan** plan) {
  return guarded(__func__, base_of(A), [&] { create_for<TypedSpmv>(A, required("plan", plan), or_defaults(options)); });
}

lacuna_status lacuna_spmv_plan_apply(lacuna_spmv_plan* plan, double alpha, lacuna_array x, double beta,
                                     lacuna_array y) {
  return guarded(__func__, base_of(plan), [&] { required("plan", plan).apply({alpha, 0}, x, {beta, 0}, y); });
}

lacuna_status lacuna_spmv_plan_apply_complex(lacuna_spmv_plan* plan, lacuna_complex alpha, lacuna_array x,
                                             lacuna_complex beta, lacuna_array y) {
  return guarded(__func__, base_of(plan), [&] { required("plan", plan).apply(alpha, x, beta, y); });
}

void lacuna_spmv_plan_destroy(lacuna_spmv_plan* plan) { destroy(plan); }
