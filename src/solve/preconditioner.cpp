// Preconditioner: the one of a Solver's first choice, without the Krylov method around it.
#include "device/overlap.hpp"
#include "solve/attempt.hpp"

#include <lacuna/error.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Space>
Operator<Scalar, Space> preconditioner_in(const KrylovModel<Scalar, Space>& solver) {
  Operator<Scalar, Space> M = solver.M;
  if (!M) {
    M = {solver.rows(), solver.rows(), [rows = solver.rows()](const auto& exec, const auto& b, const auto& x) {
           require_extent("Preconditioner", "b", b.size(), rows, "one for each row");
           require_extent("Preconditioner", "x", x.size(), rows, "one for each row");
           if (overlap(b, x)) throw ShapeError("Preconditioner: x overlaps b");
           Kokkos::deep_copy(exec, x, b);
         }};
  }
  M.set_partitions(solver.A.row_partition(), solver.A.column_partition());
  return M;
}

}  // namespace detail

Config as_preconditioner(const Config& config) {
  const auto child = config.get("preconditioner");
  const bool stands_for_child = child && (config.type() == "automatic" || config.type() == "auto");
  detail::complete(config, stands_for_child ? MethodRole::solver : MethodRole::preconditioner);
  return Config().set("preconditioner", Config(stands_for_child ? *child : config).to_json());
}

template <class Scalar, class Space>
Preconditioner<Scalar, Space>::Preconditioner(const ExecutionSpaceOf<Space>& exec,
                                              const detail::AnyMatrix<Scalar, Space>& A, const Config& config,
                                              const SolverInputs<Scalar, Space>& inputs)
    // The shortest restart keeps the workspace small, which is freed unused.
    : Preconditioner(detail::first_attempt(
          exec, A, A.row_partition().ranks().together([&] { return as_preconditioner(config).set("restart", 1); }),
          inputs)) {}

template <class Scalar, class Space>
Preconditioner<Scalar, Space>::Preconditioner(const detail::Attempt<Scalar, Space>& built)
    : ApproximateInverse<Scalar, Space>("Preconditioner", detail::preconditioner_in(*built.solver)),
      config_(built.report.config.get("preconditioner").value_or("")),
      multigrid_(built.hierarchy ? &built.hierarchy->report : nullptr) {}

#define INSTANTIATE(Scalar, Space, ...) template class Preconditioner<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna
