#include "bindings/c/solver_options.hpp"

namespace lacuna::c {

Config config_of(lacuna_method method, lacuna_preconditioner preconditioner, const lacuna_solver_options& given) {
  require_one_of("method", method,
                 {LACUNA_CONSTANT(LACUNA_CG), LACUNA_CONSTANT(LACUNA_BICGSTAB), LACUNA_CONSTANT(LACUNA_GMRES)});
  require_one_of("preconditioner", preconditioner,
                 {LACUNA_CONSTANT(LACUNA_NO_PRECONDITIONER), LACUNA_CONSTANT(LACUNA_JACOBI),
                  LACUNA_CONSTANT(LACUNA_CHEBYSHEV), LACUNA_CONSTANT(LACUNA_GAUSS_SEIDEL), LACUNA_CONSTANT(LACUNA_ILU),
                  LACUNA_CONSTANT(LACUNA_IC), LACUNA_CONSTANT(LACUNA_MULTIGRID)});
  if (preconditioner == LACUNA_IC && given.fill_level != 0)
    throw ArgumentError("fill_level must be 0 for LACUNA_IC, which has no fill");
#ifndef LACUNA_ENABLE_KOKKOS_KERNELS
  if (preconditioner == LACUNA_ILU && given.fill_level > 0) {
    throw StatusError(LACUNA_ERROR_NOT_BUILT, "a fill_level above 0 needs a build with LACUNA_ENABLE_KOKKOS_KERNELS");
  }
#endif
  const char* const types[] = {"none", "jacobi",   "chebyshev", "gauss_seidel", given.fill_level == 0 ? "ilu0" : "iluk",
                               "ic0",  "multigrid"};
  return Config(KrylovMethod(method - LACUNA_CG))
      .set("restart", SolverOptions().restart)
      .set("preconditioner", types[preconditioner - LACUNA_NO_PRECONDITIONER]);
}

Config with_members(Config tree, const lacuna_solver_options& given) {
  if (given.smoother != 0 && has_option(tree, "preconditioner.smoother")) {
    require_one_of(
        "smoother", given.smoother,
        {LACUNA_CONSTANT(LACUNA_CHEBYSHEV), LACUNA_CONSTANT(LACUNA_JACOBI), LACUNA_CONSTANT(LACUNA_GAUSS_SEIDEL)});
    tree.set("preconditioner.smoother",
             std::array{"jacobi", "chebyshev", "gauss_seidel"}[given.smoother - LACUNA_JACOBI]);
  }
  for (const char* const path : {"preconditioner.order", "preconditioner.smoother.order"}) {
    if (given.order != 0 && has_option(tree, path)) tree.set(path, to_string(order_of(given.order)));
  }
  const std::pair<const char*, double> numbers[] = {{"relative_tolerance", given.relative_tolerance},
                                                    {"absolute_tolerance", given.absolute_tolerance},
                                                    {"max_iterations", given.max_iterations},
                                                    {"restart", given.restart},
                                                    {"preconditioner.sweeps", given.sweeps},
                                                    {"preconditioner.degree", given.degree},
                                                    {"preconditioner.fill_level", given.fill_level},
                                                    {"preconditioner.shift", given.shift},
                                                    {"preconditioner.relative_shift", given.relative_shift},
                                                    {"preconditioner.unknowns_per_node", given.unknowns_per_node}};
  for (const auto& [path, value] : numbers) {
    if (value != 0 && has_option(tree, path)) tree.set(path, value);
  }
  return tree;
}

}  // namespace lacuna::c
