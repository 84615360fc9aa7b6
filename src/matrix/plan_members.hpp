// The members that a plan with a hidden `State` must define where that is known.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a template.
#define LACUNA_DEFINE_PLAN_MOVES(Plan)                                                                          \
  template <class Scalar, class Space, class Index, class Offset>                                               \
  Plan<Scalar, Space, Index, Offset>::Plan(Plan&&) noexcept = default;                                          \
  template <class Scalar, class Space, class Index, class Offset>                                               \
  Plan<Scalar, Space, Index, Offset>& Plan<Scalar, Space, Index, Offset>::operator=(Plan&&) noexcept = default; \
  template <class Scalar, class Space, class Index, class Offset>                                               \
  Plan<Scalar, Space, Index, Offset>::~Plan() = default;

#define LACUNA_DEFINE_PLAN_STATE(Plan)                                               \
  template <class Scalar, class Space, class Index, class Offset>                    \
  detail::PlanState<Space>& Plan<Scalar, Space, Index, Offset>::plan_state() const { \
    return *state_;                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
