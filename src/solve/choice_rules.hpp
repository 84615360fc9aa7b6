// What a Solver tries where its configuration leaves the method or the preconditioner open.
#pragma once

#include "solve/catalog.hpp"

namespace lacuna::detail {

/// Of the whole matrix, and the same on every rank. All but the rows are needed only if something is open.
struct MatrixTraits {
  std::int64_t rows = 0;
  std::int64_t zeros_on_diagonal = 0;
  double asymmetry = 0;
};

struct SolveChoice {
  Config config;  ///< Complete.
  std::string reason;
  /// Unless it is empty, the path of a shift that may be needed to stand in for the zeros on the diagonal.
  std::string shift_path = {};
};

bool leaves_open(const Config& asked);

/// In order. The next is tried after a bad pivot, or a result that is not final.
std::vector<SolveChoice> choices_for(const Config& asked, const MatrixTraits& matrix);

/// Whether no other choice is likely to do better.
bool is_final(const SolveChoice& choice, const SolveResult& result);

/// The type of the preconditioner, by the shorter name if it has two.
std::string preconditioner_of(const Config& solver);
/// Such as "cg with amg".
inline std::string name_of(const Config& solver) { return solver.type() + " with " + preconditioner_of(solver); }

}  // namespace lacuna::detail
