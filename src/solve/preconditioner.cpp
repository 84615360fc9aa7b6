// Preconditioner: that of a Solver's choice, without the Krylov method around it.
#include "device/instantiate.hpp"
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

template <class Scalar, class Space>
Attempt<Scalar, Space> attempt_for(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                   const Config& config, SolverInputs<Scalar, Space> inputs,
                                   std::optional<KrylovMethod> method) {
  const Config tree = A.row_partition().ranks().together([&] {
    // The shortest restart keeps a workspace small that is mostly freed unused.
    return as_preconditioner(config).set("type", method ? to_string(*method) : "automatic").set("restart", 1);
  });
  inputs.monitor = {};
  return proven_attempt(exec, A, tree, inputs);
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
                                              const SolverInputs<Scalar, Space>& inputs,
                                              std::optional<KrylovMethod> method)
    : Preconditioner(detail::attempt_for(exec, A, config, inputs, method)) {}

template <class Scalar, class Space>
Preconditioner<Scalar, Space>::Preconditioner(const detail::Attempt<Scalar, Space>& built)
    : ApproximateInverse<Scalar, Space>("Preconditioner", detail::preconditioner_in(*built.solver)),
      method_(built.report.method),
      config_(built.report.config.get("preconditioner").value_or("")),
      multigrid_(built.hierarchy ? &built.hierarchy->report : nullptr) {}

#define INSTANTIATE(Scalar, Space, ...) template class Preconditioner<Scalar, Space>;
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna
