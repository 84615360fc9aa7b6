// What lies behind an Operator, and what solvers may ask of it beyond a product.
#pragma once

#include <lacuna/csr.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/spmv_fusion.hpp>

#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace lacuna::distributed {
template <class Scalar, class Space, class Index, class Offset>
class Matrix;
}

namespace lacuna::detail {

template <class Plan, class Scalar, class Space>
concept Applies = requires(Plan& plan, const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& x,
                           const Vector<Scalar, Space>& y) {
  plan.rows();
  plan.cols();
  plan.apply(exec, x, y);
};

template <class Plan, class Scalar, class Space>
concept Fuses = requires(Plan& plan, const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& x,
                         const Vector<Scalar, Space>& y, const experimental::SpmvFusion<Scalar, Space>& fusion) {
  plan.apply(exec, Scalar(1), x, Scalar(0), y, fusion);
};

template <class Plan>
concept HasMatrix = requires(const Plan& plan) {
  PlanAccess::matrix(plan);
};

/// Another class's `inverse_diagonal` need not be all that it applies, so a class has to be named here.
template <class Plan>
inline constexpr bool is_pointwise = false;

template <class Plan>
inline constexpr bool is_distributed_plan = false;

template <class Plan, class Scalar, class Space, class Offset>
concept Updates = is_compiled<Scalar, std::int32_t, Offset> &&
    requires(Plan& plan, const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, std::int32_t, Offset>& A) {
  plan.update_values(exec, A);
};

template <class Scalar, class Space>
using AnyCsr = std::variant<const Csr<Scalar, Space, std::int32_t, std::int32_t>*,
                            const Csr<Scalar, Space, std::int32_t, std::int64_t>*>;

/// The argument of `update_values`. Of a distributed matrix, a local plan takes the block on the diagonal.
template <class Scalar, class Space>
struct NewMatrix {
  AnyCsr<Scalar, Space> block;
  const void* distributed = nullptr;  ///< A distributed::Matrix with the block's types.

  template <class Index, class Offset>
  NewMatrix(const Csr<Scalar, Space, Index, Offset>& A) : block(&A) {}
  template <class Index, class Offset>
  NewMatrix(const lacuna::distributed::Matrix<Scalar, Space, Index, Offset>& A)
      : block(&A.local_block()), distributed(&A) {}
};

using AgreementHook = std::function<void(const std::exception_ptr& failure, const std::string& settings)>;

/// Runs `work`. With a hook, what it throws on one process is thrown on all.
template <class Work>
void together(const AgreementHook& agree, const Work& work, const std::string& settings = {}) {
  if (!agree) return work();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  agree(failure, settings);
}

/// Enqueues the largest magnitude in each row of A, and the sum of each row.
template <class Value, class Scalar, class Space, class Index, class Offset>
void survey_rows(const ExecutionSpaceOf<Space>& exec, const Csr<Value, Space, Index, Offset>& A, Scalar* largest,
                 Scalar* sums);

template <class Scalar, class Space>
class OperatorModel {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

  virtual ~OperatorModel() = default;
  virtual std::int64_t rows() const = 0;
  virtual std::int64_t cols() const = 0;
  virtual void apply(const Exec& exec, const Input& x, const Output& y) = 0;

  /// Does the product with the fusion, which has only `u` and `dots`, and returns true, or does nothing.
  virtual bool apply_fused(const Exec&, const Input&, const Output&, const experimental::SpmvFusion<Scalar, Space>&) {
    return false;
  }
  /// Unless it is null, the operator multiplies by these, element by element.
  virtual const Scalar* weights() const { return nullptr; }
  /// Does what `survey_rows` does and returns true, or does nothing if it has no entries to read.
  virtual bool survey_rows(const Exec&, Scalar*, Scalar*) { return false; }
  /// Null unless it is one of Lacuna's plans.
  virtual PlanState<Space>* plan_state() { return nullptr; }

  virtual bool takes(const NewMatrix<Scalar, Space>&) const { return true; }
  virtual void update_values(const Exec&, const NewMatrix<Scalar, Space>&) {}
};

/// `Held` is a plan or a reference to one.
template <class Held, class Scalar, class Space>
class PlanModel final : public OperatorModel<Scalar, Space> {
  using Plan = std::remove_reference_t<Held>;
  using Stored = std::remove_const_t<Held>;
  static constexpr bool is_ours = is_shared_plan<std::remove_const_t<Plan>>;
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

 public:
  explicit PlanModel(Stored&& plan) : plan_(std::forward<Stored>(plan)) {}

  std::int64_t rows() const override { return plan_.rows(); }
  std::int64_t cols() const override { return plan_.cols(); }
  void apply(const Exec& exec, const Input& x, const Output& y) override { plan_.apply(exec, x, y); }

  bool apply_fused([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Input& x, [[maybe_unused]] const Output& y,
                   [[maybe_unused]] const experimental::SpmvFusion<Scalar, Space>& fusion) override {
    if constexpr (Fuses<Plan, Scalar, Space>) plan_.apply(exec, Scalar(1), x, Scalar(0), y, fusion);
    return Fuses<Plan, Scalar, Space>;
  }

  const Scalar* weights() const override {
    const Scalar* found = nullptr;
    if constexpr (is_pointwise<std::remove_const_t<Plan>>) found = plan_.inverse_diagonal().data();
    return found;
  }

  bool survey_rows([[maybe_unused]] const Exec& exec, [[maybe_unused]] Scalar* largest,
                   [[maybe_unused]] Scalar* sums) override {
    constexpr bool has_matrix = is_ours && HasMatrix<Plan>;
    if constexpr (has_matrix) detail::survey_rows(exec, PlanAccess::matrix(plan_), largest, sums);
    return has_matrix;
  }

  PlanState<Space>* plan_state() override {
    PlanState<Space>* found = nullptr;
    if constexpr (is_ours) found = &PlanAccess::state(plan_);
    return found;
  }

  bool takes(const NewMatrix<Scalar, Space>& A) const override {
    constexpr bool by_alternative[] = {Updates<Plan, Scalar, Space, std::int32_t>,
                                       Updates<Plan, Scalar, Space, std::int64_t>};
    return by_alternative[A.block.index()];
  }

  void update_values([[maybe_unused]] const Exec& exec, [[maybe_unused]] const NewMatrix<Scalar, Space>& A) override {
    if constexpr (Updates<Plan, Scalar, Space, std::int32_t>) {
      if (A.block.index() == 0) plan_.update_values(exec, *std::get<0>(A.block));
    }
    if constexpr (Updates<Plan, Scalar, Space, std::int64_t>) {
      if (A.block.index() == 1) plan_.update_values(exec, *std::get<1>(A.block));
    }
  }

 private:
  Stored plan_;
};

/// Updates those that are not null, in order. Throws ArgumentError beforehand if one does not take A.
template <class Scalar, class Space>
void update_models(const char* call, const ExecutionSpaceOf<Space>& exec, const NewMatrix<Scalar, Space>& A,
                   std::initializer_list<OperatorModel<Scalar, Space>*> models, const AgreementHook& agree);

struct OperatorAccess {
  template <class Handle>
  static auto* model(const Handle& handle) {
    return handle.model_.get();
  }

  template <class Handle, class Model>
  static Handle from_model(std::shared_ptr<Model> model) {
    Handle handle;
    handle.model_ = std::move(model);
    return handle;
  }
};

template <class Plan>
struct ScalarOfPlan {
  using type = typename Plan::scalar_type;
};

template <template <class, class, class, class> class Plan, class Scalar, class Space, class Index, class Offset>
struct ScalarOfPlan<Plan<Scalar, Space, Index, Offset>> {
  using type = Scalar;
};

template <class Plan>
using ScalarOf = typename ScalarOfPlan<std::remove_cvref_t<Plan>>::type;

}  // namespace lacuna::detail
