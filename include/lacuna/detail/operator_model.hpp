// What lies behind an Operator, and what solvers may ask of it beyond a product.
#pragma once

#include <lacuna/detail/any_matrix.hpp>
#include <lacuna/detail/plan_state.hpp>
#include <lacuna/spmv_fusion.hpp>

#include <algorithm>
#include <concepts>
#include <functional>

namespace lacuna {
template <class Scalar, class Space>
class ApproximateInverse;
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

/// Whether it is one of Lacuna's preconditioners or solvers, and not a class derived from one that does something else.
template <class Plan, class Scalar, class Space>
concept IsOwnInverse = std::derived_from<Plan, ApproximateInverse<Scalar, Space>> &&
    std::same_as<decltype(&Plan::apply), decltype(&ApproximateInverse<Scalar, Space>::apply)> &&
    std::same_as<decltype(&Plan::update_values), decltype(&ApproximateInverse<Scalar, Space>::update_values)>;

template <class Plan>
inline constexpr bool is_distributed_plan = false;

template <class Plan, class Scalar, class Space, class Offset>
concept Updates = is_compiled<Scalar, std::int32_t, Offset> &&
    requires(Plan& plan, const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, std::int32_t, Offset>& A) {
  plan.update_values(exec, A);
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
struct Refresh;

template <class Scalar, class Space>
class OperatorModel {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;
  using Fusion = experimental::SpmvFusion<Scalar, Space>;
  using Inputs = AnyVectors<const Scalar, Space>;
  using Outputs = AnyVectors<Scalar, Space>;

  virtual ~OperatorModel() = default;
  virtual std::int64_t rows() const = 0;
  virtual std::int64_t cols() const { return rows(); }
  virtual void apply(const Exec& exec, const Input& x, const Output& y) = 0;

  /// For a flexible method, which goes on from whatever y it is given. That may then have the rounding of a lower
  /// precision.
  virtual void apply_roughly(const Exec& exec, const Input& x, const Output& y) { apply(exec, x, y); }
  /// Makes that the same as `apply` until there are new values. Returns false if it was so already.
  virtual bool raise_precision() { return false; }

  /// Does y = alpha * A * x + beta * y with the fusion and returns true, or does nothing.
  virtual bool apply_fused(const Exec&, Scalar, const Input&, Scalar, const Output&, const Fusion&) { return false; }
  /// The same for several vectors of any layout.
  virtual bool multiply_several(const Exec&, Scalar, const Inputs&, Scalar, const Outputs&,
                                const SeveralFusion<Scalar, Space>&) {
    return false;
  }
  /// Applies it to contiguous vectors, in one reading of its data if it can. The first call with so many may allocate.
  virtual void apply_several(const Exec& exec, const Inputs& x, const Outputs& y) {
    if (x.count > 1 && multiply_several(exec, Scalar(1), x, Scalar(0), y, {})) return;
    for (std::int64_t k = 0; k < x.count; ++k) apply(exec, x.column(k), y.column(k));
  }
  /// Unless it is null, the operator multiplies by these, element by element.
  virtual const Scalar* weights() const { return nullptr; }
  /// Does what `survey_rows` does and returns true, or does nothing if it has no entries to read.
  virtual bool survey_rows(const Exec&, Scalar*, Scalar*) { return false; }
  /// Null unless it is Lacuna's own.
  virtual PlanState<Space>* plan_state() { return nullptr; }

  virtual bool takes(const AnyMatrix<Scalar, Space>&) const { return true; }
  virtual void update_values(Refresh<Scalar, Space>&) {}
};

/// One round of new values through a tree of operators. Each hands it on to its children, and a child that several of
/// them share takes the values once.
template <class Scalar, class Space>
struct Refresh {
  const char* call;
  ExecutionSpaceOf<Space> exec;
  AnyMatrix<Scalar, Space> matrix;  ///< It carries its identity.
  std::vector<const PlanState<Space>*> done = {};

  void visit(OperatorModel<Scalar, Space>* child) {
    if (child == nullptr || std::count(done.begin(), done.end(), child->plan_state()) > 0) return;
    if (child->plan_state() != nullptr) done.push_back(child->plan_state());
    child->update_values(*this);
  }
};

/// `Held` is a plan or a reference to one.
template <class Held, class Scalar, class Space>
class PlanModel final : public OperatorModel<Scalar, Space> {
  using Plan = std::remove_reference_t<Held>;
  static constexpr bool is_ours = is_shared_plan<Plan>;
  using Exec = ExecutionSpaceOf<Space>;
  using Input = Vector<const Scalar, Space>;
  using Output = Vector<Scalar, Space>;

 public:
  explicit PlanModel(Held&& plan) : plan_(std::forward<Held>(plan)) {}

  std::int64_t rows() const override { return plan_.rows(); }
  std::int64_t cols() const override { return plan_.cols(); }
  void apply(const Exec& exec, const Input& x, const Output& y) override { plan_.apply(exec, x, y); }

  bool apply_fused([[maybe_unused]] const Exec& exec, [[maybe_unused]] Scalar alpha, [[maybe_unused]] const Input& x,
                   [[maybe_unused]] Scalar beta, [[maybe_unused]] const Output& y,
                   [[maybe_unused]] const experimental::SpmvFusion<Scalar, Space>& fusion) override {
    if constexpr (Fuses<Plan, Scalar, Space>) plan_.apply(exec, alpha, x, beta, y, fusion);
    return Fuses<Plan, Scalar, Space>;
  }

  bool multiply_several([[maybe_unused]] const Exec& exec, [[maybe_unused]] Scalar alpha,
                        [[maybe_unused]] const AnyVectors<const Scalar, Space>& x, [[maybe_unused]] Scalar beta,
                        [[maybe_unused]] const AnyVectors<Scalar, Space>& y,
                        [[maybe_unused]] const SeveralFusion<Scalar, Space>& fusion) override {
    constexpr bool has_matrix = is_ours && HasMatrix<Plan>;
    if constexpr (has_matrix) PlanAccess::multiply_several(plan_, exec, alpha, x, beta, y, fusion);
    return has_matrix;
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

  bool takes(const AnyMatrix<Scalar, Space>& A) const override {
    return A.has_wide_offsets() ? Updates<Plan, Scalar, Space, std::int64_t>
                                : Updates<Plan, Scalar, Space, std::int32_t>;
  }

  void update_values(Refresh<Scalar, Space>& refresh) override {
    refresh.matrix.has_wide_offsets() ? update<std::int64_t>(refresh) : update<std::int32_t>(refresh);
  }

 private:
  /// A class of the caller's may take any pattern, so it must not be told that this one has been checked.
  template <class Offset>
  void update([[maybe_unused]] const Refresh<Scalar, Space>& refresh) {
    if constexpr (Updates<Plan, Scalar, Space, Offset>) {
      const auto A =
          is_ours ? refresh.matrix.template block<Offset>() : refresh.matrix.template unchecked_block<Offset>();
      plan_.update_values(refresh.exec, A);
    }
  }

  Held plan_;
};

struct OperatorAccess {
  template <class Handle>
  static auto* model(const Handle& handle) {
    return handle.model_.get();
  }

  /// With the partitions and hooks of `like`.
  template <class Handle, class Model>
  static Handle from_model(std::shared_ptr<Model> model, Handle like) {
    like.model_ = std::move(model);
    like.given_as_const_ = false;
    return like;
  }

  template <class Handle, class Matrix>
  static bool takes(const Handle& handle, const Matrix& A) {
    return !handle || (!handle.given_as_const_ && handle.model_->takes(A));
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
