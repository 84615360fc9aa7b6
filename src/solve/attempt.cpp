#include "solve/attempt.hpp"

#include "device/hash.hpp"
#include "device/parallel.hpp"
#include "solve/krylov/progress.hpp"
#include "solve/registry.hpp"

#include <lacuna/copy.hpp>
#include <lacuna/error.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
std::shared_ptr<KrylovModel<Scalar, Space>> build_krylov(Setup<Scalar, Space>& setup,
                                                         const Ingredients<Scalar, Space>& given, const Config& tree,
                                                         std::shared_ptr<MultigridModel<Scalar, Space>>& hierarchy) {
  KrylovOptions options;
  read_options(tree, options.declared());
  Operator<Scalar, Space> A;
  Operator<Scalar, Space> M;
  if (find_method(options.preconditioner, MethodRole::preconditioner).role == MethodRole::solver) {
    const auto inner = build_krylov(setup, given, options.preconditioner, hierarchy);
    A = inner->A;
    M = OperatorAccess::from_model(inner, A);
  } else {
    setup.keeps_symmetry = needs_symmetry(method_of(tree));
    setup.is_applied_roughly = is_flexible(method_of(tree), options);
    // A later matrix may have another duplicate of the communicator than the first, and the set-up runs on that.
    const Partition rows = setup.matrix.row_partition();
    const auto built =
        rows.ranks().together([&] { return build_preconditioner(setup, options.preconditioner); }, {}, rows.first());
    hierarchy = std::dynamic_pointer_cast<MultigridModel<Scalar, Space>>(built);
    M = OperatorAccess::from_model(built, M);
    A = given.product ? given.product : rows.ranks().together([&] { return setup.product(); }, {}, rows.first());
    if (given.product || !setup.matrix.spread()) A.set_partitions(given.rows, given.rows);
  }
  return KrylovModel<Scalar, Space>::make(setup.exec, method_of(tree), A, M, options);
}

template <class Scalar, class Space>
Attempt<Scalar, Space> build_shifted(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                     const SolveChoice& choice, const Ingredients<Scalar, Space>& given,
                                     std::optional<double> shift) {
  const Kokkos::Timer timer;
  Attempt<Scalar, Space> attempt{choice,
                                 {},
                                 {.config = choice.config,
                                  .preconditioner = preconditioner_of(choice.config),
                                  .shift = shift,
                                  .reason = choice.reason}};
  if (shift)
    attempt.report.config.set(choice.shift_path, std::max<double>(*shift, std::numeric_limits<RealOf<Scalar>>::min()));
  Setup<Scalar, Space> setup("Solver", exec, A, given.fixed_values);
  setup.near_null_space = given.near_null_space;
  setup.transfer = given.transfer;
  setup.fields = given.fields;
  attempt.solver = build_krylov(setup, given, attempt.report.config, attempt.hierarchy);
  if (attempt.hierarchy) attempt.report.multigrid = attempt.hierarchy->report;
  attempt.solver->budget = choice.budget;
  attempt.solver->options.monitor = given.monitor;
  attempt.report.method = attempt.solver->method;
  attempt.report.options = attempt.solver->options;
  attempt.report.setup_seconds = timer.seconds();
  return attempt;
}

/// Elimination mostly fills the zeros on the diagonal, as it does those of Stokes flow. A shift could swamp such
/// pivots, whose units it does not know, so it takes the least that adds the entries, unless one of them stays zero.
template <class Scalar, class Space>
Attempt<Scalar, Space> build_attempt(const ExecutionSpaceOf<Space>& exec, const AnyMatrix<Scalar, Space>& A,
                                     const SolveChoice& choice, const Ingredients<Scalar, Space>& given) {
  if (choice.shift_path.empty()) return build_shifted(exec, A, choice, given, std::nullopt);
  try {
    return build_shifted(exec, A, choice, given, 0);
  } catch (const PivotError&) {
    const Ranks& ranks = given.rows.ranks();
    const auto values = ranks.together([&] { return copy_to<Kokkos::HostSpace>(exec, A.values()); });
    double largest = 0;
    for (std::size_t k = 0; k < values.size(); ++k) largest = std::max<double>(largest, Kokkos::abs(values(k)));
    const double share = std::pow(std::numeric_limits<RealOf<Scalar>>::epsilon(), 0.75);
    return build_shifted(exec, A, choice, given, ranks.max(std::isfinite(largest) ? largest : 0) * share);
  }
}

template <class Scalar, class Space>
Vector<Scalar, Space> trial_right_hand_side(const ExecutionSpaceOf<Space>& exec, const Operator<Scalar, Space>& A) {
  const Partition rows = A.row_partition();
  const auto room = [&] { return allocate<Scalar>(exec, "lacuna::solver::trial", A.rows()); };
  const auto x = rows.ranks().together(room);
  auto b = rows.ranks().together(room);
  const std::int64_t first = rows.first();
  for_each_index(
      "lacuna::solver::trial", exec, A.rows(),
      KOKKOS_LAMBDA(std::int64_t i) { x(i) = static_cast<RealOf<Scalar>>(uniform(first + i)); });
  A.apply(exec, x, b);
  exec.fence("lacuna::solver");
  return b;
}

#define INSTANTIATE(Scalar, Space, ...)             \
  LACUNA_INSTANTIATE(build_attempt<Scalar, Space>); \
  LACUNA_INSTANTIATE(trial_right_hand_side<Scalar, Space>);
LACUNA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace lacuna::detail
