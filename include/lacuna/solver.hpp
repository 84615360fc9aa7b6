// A solver that is built from a matrix and a configuration, and chooses whatever that leaves open.
//
//   lacuna::Solver solver(exec, A);
//   const auto result = solver.solve(exec, b, x);
#pragma once

#include <lacuna/krylov.hpp>
#include <lacuna/multigrid_options.hpp>

namespace lacuna {
namespace detail {
template <class Scalar, class Space>
struct Attempt;
}

/// What a Solver takes that has no place in a tree.
template <class Scalar, class Space = DefaultSpace>
struct SolverInputs {
  /// For multigrid: a rank-2 View with this process's rows and up to 64 columns, such as rigid motions. It is copied.
  detail::AnyVectors<const Scalar, Space> near_null_space = {};
  bool fixed_values = false;                               ///< As in SpmvOptions, for every plan within.
  std::function<void(const SolveProgress&)> monitor = {};  ///< As in SolverOptions.
  distributed::Transfer transfer = distributed::Transfer::automatic;
  /// For schur: the field of each of this process's rows, from 0. The first is one block, and the rest the other, whose
  /// own preconditioner may split them again. They are copied.
  InputVector<std::int32_t, Space> fields = {};
  /// Unless it is empty, the operator of the system, as for one that is matrix-free. The matrix then only stands for it
  /// in the choice and in the preconditioner, and says how the rows are spread.
  Operator<Scalar, Space> product = {};
};

/// Of the choice that was built, or that gave x in the latest solve.
struct SolverReport {
  /// With nothing left open. A Solver that is built from it and the same inputs makes the same solve.
  Config config = {};
  KrylovMethod method = KrylovMethod::cg;
  SolverOptions options = {};
  std::string preconditioner = {};  ///< Its type, by the shorter name if it has two.
  /// If the automatic choice has met zeros on the diagonal: what it added to that, which is 0 if elimination filled
  /// them.
  std::optional<double> shift = {};
  std::optional<MultigridReport> multigrid = {};  ///< If that is the preconditioner.
  std::string reason = {};                        ///< Why, in words for people.
  /// How the other choices ended that were tried before it and after it, since the set-up or in the latest solve.
  std::vector<std::string> tried_first = {};
  std::vector<std::string> tried_after = {};
  std::string advice = {};  ///< What to try, if no choice has converged in the latest solve.
  double setup_seconds = 0;
  double solve_seconds = 0;
};

/// The choice, its reason and what else was tried, for people, in whole lines.
std::string to_string(const SolverReport& report);

/// If a choice that it made fails or is too slow, in the set-up, in `update_values` or in a solve, it builds the next
/// and starts again from the guess. It returns the best x of all, and goes on with a choice that has converged. While a
/// choice stands refused for a bad pivot, new values try it again. Only in these cases do those calls allocate, and
/// where a preconditioner says so.
template <class Scalar, class Space = DefaultSpace>
class Solver : public IterativeSolver<Scalar, Space> {
 public:
  /// A is a Csr or a distributed::Matrix. Waits for `exec`. Throws as `validate` does for the matrix and the tree, as
  /// the methods' own constructors do, and ArgumentError if the ranks' trees differ.
  Solver(const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A, const Config& config = {},
         const SolverInputs<Scalar, Space>& inputs = {});

  /// Sets those keys of the tree for later solves, and builds nothing again. Throws ArgumentError for a bad value.
  void set_tolerances(double relative_tolerance, double absolute_tolerance, std::int64_t max_iterations);

  const SolverReport& report() const;
  const Config& config() const { return report().config; }
};

/// Any preconditioner that a tree names, for a solver of the caller's. With none named it is the one that a Solver
/// would start with. Where that often fails, as on an unsymmetric system of several fields, the set-up tries it in a
/// solve, and goes on to another as a Solver does. New values keep the choice.
template <class Scalar, class Space = DefaultSpace>
class Preconditioner : public ApproximateInverse<Scalar, Space> {
 public:
  /// The tree is one that could stand under the key "preconditioner", so one that names a solver makes a whole solve in
  /// each application. A solver's tree that names no method stands for its preconditioner. `method` is the caller's:
  /// for CG and MINRES the choice is symmetric even if A is not quite. Throws as Solver does.
  Preconditioner(const ExecutionSpaceOf<Space>& exec, const detail::AnyMatrix<Scalar, Space>& A,
                 const Config& config = {}, const SolverInputs<Scalar, Space>& inputs = {},
                 std::optional<KrylovMethod> method = {});

  /// That it was built for.
  KrylovMethod method() const { return method_; }
  /// With nothing left open.
  const Config& config() const { return config_; }
  /// Null unless it is multigrid, or a solver with that. It lasts as long as the preconditioner.
  const MultigridReport* multigrid() const { return multigrid_; }

 private:
  explicit Preconditioner(const detail::Attempt<Scalar, Space>& built);

  KrylovMethod method_;
  Config config_;
  const MultigridReport* multigrid_;
};

/// The tree of a Solver whose preconditioner is the one that `Preconditioner` would make of `config`.
Config as_preconditioner(const Config& config);

template <class Exec, template <class, class, class, class> class Matrix, class Scalar, class Space, class Index,
          class Offset>
Solver(const Exec&, const Matrix<Scalar, Space, Index, Offset>&, const Config& = {},
       const std::type_identity_t<SolverInputs<Scalar, Space>>& = {}) -> Solver<Scalar, Space>;
template <class Exec, template <class, class, class, class> class Matrix, class Scalar, class Space, class Index,
          class Offset>
Preconditioner(const Exec&, const Matrix<Scalar, Space, Index, Offset>&, const Config& = {},
               const std::type_identity_t<SolverInputs<Scalar, Space>>& = {}, std::optional<KrylovMethod> = {})
    -> Preconditioner<Scalar, Space>;

}  // namespace lacuna
