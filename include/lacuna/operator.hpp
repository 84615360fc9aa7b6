// A linear map y = A * x as a solver sees it: a plan, a preconditioner, a whole solver, or a function of the caller's.
#pragma once

#include <lacuna/detail/operator_model.hpp>

namespace lacuna {

/// A handle: copies refer to the same plan or function.
template <class Scalar, class Space = DefaultSpace>
class Operator {
 public:
  using scalar_type = Scalar;

  /// Must enqueue y = A * x on `exec`, or have finished it. x and y are apart, and y's old values mean nothing.
  using Function = std::function<void(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& x,
                                      const Vector<Scalar, Space>& y)>;

  /// For vectors that are spread over processes. Every dot product and norm of a solve passes through it. `sums` will
  /// hold this process's shares once the work enqueued on `exec` is done. The hook must replace them by the totals,
  /// which must be the same on every process, or enqueue that.
  using DotHook = std::function<void(const ExecutionSpaceOf<Space>& exec, const Vector<Scalar, Space>& sums)>;

  /// Keeps an error on one process from leaving the others waiting. All call it at the same points, with what they have
  /// caught, if anything. It must throw on all of them if one has a failure, or if their settings differ.
  using AgreementHook = std::function<void(const std::exception_ptr& failure, const std::string& settings)>;

  /// No operator at all. A solver takes it for no preconditioner.
  Operator() = default;

  /// From anything with `rows()`, `cols()` and `apply(exec, x, y)`. One of Lacuna's plans, preconditioners or solvers
  /// is shared, and a distributed one brings its partitions. An object of another class is moved in if it is a
  /// temporary. Otherwise it is referred to, and must outlive the operator and every solver that holds it.
  template <class Plan, class = std::enable_if_t<!std::is_same_v<std::remove_cvref_t<Plan>, Operator> &&
                                                 detail::Applies<std::remove_reference_t<Plan>, Scalar, Space>>>
  Operator(Plan&& plan) : given_as_const_(std::is_const_v<std::remove_reference_t<Plan>>) {
    using Plain = std::remove_cvref_t<Plan>;
    if constexpr (detail::is_distributed_plan<Plain>) {
      *this = plan.to_operator();
    } else if constexpr (detail::IsOwnInverse<Plain, Scalar, Space>) {
      *this = static_cast<const ApproximateInverse<Scalar, Space>&>(plan).self_;
      given_as_const_ = std::is_const_v<std::remove_reference_t<Plan>>;
    } else if constexpr (detail::is_shared_plan<Plain>) {
      model_ = std::make_shared<detail::PlanModel<Plain, Scalar, Space>>(detail::PlanAccess::share(plan));
    } else {
      model_ = std::make_shared<detail::PlanModel<Plan, Scalar, Space>>(std::forward<Plan>(plan));
      given_as_const_ = false;
    }
  }

  /// Matrix-free. Throws ArgumentError if a size is negative or the function is empty.
  Operator(std::int64_t rows, std::int64_t cols, Function function);

  explicit operator bool() const { return model_ != nullptr; }
  std::int64_t rows() const { return model_ ? model_->rows() : 0; }
  std::int64_t cols() const { return model_ ? model_->cols() : 0; }

  /// Enqueues y = A * x. Throws ShapeError if the extents disagree or x overlaps y.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& x,
             const OutputVector<Scalar, Space>& y) const;

  /// Hands A, a Csr or a distributed::Matrix, to the `update_values` of every plan within, once each. A function is
  /// left alone. Throws ArgumentError if a plan is const or does not take such a matrix.
  void update_values(const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A) {
    refresh("Operator::update_values", exec, A);
  }

  /// How y and x are spread over ranks. `rows()` and `cols()` count this rank's parts.
  Partition row_partition() const { return partitions_ ? partitions_->first : Partition(rows()); }
  Partition column_partition() const { return partitions_ ? partitions_->second : Partition(cols()); }
  /// On several ranks, this also sets both hooks to reach them all.
  void set_partitions(const Partition& of_rows, const Partition& of_columns);

  /// A solver uses the hooks that its matrix has when the solver is built.
  void set_dot_hook(DotHook hook) { dot_hook_ = std::move(hook); }
  const DotHook& dot_hook() const { return dot_hook_; }
  void set_agreement_hook(AgreementHook hook) { agreement_hook_ = std::move(hook); }
  const AgreementHook& agreement_hook() const { return agreement_hook_; }

 private:
  friend struct detail::OperatorAccess;
  friend class ApproximateInverse<Scalar, Space>;

  void refresh(const char* call, const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A);

  std::shared_ptr<detail::OperatorModel<Scalar, Space>> model_;
  bool given_as_const_ = false;
  std::shared_ptr<const std::pair<Partition, Partition>> partitions_;
  DotHook dot_hook_;
  AgreementHook agreement_hook_;
};

template <template <class, class, class, class> class Plan, class Scalar, class Space, class Index, class Offset>
Operator(const Plan<Scalar, Space, Index, Offset>&) -> Operator<Scalar, Space>;
template <class Scalar, class Space>
Operator(const ApproximateInverse<Scalar, Space>&) -> Operator<Scalar, Space>;

}  // namespace lacuna
