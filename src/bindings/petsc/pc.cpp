// -pc_type lacuna
#include "bindings/petsc/dirichlet_rows.hpp"
#include "bindings/petsc/method.hpp"
#include "bindings/petsc/probe.hpp"

#include <petsc/private/pcimpl.h>

namespace lacuna::petsc {
namespace {

struct PcData : Method<Preconditioner<Scalar, Space>> {
  using Method::Method;

  std::optional<KrylovMethod> symmetric_method;  ///< If the KSP is one.
  std::optional<DirichletRows> dirichlet_rows;   ///< Found in the first solve of such a KSP after a set-up.
  bool has_lent_guess = false;                   ///< To a KSP that starts from zero.
  bool has_failed = false;                       ///< In the latest solve.
  bool is_idle = false;                          ///< Under a KSP of the type lacuna.
};

PcData& data_of(PC pc) { return *static_cast<PcData*>(pc->data); }

/// The matrix is copied, since an application may keep a preconditioner while it changes or destroys the matrix.
void follow_matrix(PC pc) {
  PcData& data = data_of(pc);
  if (data.follow(pc->pmat, as_preconditioner(data.settings.tree), c::Storage::copy, {}, data.symmetric_method))
    data.dirichlet_rows.reset();
}

PetscErrorCode set_up(PC pc) {
  return guarded("PCSetUp_Lacuna", pc, [&] {
    PcData& data = data_of(pc);
    if (data.is_idle) return;
    // Another choice may suit the new values. A flow that starts from rest is symmetric in its first step alone.
    const bool relies_on_symmetry = data.built && data.built->method() == KrylovMethod::cg && !data.symmetric_method &&
                                    data.built->multigrid() != nullptr;
    if (std::exchange(data.has_failed, false) || (relies_on_symmetry && !Probe::looks_symmetric(pc->pmat)))
      data.reset();
    follow_matrix(pc);
  });
}

void start_from_dirichlet_values(PC pc, KSP ksp, Vec b, Vec x) {
  PcData& data = data_of(pc);
  PetscBool has_diagonal = PETSC_FALSE;
  check(MatHasOperation(pc->mat, MATOP_GET_DIAGONAL, &has_diagonal));
  if (pc->mat != pc->pmat || has_diagonal == PETSC_FALSE) return;
  if (!data.dirichlet_rows) data.dirichlet_rows.emplace(pc->mat);
  if (!data.dirichlet_rows->spoil_symmetry()) return;
  PetscBool has_guess = PETSC_FALSE;
  check(KSPGetInitialGuessNonzero(ksp, &has_guess));
  if (has_guess == PETSC_FALSE || data.has_lent_guess) {
    check(VecSet(x, 0));
    check(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    data.has_lent_guess = true;
  }
  data.dirichlet_rows->satisfy(pc->mat, b, x);
}

/// Only here does a PC learn of its KSP. By then a saddle point has a triangular preconditioner, which MINRES cannot
/// use.
PetscErrorCode before_solve(PC pc, KSP ksp, Vec b, Vec x) {
  return guarded("PCPreSolve_Lacuna", pc, [&] {
    PcData& data = data_of(pc);
    PetscBool is_cg = PETSC_FALSE;
    PetscBool is_minres = PETSC_FALSE;
    check(PetscObjectTypeCompareAny(as_object(ksp), &is_cg, KSPCG, KSPPIPECG, KSPPIPECGRR, KSPPIPELCG, KSPPIPEPRCG,
                                    KSPGROPPCG, KSPNASH, KSPSTCG, KSPGLTR, ""));
    check(PetscObjectTypeCompareAny(as_object(ksp), &is_minres, KSPMINRES, KSPSYMMLQ, KSPCR, KSPPIPECR, ""));
    data.symmetric_method.reset();
    if (is_cg == PETSC_FALSE && is_minres == PETSC_FALSE) return;
    data.symmetric_method = is_cg == PETSC_TRUE ? KrylovMethod::cg : KrylovMethod::minres;
    const MultigridReport* const levels = data.built ? data.built->multigrid() : nullptr;
    const bool suits_cg = levels != nullptr && levels->coarsening == MultigridCoarsening::aggregation;
    if (data.built && data.built->method() == KrylovMethod::gmres && !(is_cg == PETSC_TRUE && suits_cg)) {
      data.reset();
      follow_matrix(pc);
    }
    start_from_dirichlet_values(pc, ksp, b, x);
  });
}

PetscErrorCode after_solve(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return guarded("PCPostSolve_Lacuna", pc, [&] {
    if (std::exchange(data_of(pc).has_lent_guess, false)) check(KSPSetInitialGuessNonzero(ksp, PETSC_FALSE));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt iterations = 0;
    check(KSPGetConvergedReason(ksp, &reason));
    check(KSPGetIterationNumber(ksp, &iterations));
    // An inner solve may be meant to end at a small limit.
    constexpr PetscInt most_of_a_good_choice = 300;
    data_of(pc).has_failed = iterations > most_of_a_good_choice || (reason < 0 && reason != KSP_DIVERGED_ITS);
  });
}

PetscErrorCode apply(PC pc, Vec b, Vec x) {
  return guarded("PCApply_Lacuna", pc, [&] {
    PcData& data = data_of(pc);
    data.is_idle = false;
    if (!data.built) follow_matrix(pc);
    data.vectors.run(b, x, false,
                     [&](const auto& input, const auto& output) { data.built->apply(Exec(), input, output); });
  });
}

PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt points, PetscReal* coordinates) {
  return guarded("PCSetCoordinates_Lacuna", pc, [&] {
    Settings& settings = data_of(pc).settings;
    if (dimensions < 1 || dimensions > 3) throw ArgumentError("coordinates must have 1 to 3 dimensions");
    const bool is_withdrawn = data_of(pc).comm.sum(std::int64_t{coordinates != nullptr}) == 0;
    settings.dimensions = is_withdrawn ? 0 : static_cast<int>(dimensions);
    settings.coordinates.assign(coordinates, coordinates + (coordinates != nullptr ? dimensions * points : 0));
  });
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guarded("PCView_Lacuna", pc, [&] {
    const PcData& data = data_of(pc);
    if (data.is_idle) return;
    const MultigridReport* const levels = data.built ? data.built->multigrid() : nullptr;
    data.view(viewer, "configuration: " + (data.built ? data.built->config() : data.settings.tree).to_json() + '\n' +
                          (levels != nullptr ? to_string(*levels) : ""));
  });
}

}  // namespace

const Settings& make_idle(PC pc) {
  check(PCSetType(pc, "lacuna"));
  PcData& data = data_of(pc);
  if (!std::exchange(data.is_idle, true)) data.reset();
  return data.settings;
}

PetscErrorCode create_pc(PC pc) {
  return guarded("PCCreate_Lacuna", pc, [&] {
    pc->data = new PcData(PetscObjectComm(as_object(pc)));
    pc->ops->setup = set_up;
    pc->ops->apply = apply;
    pc->ops->presolve = before_solve;
    pc->ops->postsolve = after_solve;
    pc->ops->view = view;
    pc->ops->setfromoptions = [](PC self, auto items) {
      return guarded("PCSetFromOptions_Lacuna", self, [&] {
        PcData& data = data_of(self);
        const Config earlier = data.settings.tree;
        data.settings.read_options(data.comm, "-pc_lacuna", items);
        as_preconditioner(data.settings.tree);
        if (data.settings.tree != earlier) data.reset();
      });
    };
    pc->ops->reset = [](PC self) {
      return guarded("PCReset_Lacuna", self, [&] {
        if (!Kokkos::is_finalized()) data_of(self).reset();
        data_of(self).dirichlet_rows.reset();
        data_of(self).settings = {data_of(self).settings.tree};
      });
    };
    pc->ops->destroy = [](PC self) {
      destroy<PcData>(self->data);
      return PetscObjectComposeFunction(as_object(self), "PCSetCoordinates_C", nullptr);
    };
    check(PetscObjectComposeFunction(as_object(pc), "PCSetCoordinates_C", set_coordinates));
  });
}

}  // namespace lacuna::petsc
