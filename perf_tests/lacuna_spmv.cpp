// The ways in which Lacuna is timed: the default plan, with and without the promise of fixed values, each format
// pinned, and the one-shot call.
#include "spmv.hpp"

#include <lacuna/error.hpp>
#include <lacuna/spmv.hpp>
#include <lacuna/spmv_plan.hpp>

#include <memory>

namespace lacuna::perf {
namespace {

template <class Scalar, class Space>
Prepared prepare_plan(const SpmvProblem<Scalar, Space>& problem, const SpmvOptions& options) {
  const ExecutionSpaceOf<Space> exec;
  std::shared_ptr<SpmvPlan<Scalar, Space>> plan;
  try {
    plan = std::make_shared<SpmvPlan<Scalar, Space>>(exec, problem.A, options);
  } catch (const PaddingError&) {
    return {};
  }
  const auto bind = [&](const auto& x, const auto& y) -> std::function<void()> {
    return [plan, exec, x, y] { plan->apply(exec, x, y); };
  };
  return {problem.vectors == 1 ? bind(problem.x, problem.y) : problem.with_matrices(bind),
          plan->report().extra_bytes,
          [plan, exec, A = problem.A] { plan->update_values(exec, A); },
          std::string(to_string(plan->report().format)) + (plan->report().mirrored ? ", mirrored" : ""),
          {},
          problem.vectors == 1 ? traffic_bytes(plan->report()) : 0};
}

}  // namespace

template <class Scalar, class Space>
std::vector<SpmvImplementation<Scalar, Space>> lacuna_spmv(bool several) {
  using Problem = SpmvProblem<Scalar, Space>;
  const auto planned = [](const SpmvOptions& options) {
    return [options](const Problem& problem) { return prepare_plan(problem, options); };
  };
  std::vector<SpmvImplementation<Scalar, Space>> all = {{"lacuna", planned({})}};
  if (several) return all;

  all.push_back({"lacuna-fixed", planned({.fixed_values = true})});
  all.push_back({"lacuna-inplace", planned({.in_place = true})});
  for (const char* format : {"row_patterns", "short_csr", "sliced_dia", "dia", "bsr", "ell", "sell"}) {
    // A format that pads this much cannot be the fastest.
    const SpmvOptions options{.format = parse_format(format), .conversion = {.padding_limit = 3}};
    all.push_back({std::string("lacuna-") + format, planned(options)});
  }
  all.push_back({"lacuna-oneshot", [](const Problem& problem) -> Prepared {
                   return {
                       [problem, exec = ExecutionSpaceOf<Space>()] { spmv(exec, problem.A, problem.x, problem.y); }};
                 }});
  return all;
}

#define INSTANTIATE(Scalar, Space) template std::vector<SpmvImplementation<Scalar, Space>> lacuna_spmv(bool);
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
