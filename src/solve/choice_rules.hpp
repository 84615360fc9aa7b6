// What a Solver tries where its configuration leaves the method or the preconditioner open.
#pragma once

#include "solve/catalog.hpp"

namespace lacuna::detail {

/// Of the whole matrix, and the same on every rank. All but the rows are needed only if something is open.
struct MatrixTraits {
  std::int64_t rows = 0;
  std::int64_t zeros_on_diagonal = 0;
  double asymmetry = 0;
  std::int64_t constraints = 0;  ///< The rows whose diagonal is zero, or has the rarer sign.
  bool has_fields = false;       ///< From the caller.
  bool has_near_null_space = false;
};

/// When a choice is tried, once those before it have failed.
enum class ChoiceTurn {
  always,
  /// Not after CG that was only slow. The matrix is then definite and ill-conditioned, and GMRES would leave a small
  /// residual long before a small error.
  unless_definite,
  /// It stands for the most promising of those that were given up as too slow, which now gets all its iterations.
  resumes,
  /// Only if the latest direct solver was refused for its size.
  after_refusal_for_size
};

struct SolveChoice {
  Config config = {};  ///< Complete.
  std::string reason = {};
  /// Unless it is empty, the path of a shift that may be needed to stand in for the zeros on the diagonal.
  std::string shift_path = {};
  /// Unless it is 0, it is given up once its rate shows that it needs more iterations.
  std::int64_t budget = 0;
  ChoiceTurn turn = ChoiceTurn::always;
};

/// A preconditioner of this type, with those options of an automatic one that are its own.
Config handed_on(const Config& automatic, const char* type);

bool leaves_open(const Config& asked);

/// In order. The next is tried after a bad pivot, or a result that is not final.
/// With `first_only` it may leave out the others, which take longer to spell out than a small system does to solve.
std::vector<SolveChoice> choices_for(const Config& asked, const MatrixTraits& matrix, bool first_only = false);

/// Whether no other choice is likely to do better.
bool is_final(const SolveChoice& choice, const SolveResult& result);

/// Whether a preconditioner that was chosen for a caller's solver, and has this hierarchy, must first prove itself.
bool needs_trial(const Config& asked, const SolveChoice& choice, const std::optional<MultigridReport>& hierarchy);
inline constexpr std::int64_t most_trial_iterations = 1000;

/// Whether a choice is one that a Solver may start with.
inline bool may_come_first(const SolveChoice& choice) { return choice.turn <= ChoiceTurn::unless_definite; }

/// What the choices have come to for one right-hand side.
struct Findings {
  std::vector<std::pair<SolveChoice, double>> slow = {};  ///< Those that were given up, with their scaled residuals.
  bool refused_for_size = false;                          ///< By the latest direct solver.
  std::string singularity = {};                           ///< Why that has found the matrix singular, if it has.
  bool best_is_final = false;

  void note(const SolveChoice& choice, const SolveResult& result);
  void note_refusal(const Config& solver, const std::string& cause, bool for_size);

  /// Whether a choice's turn has come.
  bool is_due(const SolveChoice& choice) const;
  /// The slow one to go on with.
  SolveChoice resumed() const;
  /// What a person can try when all have failed, of which this is the best result.
  std::string advice(const MatrixTraits& matrix, const SolveResult& best) const;
};

KrylovMethod method_of(const Config& solver);

/// The type of the preconditioner, by the shorter name if it has two.
std::string preconditioner_of(const Config& solver);
/// Such as "cg with amg".
inline std::string name_of(const Config& solver) { return solver.type() + " with " + preconditioner_of(solver); }

}  // namespace lacuna::detail
