// One choice of a Solver, built.
#pragma once

#include "solve/choice_rules.hpp"
#include "solve/krylov/model.hpp"

#include <lacuna/multigrid.hpp>
#include <lacuna/solver.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
struct Attempt {
  SolveChoice choice = {};
  std::shared_ptr<KrylovModel<Scalar, Space>> solver = {};
  SolverReport report = {};
  std::shared_ptr<MultigridModel<Scalar, Space>> hierarchy = {};  ///< If that is its preconditioner.
  bool has_solved = false;
};

/// What every choice is built with: the caller's inputs, checked and copied.
template <class Scalar, class Space>
struct Ingredients {
  Partition rows;
  bool fixed_values;
  distributed::Transfer transfer;
  std::function<void(const SolveProgress&)> monitor = {};
  Dense<Scalar, Space> near_null_space = {};
  std::optional<Vector<const std::int32_t, Space>> fields = {};
  Operator<Scalar, Space> product = {};
};

/// All ranks make this call, which throws on all what the methods' constructors throw.
template <class Scalar, class Space>
Attempt<Scalar, Space> build_attempt(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                     const SolveChoice& choice, const Ingredients<Scalar, Space>& given);

/// A * x for an x without a pattern, so that it has a solution even if A is singular. All ranks make this call.
template <class Scalar, class Space>
Vector<Scalar, Space> trial_right_hand_side(const ExecutionSpaceOf<Space>& exec, const Operator<Scalar, Space>& A);

/// What a Solver of these arguments would start with, or if that is doubtful, would have after a solve.
template <class Scalar, class Space>
Attempt<Scalar, Space> proven_attempt(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                      const Config& config, const SolverInputs<Scalar, Space>& inputs);

}  // namespace lacuna::detail
