// Krylov solvers for A * x = b, with a preconditioner M that approximates the inverse of A.
//
//   lacuna::Cg cg(exec, plan, preconditioner, {.relative_tolerance = 1e-10});
//   const auto result = cg.solve(exec, b, x);
#pragma once

#include <lacuna/approximate_inverse.hpp>
#include <lacuna/solver_options.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
struct SolverModel : OperatorModel<Scalar, Space>, PlanState<Space> {
  /// `as_operator`, it starts from zero, and at the iteration limit keeps its last x. The first steps of CG often raise
  /// the residual, and a preconditioner that returned zero for that would be of no use.
  virtual SolveResult solve(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
                            const OutputVector<Scalar, Space>& x, bool as_operator) = 0;
  virtual std::vector<SolveResult> solve_several(const ExecutionSpaceOf<Space>& exec,
                                                 const AnyVectors<const Scalar, Space>& b,
                                                 const AnyVectors<Scalar, Space>& x) = 0;
  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) final {
    solve(exec, b, x, true);
  }
  virtual void set_null_space(const ExecutionSpaceOf<Space>& exec, const AnyVectors<const Scalar, Space>& vectors) = 0;
  PlanState<Space>* plan_state() final { return this; }
};

}  // namespace detail

/// The base of KrylovSolver and Solver. It shares the ownership of Lacuna's plans, and a solve first brings them up to
/// date with the values of their matrices. It is an operator too, so it can precondition Gmres.
///
/// If A is distributed, the vectors are this process's parts. Every process then makes the same calls with the same
/// options, but for the monitor, and what is thrown on one, by a caller's function too, is thrown on all.
template <class Scalar, class Space>
class IterativeSolver : public ApproximateInverse<Scalar, Space> {
 public:
  /// Improves the guess in x, and waits for `exec`. If b is zero, x becomes zero. Unless it converges, x is the best
  /// that it has checked, and its residual is no larger than that of the guess. Throws ShapeError if the extents
  /// disagree or x overlaps b, and PivotError if a change in place has put a zero on the diagonal of Chebyshev or
  /// Multigrid.
  SolveResult solve(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& b,
                    const OutputVector<Scalar, Space>& x) const {
    return solver().solve(exec, b, x, false);
  }

  /// The same for rank-2 Views of any layout, with a right-hand side and its guess in each column. Up to eight share
  /// each reading of A and M, and each is judged by itself. The first call with so many allocates their workspaces.
  template <class Input, class Output, class = std::enable_if_t<Input::rank() == 2 && Output::rank() == 2>>
  std::vector<SolveResult> solve(const ExecutionSpaceOf<Space>& exec, const Input& b, const Output& x) const {
    return solver().solve_several(exec, b, x);
  }

  /// For a singular A: a vector that it annihilates, or a rank-2 View with up to 64 of them in its columns. They are
  /// copied. Without any, or once A no longer annihilates them, a solve looks for the constant vector by itself. Waits
  /// for `exec`. Throws ShapeError if the extents disagree; and ArgumentError if a vector is not finite, depends on the
  /// others, or is not annihilated.
  template <class View>
  void set_null_space(const ExecutionSpaceOf<Space>& exec, const View& vectors) {
    if constexpr (View::rank() == 2) {
      solver().set_null_space(exec, vectors);
    } else {
      solver().set_null_space(
          exec, Kokkos::View<typename View::value_type**, Kokkos::LayoutStride, typename View::memory_space>(
                    vectors.data(), Kokkos::LayoutStride(vectors.extent(0), vectors.stride(0), 1, 1)));
    }
  }

 protected:
  IterativeSolver(const char* call, Operator<Scalar, Space> self)
      : IterativeSolver::ApproximateInverse(call, std::move(self)) {}

 private:
  auto& solver() const { return this->template model<detail::SolverModel<Scalar, Space>>(); }
};

/// The base of Cg, Bicgstab, Gmres and Minres, and by itself a solver whose method is chosen at run time.
template <class Scalar, class Space = DefaultSpace>
class KrylovSolver : public IterativeSolver<Scalar, Space> {
 public:
  /// Allocates all that a solve needs, and waits for `exec`. M may be empty. Throws ShapeError unless A and M are
  /// square and of one size; ArgumentError for a bad option or an empty A; and MemoryError.
  KrylovSolver(const ExecutionSpaceOf<Space>& exec, KrylovMethod method, const Operator<Scalar, Space>& A,
               const Operator<Scalar, Space>& M, const SolverOptions& options = {});

  /// For a matrix-free A: numbers whose magnitudes are about those of the largest entry of each row, such as the
  /// diagonal. The View is shared, and read in each solve, which finds them from three products if there are none or
  /// one is zero. Throws ShapeError if the extents disagree.
  void set_row_sizes(const InputVector<Scalar, Space>& sizes);

  const SolverOptions& options() const;
  /// For later solves. Throws ArgumentError for a bad option, or for another `restart` than GMRES was built with.
  void set_options(const SolverOptions& options);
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

/// Conjugate gradients, for A and M that are symmetric (Hermitian) and definite. It holds 5 vectors.
LACUNA_DETAIL_SOLVER(Cg, cg)
/// BiCGStab, for any A, preconditioned on the right. An iteration applies A and M twice. It holds 7 vectors, or 9 with
/// M. If it breaks down after some progress, it starts afresh, as GMRES does.
LACUNA_DETAIL_SOLVER(Bicgstab, bicgstab)
/// Restarted flexible GMRES, for any A, preconditioned on the right. M may differ from one application to the next.
LACUNA_DETAIL_SOLVER(Gmres, gmres)
/// MINRES, for an A that is symmetric (Hermitian) and may be indefinite, and an M that is symmetric and definite. It
/// holds 10 vectors.
LACUNA_DETAIL_SOLVER(Minres, minres)

#undef LACUNA_DETAIL_SOLVER

template <class Exec, class A, class M>
KrylovSolver(const Exec&, KrylovMethod, A&&, M&&, const SolverOptions& = {})
    -> KrylovSolver<detail::ScalarOf<A>, MemorySpaceOf<Exec>>;

}  // namespace lacuna
