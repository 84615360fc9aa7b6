#include "solve/choice_rules.hpp"

#include "base/message.hpp"

#include <algorithm>
#include <cmath>

namespace lacuna::detail {
namespace {

const CatalogEntry& child_of(const Config& solver) {
  return find_method(solver.get("preconditioner").value_or(""), MethodRole::preconditioner);
}

/// A preconditioner of this type, with those options of an automatic one that are its own.
Config handed_on(const Config& automatic, const char* type) {
  Config chosen = type;
  const DefaultOptions own = find_method(chosen, MethodRole::preconditioner).defaults();
  for (const Option& option : own.options) {
    if (const auto value = automatic.get(option.name)) chosen.set(option.name, *value);
  }
  return chosen;
}

/// GMRES stalls far less with a long basis, which on a small matrix costs little.
int restart_for(std::int64_t rows) {
  constexpr std::int64_t basis_elements = 1 << 21;
  const std::int64_t affordable = std::min(rows, basis_elements / std::max<std::int64_t>(rows, 1));
  return static_cast<int>(std::clamp<std::int64_t>(affordable, SolverOptions().restart, 500));
}

}  // namespace

bool leaves_open(const Config& asked) {
  const CatalogEntry& child = child_of(asked);
  return find_method(asked, MethodRole::solver).type == "automatic" || child.type == "automatic" ||
         (child.role == MethodRole::solver && leaves_open(asked.get("preconditioner").value_or("")));
}

std::vector<SolveChoice> choices_for(const Config& asked, const MatrixTraits& matrix) {
  const Config child = asked.get("preconditioner").value_or("");
  const bool nested = child_of(asked).role == MethodRole::solver;
  const bool full_diagonal = matrix.zeros_on_diagonal == 0;
  // Assembly, single precision and files of six digits all leave less asymmetry than this, and CG does not mind it.
  const bool symmetric = matrix.asymmetry <= 1e-5;
  const std::string reason =
      !leaves_open(asked) ? "the configuration names it"
                          : message("the matrix is ", symmetric ? "" : "not ", "symmetric, and has ",
                                    full_diagonal ? "no" : message(matrix.zeros_on_diagonal), " zeros on its diagonal");

  std::vector<std::string> methods = {find_method(asked, MethodRole::solver).type};
  if (methods[0] == "automatic") {
    methods = {"gmres"};
    if (symmetric && full_diagonal && !nested) methods.insert(methods.begin(), "cg");
  }
  std::vector<SolveChoice> choices;
  for (const std::string& method : methods) {
    const auto add = [&](const Config& preconditioner, const std::string& shift = {}) {
      Config tree = Config(asked).set("type", method).set("preconditioner", preconditioner.to_json());
      if (method == "gmres" && !asked.get("restart")) tree.set("restart", restart_for(matrix.rows));
      choices.push_back(
          {complete(tree, MethodRole::solver), reason, shift.empty() ? shift : "preconditioner." + shift});
    };
    if (nested) {
      for (const SolveChoice& inner : choices_for(child, matrix)) add(inner.config, inner.shift_path);
    } else if (child_of(asked).type != "automatic") {
      add(child);
    } else if (method == "cg") {
      if (full_diagonal) add(handed_on(child, "multigrid"));
      add(full_diagonal ? "jacobi" : "none");
    } else {
      IncompleteOptions ilu0;
      read_options(handed_on(child, "ilu0"), ilu0.declared());
      add(handed_on(child, "ilu0"), !full_diagonal && ilu0.shift == 0 ? "shift" : "");
      add("none");
    }
  }
  return choices;
}

bool is_final(const SolveChoice& choice, const SolveResult& result) {
  // Then the fault lies in the input.
  if (!std::isfinite(result.residual_norm)) return true;
  // A solve that stagnates this far down has met the limit of rounding.
  if (result.status == SolveStatus::stagnated) return result.scaled_residual < 0.01;
  return result.converged() || result.status == SolveStatus::inconsistent ||
         (result.status == SolveStatus::iteration_limit && choice.shift_path.empty());
}

std::string preconditioner_of(const Config& solver) {
  const CatalogEntry& child = child_of(solver);
  return child.alias.empty() ? child.type : child.alias;
}

}  // namespace lacuna::detail
