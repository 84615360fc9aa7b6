// lacuna._core, which the package's Python files put to use.
#include "bindings/python/plan.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro declares it.
  lacuna::python::bind_runtime(module);
  lacuna::python::bind_matrix(module);
  lacuna::python::bind_kernels(module);
  lacuna::python::bind_solvers(module);
}
