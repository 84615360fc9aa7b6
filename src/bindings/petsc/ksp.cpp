// -ksp_type lacuna: the whole solve, preconditioner included.
#include "bindings/petsc/method.hpp"
#include "bindings/petsc/probe.hpp"

#include <petsc/private/kspimpl.h>

#include <charconv>

namespace lacuna::petsc {
namespace {

struct KspData : Method<Solver<Scalar, Space>> {
  using Method::Method;

  Config tree_of_pc;
  Probe probe;
  PetscObjectId null_space = 0;
  std::optional<std::tuple<double, double, std::int64_t>> tolerances;  ///< That the solver has.
};

KspData& data_of(KSP ksp) { return *static_cast<KspData*>(ksp->data); }

/// PETSc's own product with the operator that the KSP has at each call.
Operator<Scalar, Space> product_of(KSP ksp, std::int64_t rows) {
  const auto work = std::make_shared<std::array<OwnedVec, 2>>();
  return {rows, rows, [ksp, work](const Exec& exec, const auto& x, const auto& y) {
            Mat A = nullptr;
            check(KSPGetOperators(ksp, &A, nullptr));
            if (!work->front()) *work = {vector_for(A), vector_for(A)};
            Vec input = work->front().get();
            Vec output = work->back().get();
            exec.fence("lacuna::petsc::product");
            c::copy_array(OpenVec(input, OpenVec::Access::write).array(), c::array_of(x));
            check(MatMult(A, input, output));
            c::copy_array(c::array_of(y), OpenVec(output, OpenVec::Access::read).array());
          }};
}

/// PETSc would set any other PC up for nothing. This one also receives options and coordinates.
void take_over_pc(KSP ksp) {
  KspData& data = data_of(ksp);
  PC pc = nullptr;
  check(KSPGetPC(ksp, &pc));
  const Settings& given = make_idle(pc);
  data.tree_of_pc = given.tree;
  data.settings = {data.settings.tree, given.dimensions, given.coordinates};
}

Config tree_of(const KspData& data) {
  Config tree = data.settings.tree;
  if (data.tree_of_pc != Config() && !tree.get("preconditioner"))
    tree.set("preconditioner", as_preconditioner(data.tree_of_pc).get("preconditioner").value());
  return tree;
}

/// Those that the tree leaves open are the KSP's, which Newton's method may change for each solve.
void set_tolerances(KSP ksp, KspData& data) {
  const auto number = [&](const char* key, double of_ksp) {
    const std::string text = data.settings.tree.get(key).value_or("");
    std::from_chars(text.data(), text.data() + text.size(), of_ksp);
    return of_ksp;
  };
  const auto wanted = std::tuple(number("relative_tolerance", ksp->rtol), number("absolute_tolerance", ksp->abstol),
                                 static_cast<std::int64_t>(number("max_iterations", static_cast<double>(ksp->max_it))));
  if (data.tolerances != wanted) std::apply([&](auto... each) { data.built->set_tolerances(each...); }, wanted);
  data.tolerances = wanted;
}

void set_null_space(KspData& data, Mat A) {
  MatNullSpace space = nullptr;
  check(MatGetNullSpace(A, &space));
  if (data.null_space == id_of(space)) return;
  const std::int64_t rows = data.built->rows();
  data.built->set_null_space(
      Exec(), data.comm.together([&] { return space != nullptr ? vectors_of(space, rows) : Dense<Scalar, Space>(); }));
  data.null_space = id_of(space);
}

void follow_operators(KSP ksp, KspData& data) {
  Mat A = nullptr;
  Mat P = nullptr;
  PetscInt rows = 0;
  PetscBool reuses = PETSC_FALSE;
  check(KSPGetOperators(ksp, &A, &P));
  check(MatGetLocalSize(A, &rows, nullptr));
  check(KSPGetReusePreconditioner(ksp, &reuses));
  take_over_pc(ksp);
  if (A == P && data.probe.has_changed(A)) data.distrust_matrix();
  // A matrix that is also the operator cannot lag.
  const bool lags = reuses == PETSC_TRUE && A != P && data.built && data.has_product();
  if (!lags && (A == P ? data.follow(P, tree_of(data), c::Storage::wrap, {})
                       : data.follow(P, tree_of(data), c::Storage::copy, product_of(ksp, rows)))) {
    data.tolerances.reset();
    data.null_space = 0;
  }
  set_tolerances(ksp, data);
  set_null_space(data, A);
}

KSPConvergedReason reason_of(const SolveResult& result, double absolute_tolerance) {
  switch (result.status) {
    case SolveStatus::converged:
      return result.residual_norm <= absolute_tolerance ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case SolveStatus::iteration_limit:
    case SolveStatus::too_slow: return KSP_DIVERGED_ITS;
    case SolveStatus::not_finite: return KSP_DIVERGED_NANORINF;
    case SolveStatus::diverged: return KSP_DIVERGED_DTOL;
    case SolveStatus::not_symmetric: return KSP_DIVERGED_NONSYMMETRIC;
    case SolveStatus::breakdown:
    case SolveStatus::stagnated:
    case SolveStatus::inconsistent: break;
  }
  return KSP_DIVERGED_BREAKDOWN;
}

PetscErrorCode solve(KSP ksp) {
  return guarded("KSPSolve_Lacuna", ksp, [&] {
    if (ksp->transpose_solve == PETSC_TRUE)
      throw ArgumentError("it cannot solve with the transpose, unless -ksp_use_explicittranspose forms that");
    KspData& data = data_of(ksp);
    follow_operators(ksp, data);
    SolveResult result;
    data.vectors.run(ksp->vec_rhs, ksp->vec_sol, true,
                     [&](const auto& b, const auto& x) { result = data.built->solve(Exec(), b, x); });
    ksp->its = static_cast<PetscInt>(result.iterations);
    ksp->rnorm = static_cast<PetscReal>(result.residual_norm);
    ksp->reason = reason_of(result, std::get<1>(data.tolerances.value()));
    if (!result.converged())
      check(PetscInfo(ksp, "%s by %s", to_string(result).c_str(), to_string(data.built->report()).c_str()));
  });
}

void report_progress(KSP ksp, const SolveProgress& now) {
  ksp->its = static_cast<PetscInt>(now.iteration);
  ksp->rnorm = static_cast<PetscReal>(now.residual_norm);
  if (now.iteration == 0) ksp->rnorm0 = ksp->rnorm;
  check(KSPLogResidualHistory(ksp, ksp->rnorm));
  check(KSPMonitor(ksp, ksp->its, ksp->rnorm));
}

PetscErrorCode build_solution(KSP ksp, Vec room, Vec* solution) {
  return guarded("KSPBuildSolution_Lacuna", ksp, [&] {
    if (ksp->reason == KSP_CONVERGED_ITERATING)
      throw ArgumentError(
          "x cannot be seen during a solve; -ksp_monitor shows the residual without the preconditioner");
    check(KSPBuildSolutionDefault(ksp, room, solution));
  });
}

PetscErrorCode view(KSP ksp, PetscViewer viewer) {
  return guarded("KSPView_Lacuna", ksp, [&] {
    const KspData& data = data_of(ksp);
    if (!data.built) return data.view(viewer, "configuration: " + tree_of(data).to_json() + '\n');
    const SolverReport& report = data.built->report();
    data.view(viewer, to_string(report) + "configuration: " + report.config.to_json() + '\n' +
                          (report.multigrid ? to_string(*report.multigrid) : ""));
  });
}

}  // namespace

PetscErrorCode create_ksp(KSP ksp) {
  return guarded("KSPCreate_Lacuna", ksp, [&] {
    ksp->data = new KspData(PetscObjectComm(as_object(ksp)));
    data_of(ksp).monitor = [ksp](const SolveProgress& now) { report_progress(ksp, now); };
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 2));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 1));
    ksp->setupnewmatrix = PETSC_TRUE;
    take_over_pc(ksp);
    ksp->ops->setup = [](KSP self) { return guarded("KSPSetUp_Lacuna", self, [&] { take_over_pc(self); }); };
    ksp->ops->solve = solve;
    ksp->ops->view = view;
    ksp->ops->buildsolution = build_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    ksp->ops->setfromoptions = [](KSP self, auto items) {
      return guarded("KSPSetFromOptions_Lacuna", self, [&] {
        KspData& data = data_of(self);
        data.settings.read_options(data.comm, "-ksp_lacuna", items);
        validate(data.settings.tree);
      });
    };
    ksp->ops->reset = [](KSP self) {
      return guarded("KSPReset_Lacuna", self, [&] {
        if (!Kokkos::is_finalized()) data_of(self).reset();
        data_of(self).probe = {};
      });
    };
    ksp->ops->destroy = [](KSP self) {
      destroy<KspData>(self->data);
      return PetscErrorCode(0);
    };
  });
}

}  // namespace lacuna::petsc
