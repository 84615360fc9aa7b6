// Krylov solvers for A * x = b, with a preconditioner M that approximates the inverse of A.
//
//   lacuna::Cg cg(exec, plan, preconditioner, {.relative_tolerance = 1e-10});
//   const auto result = cg.solve(exec, b, x);
#pragma once

#include <lacuna/operator.hpp>
#include <lacuna/solver_options.hpp>

#include <memory>

namespace lacuna {

/// The base of Cg, Bicgstab and Gmres, and by itself a solver whose method is chosen at run time.
///
/// It owns its workspace and uses that of its plans, so two solves that share any of them must not run at the same
/// time.
///
/// If A is distributed, the vectors are this process's parts. Every process then makes the same calls with the same
/// options, but for the monitor, and what is thrown on one, by a caller's function too, is thrown on all.
template <class Scalar, class Space = DefaultSpace>
class KrylovSolver {
 public:
  /// Allocates all that a solve needs, and waits for `exec`. M may be empty. Throws ShapeError unless A and M are
  /// square and of one size; ArgumentError for a bad option or an empty A; and MemoryError.
  KrylovSolver(const ExecutionSpaceOf<Space>& exec, KrylovMethod method, const Operator<Scalar, Space>& A,
               const Operator<Scalar, Space>& M, const SolverOptions& options = {});
  /// A solver that has been moved from can only be assigned to or destroyed.
  KrylovSolver(KrylovSolver&&) noexcept;
  KrylovSolver& operator=(KrylovSolver&&) noexcept;
  ~KrylovSolver();

  /// Improves the guess in x, and waits for `exec`. If b is zero, x becomes zero. Whatever the status, x is the last
  /// iterate that could be formed. Throws ShapeError if the extents disagree or x overlaps b.
  SolveResult solve(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
                    const OutputVector<Scalar, Space>& x) const;

  /// Hands A to the `update_values` of the preconditioner and then of the matrix's plan, and throws what they throw. A
  /// function is left alone. Throws ArgumentError, changing nothing, if a plan is const or does not take such a matrix.
  /// To keep an old preconditioner, build it from a copy of the values and update the matrix's plan by itself.
  /// A is a Csr, or a distributed::Matrix, of which a local preconditioner gets the local block.
  void update_values(const ExecutionSpaceOf<Space>& exec, const detail::NewMatrix<Scalar, Space>& A);

  const SolverOptions& options() const;
  /// For later solves. Throws ArgumentError for a bad option, or for another `restart` than GMRES was built with.
  void set_options(const SolverOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a template.
#define LACUNA_DETAIL_SOLVER(Name, method)                                                                   \
  template <class Scalar, class Space = DefaultSpace>                                                        \
  class Name : public KrylovSolver<Scalar, Space> {                                                          \
   public:                                                                                                   \
    using Map = std::type_identity_t<Operator<Scalar, Space>>;                                               \
    Name(const ExecutionSpaceOf<Space>& exec, const Map& A, const Map& M, const SolverOptions& options = {}) \
        : KrylovSolver<Scalar, Space>(exec, KrylovMethod::method, A, M, options) {}                          \
    Name(const ExecutionSpaceOf<Space>& exec, const Map& A, const SolverOptions& options = {})               \
        : Name(exec, A, Map(), options) {}                                                                   \
  };                                                                                                         \
  template <class Exec, class A, class M>                                                                    \
  Name(const Exec&, A&&, M&&, const SolverOptions& = {}) -> Name<detail::ScalarOf<A>, MemorySpaceOf<Exec>>;  \
  template <class Exec, class A>                                                                             \
  Name(const Exec&, A&&, const SolverOptions& = {}) -> Name<detail::ScalarOf<A>, MemorySpaceOf<Exec>>;
// NOLINTEND(bugprone-macro-parentheses)

// Each is built as Name(exec, A, M, options), in which M and the options may be left out. An iteration of each passes
// through the dot hook twice.

/// Conjugate gradients, for A and M that are symmetric (Hermitian) and definite. It holds 3 vectors.
LACUNA_DETAIL_SOLVER(Cg, cg)
/// BiCGStab, for any A, preconditioned on the right. An iteration applies A and M twice. It holds 5 vectors, or 7 with
/// M. If it breaks down after some progress, it starts afresh, as GMRES does.
LACUNA_DETAIL_SOLVER(Bicgstab, bicgstab)
/// Restarted flexible GMRES, for any A, preconditioned on the right. M may differ from one application to the next.
LACUNA_DETAIL_SOLVER(Gmres, gmres)

#undef LACUNA_DETAIL_SOLVER

template <class Exec, class A, class M>
KrylovSolver(const Exec&, KrylovMethod, A&&, M&&, const SolverOptions& = {})
    -> KrylovSolver<detail::ScalarOf<A>, MemorySpaceOf<Exec>>;

}  // namespace lacuna
