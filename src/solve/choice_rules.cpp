#include "solve/choice_rules.hpp"

#include "base/message.hpp"
#include "solve/krylov/progress.hpp"

#include <lacuna/config.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace lacuna::detail {
namespace {

const CatalogEntry& child_of(const Config& solver) {
  return find_method(solver.get("preconditioner").value_or(""), MethodRole::preconditioner);
}

/// GMRES stalls far less with a long basis, which on a small matrix costs little.
int restart_for(std::int64_t rows) {
  constexpr std::int64_t basis_elements = 1 << 21;
  const std::int64_t affordable = std::min(rows, basis_elements / std::max<std::int64_t>(rows, 1));
  return static_cast<int>(std::clamp<std::int64_t>(affordable, SolverOptions().restart, 500));
}

#ifdef LACUNA_ENABLE_SUPERLU
constexpr bool has_superlu = true;
#else
constexpr bool has_superlu = false;
#endif

/// A method that needs more iterations does not suit the matrix, and another is likely to be faster. The
/// slower GMRES is, the larger is the error that it leaves at a given residual.
std::int64_t trial_budget(const Config& solver) {
  if (child_of(solver).type == "lu") return 25;
  return method_of(solver) == KrylovMethod::gmres ? 300 : 1000;
}

/// One core factors at a few 10^9 operations a second. Less than a minute of that goes before a slow iteration, and up
/// to an hour after it.
constexpr double quick_operations = 1e11;
constexpr double most_operations = 1e13;

/// Assembly, single precision and files of six digits all leave less asymmetry than this, and CG does not mind it.
bool is_symmetric(const MatrixTraits& matrix) { return matrix.asymmetry <= 1e-5; }

/// With more constraints than other unknowns, the Schur complement would be singular.
bool is_saddle_point(const MatrixTraits& matrix) {
  return matrix.has_fields || (matrix.constraints > 0 && 2 * matrix.constraints <= matrix.rows);
}

std::string describe(const MatrixTraits& matrix) {
  const std::int64_t opposed = matrix.constraints - matrix.zeros_on_diagonal;
  return message("the matrix is ", is_symmetric(matrix) ? "" : "not ", "symmetric, and has ",
                 matrix.zeros_on_diagonal == 0 ? "no" : message(matrix.zeros_on_diagonal), " zeros on its diagonal",
                 opposed > 0 ? message(" and ", opposed, " entries of the other sign") : "",
                 matrix.has_fields ? "; its fields are given" : "");
}

class ChoiceList {
 public:
  ChoiceList(const Config& asked, const MatrixTraits& matrix)
      : asked_(asked),
        child_(asked.get("preconditioner").value_or("")),
        method_(find_method(asked, MethodRole::solver).type),
        matrix_(matrix) {}

  std::vector<SolveChoice> all;

  void add(const std::string& method, const Config& preconditioner, const std::string& shift_path = {}) {
    Config tree = Config(asked_).set("type", method).set("preconditioner", preconditioner.to_json());
    if (method == "gmres" && !asked_.get("restart")) tree.set("restart", restart_for(matrix_.rows));
    if (method == "direct" && !asked_.get("restart")) tree.set("restart", 10);
    all.push_back({complete(tree, MethodRole::solver),
                   leaves_open(asked_) ? describe(matrix_) : "the configuration names it",
                   shift_path.empty() ? shift_path : "preconditioner." + shift_path});
  }

  /// The methods to put around a preconditioner that is named.
  std::vector<std::string> methods(bool needs_flexible) const {
    if (method_ != "automatic") return {method_};
    if (is_symmetric(matrix_) && matrix_.constraints == 0 && !needs_flexible) return {"cg", "gmres"};
    return {"gmres"};
  }

  void choose_preconditioners(bool first_only) {
    if (method_ == "direct") return add(method_, "lu");
    const bool full_diagonal = matrix_.zeros_on_diagonal == 0;
    const bool keeps_symmetry = method_ == "cg" || method_ == "minres";
    const std::string general = method_ == "automatic" ? "gmres" : method_;
    const bool definite =
        keeps_symmetry || (method_ == "automatic" && is_symmetric(matrix_) && matrix_.constraints == 0);
    // Rows of an unsymmetric matrix may simply have been negated.
    const bool blocks = is_saddle_point(matrix_) && method_ != "cg";
    const bool blocks_first = blocks && (matrix_.has_fields || !full_diagonal || is_symmetric(matrix_));
    if (blocks_first) add(general, "schur");
    if (full_diagonal) add(definite && !keeps_symmetry ? "cg" : general, handed_on(child_, "multigrid"));
    if (first_only && !all.empty()) {
      all.front().budget = trial_budget(all.front().config);
      return all.resize(1);
    }
    if (blocks && !blocks_first) add(general, "schur");
    if (definite) add(keeps_symmetry ? method_ : "cg", full_diagonal ? "jacobi" : "none");
    if (definite && !keeps_symmetry && full_diagonal) {
      // Waves of a few lengths leave a few negative eigenvalues, which break CG and which the coarse levels still see.
      add(general, handed_on(child_, "multigrid"));
      all.back().turn = ChoiceTurn::unless_definite;
    }
    if (!keeps_symmetry) {
      IncompleteOptions ilu0;
      read_options(handed_on(child_, "ilu0"), ilu0.declared());
      add(general, handed_on(child_, "ilu0"), !full_diagonal && ilu0.shift == 0 ? "shift" : "");
      all.back().turn = ChoiceTurn::unless_definite;
      add_direct(quick_operations);
      add(general, "none");
      all.back().turn = ChoiceTurn::unless_definite;
    }
    for (SolveChoice& choice : all) choice.budget = trial_budget(choice.config);
    all.push_back({.turn = ChoiceTurn::resumes});
    if (keeps_symmetry || !has_superlu) return;
    add_direct(most_operations);
    add(general, handed_on(child_, "ilut"));
    for (SolveChoice& choice : std::span(all).last(2)) {
      choice.budget = trial_budget(choice.config);
      choice.turn = ChoiceTurn::after_refusal_for_size;
    }
  }

 private:
  void add_direct(double operations) {
    if (!has_superlu) return;
    add(method_ == "automatic" ? "direct" : method_, Config("lu").set("max_operations", operations));
    all.back().reason = "iterating has failed and the factors fit in memory; " + all.back().reason;
  }

  const Config& asked_;
  Config child_;
  std::string method_;
  const MatrixTraits& matrix_;
};

}  // namespace

Config handed_on(const Config& automatic, const char* type) {
  Config chosen = type;
  const DefaultOptions own = find_method(chosen, MethodRole::preconditioner).defaults();
  for (const Option& option : own.options) {
    if (const auto value = automatic.get(option.name)) chosen.set(option.name, *value);
  }
  return chosen;
}

bool leaves_open(const Config& asked) {
  const std::string method = find_method(asked, MethodRole::solver).type;
  const CatalogEntry& child = child_of(asked);
  return method == "automatic" || (child.type == "automatic" && method != "direct") ||
         (child.role == MethodRole::solver && leaves_open(asked.get("preconditioner").value_or("")));
}

std::vector<SolveChoice> choices_for(const Config& asked, const MatrixTraits& matrix, bool first_only) {
  ChoiceList list(asked, matrix);
  const Config child = asked.get("preconditioner").value_or("");
  if (child_of(asked).role == MethodRole::solver) {
    for (const SolveChoice& inner : choices_for(child, matrix)) {
      if (may_come_first(inner)) list.add(list.methods(true).front(), inner.config, inner.shift_path);
    }
  } else if (const std::string& type = child_of(asked).type; type == "automatic") {
    list.choose_preconditioners(first_only);
  } else {
    for (const std::string& method : list.methods(type == "ilut" || type == "schur")) list.add(method, child);
  }
  return list.all;
}

bool is_final(const SolveChoice& choice, const SolveResult& result) {
  // Then the fault lies in the input.
  if (!std::isfinite(result.residual_norm)) return true;
  // A solve that stagnates this far down has met the limit of rounding, unless GMRES has stalled or its factors are
  // unstable.
  if (result.status == SolveStatus::stagnated) {
    const std::string& type = child_of(choice.config).type;
    return result.scaled_residual < 0.01 && (choice.budget == 0 || choice.config.type() != "gmres" ||
                                             type == "multigrid" || type == "schur" || type == "lu");
  }
  return result.converged() || result.status == SolveStatus::inconsistent ||
         (result.status == SolveStatus::iteration_limit && choice.shift_path.empty() &&
          choice.turn != ChoiceTurn::resumes);
}

/// Multigrid seldom fails on a definite matrix or on a scalar problem.
bool needs_trial(const Config& asked, const SolveChoice& choice, const std::optional<MultigridReport>& hierarchy) {
  const bool is_scalar = hierarchy && hierarchy->unknowns_per_node == 1;
  return child_of(asked).type == "automatic" && !needs_symmetry(method_of(choice.config)) && !is_scalar;
}

void Findings::note(const SolveChoice& choice, const SolveResult& result) {
  // More iterations do not help complete factors that have failed.
  if (result.status == SolveStatus::too_slow && choice.turn != ChoiceTurn::resumes &&
      preconditioner_of(choice.config) != "lu")
    slow.emplace_back(choice, result.scaled_residual);
}

void Findings::note_refusal(const Config& solver, const std::string& cause, bool for_size) {
  if (preconditioner_of(solver) != "lu") return;
  refused_for_size = for_size;
  if (!for_size) singularity = cause;
}

bool Findings::is_due(const SolveChoice& choice) const {
  switch (choice.turn) {
    case ChoiceTurn::unless_definite: return slow.empty() || slow.front().first.config.type() != "cg";
    case ChoiceTurn::resumes: return !slow.empty();
    case ChoiceTurn::after_refusal_for_size: return refused_for_size;
    case ChoiceTurn::always: break;
  }
  return true;
}

SolveChoice Findings::resumed() const {
  // The residual of CG says little of how far it has come.
  const bool is_cg = slow.front().first.config.type() == "cg";
  SolveChoice choice =
      is_cg ? slow.front().first : std::ranges::min_element(slow, {}, &std::pair<SolveChoice, double>::second)->first;
  KrylovOptions options;
  read_options(choice.config, options.declared());
  choice.budget = is_cg ? 0 : options.max_iterations;
  choice.turn = ChoiceTurn::resumes;
  choice.reason = "it was the most promising of the methods that were slow; " + choice.reason;
  return choice;
}

std::string Findings::advice(const MatrixTraits& matrix, const SolveResult& best) const {
  if (!std::isfinite(best.residual_norm)) return "look for an infinity or a NaN in the matrix, in b and in the guess";
  if (best.status == SolveStatus::inconsistent) return "check b, which has a part that no x can match";
  if (!singularity.empty()) return "mend the matrix, or check b and give the null space: " + singularity;
  if (best.status == SolveStatus::iteration_limit) return "raise max_iterations";
  if (best.status == SolveStatus::stagnated && best_is_final)
    return message(
        "rounding seems to allow no residual below ", std::max(best.scaled_residual, best.relative_residual),
        "; raise relative_tolerance or the precision, and if x is huge, look for a part that no boundary holds");
  std::vector<std::string> steps;
  if (is_symmetric(matrix) && matrix.constraints == 0 && !matrix.has_near_null_space)
    steps.emplace_back("for elasticity, give the rigid motions as the near-null space");
  if (!matrix.has_fields) steps.emplace_back("for a system of several fields, give the field of each row");
  if (!has_superlu) steps.emplace_back("build Lacuna with SuperLU, for the direct solver");
  if (refused_for_size) steps.emplace_back("ask for the solver direct, on a machine with more memory if it is refused");
  steps.emplace_back(
      "if the matrix may be singular, as when a boundary condition is missing, check b and give the null space");
  std::string text;
  for (const std::string& step : steps) text += (text.empty() ? "" : "; ") + step;
  return text;
}

KrylovMethod method_of(const Config& solver) {
  for (const KrylovMethod method : {KrylovMethod::cg, KrylovMethod::bicgstab, KrylovMethod::minres}) {
    if (to_string(method) == solver.type()) return method;
  }
  return KrylovMethod::gmres;
}

std::string preconditioner_of(const Config& solver) {
  const CatalogEntry& child = child_of(solver);
  return child.alias.empty() ? child.type : child.alias;
}

}  // namespace lacuna::detail
