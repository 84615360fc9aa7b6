// What Lacuna's plans have in common towards a solver, which shares their ownership.
#pragma once

#include <lacuna/types.hpp>

#include <vector>

namespace lacuna::detail {

/// A plan that derives something from the caller's values looks for a change in each call. A solver holds its plans
/// during a solve, so that they look once.
template <class Space>
class PlanState {
 public:
  virtual ~PlanState() = default;

  /// May wait for `exec`. Holds nest, as solves do.
  void hold(const ExecutionSpaceOf<Space>& exec) {
    if (holds_ == 0) follow_values(exec);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      try {
        parts[k]->hold(exec);
      } catch (...) {
        while (k > 0) parts[--k]->release();
        throw;
      }
    }
    ++holds_;
  }
  void release() noexcept {
    for (PlanState* const part : parts) part->release();
    --holds_;
  }
  bool held() const { return holds_ > 0; }

  /// Brings the plan up to date with the values that its matrix has now.
  virtual void follow_values(const ExecutionSpaceOf<Space>&) {}

  std::vector<PlanState*> parts;  ///< The plans within this one that read the caller's values too.

 private:
  int holds_ = 0;
};

/// Whether the class is exactly one of Lacuna's plans. A class derived from one may apply something else.
template <class Plan>
inline constexpr bool is_shared_plan = false;

struct PlanAccess {
  /// Another handle of the same plan.
  template <class Plan>
  static Plan share(const Plan& plan) {
    return plan;
  }

  template <class Plan>
  static auto& state(const Plan& plan) {
    return plan.plan_state();
  }

  /// The fused product of an SpmvPlan with several vectors.
  template <class Plan, class... Arguments>
  static auto multiply_several(const Plan& plan, const Arguments&... arguments)
      -> decltype(plan.apply_to_several(arguments...)) {
    return plan.apply_to_several(arguments...);
  }

  /// op(A) of an SpmvPlan.
  template <class Plan>
  static auto matrix(const Plan& plan) -> decltype(plan.operated_matrix()) {
    return plan.operated_matrix();
  }
};

}  // namespace lacuna::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a template.

/// The private members of a plan. Only a solver may copy the handle, since copies share a workspace.
#define LACUNA_DETAIL_PLAN_MEMBERS(Plan)        \
  friend struct detail::PlanAccess;             \
  Plan(const Plan&) = default;                  \
  detail::PlanState<Space>& plan_state() const; \
  struct State;                                 \
  std::shared_ptr<State> state_

#define LACUNA_DETAIL_SHARED_PLAN(Plan)                           \
  template <class Scalar, class Space, class Index, class Offset> \
  inline constexpr bool detail::is_shared_plan<Plan<Scalar, Space, Index, Offset>> = true

// NOLINTEND(bugprone-macro-parentheses)
