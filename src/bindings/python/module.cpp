// lacuna._core, which the package's Python files put to use.
#include "bindings/python/plan.hpp"

NB_MODULE(_core, core) {  // NOLINT(performance-unnecessary-value-param): the macro declares it.
  lacuna::python::bind_runtime(core);
  lacuna::python::bind_matrix(core);
  lacuna::python::bind_kernels(core);
  lacuna::python::bind_solvers(core);
}
