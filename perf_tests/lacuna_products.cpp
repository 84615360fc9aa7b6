// The ways in which Lacuna's sparse product is timed.
#include "products.hpp"

#include <lacuna/spgemm.hpp>

#include <algorithm>
#include <array>

namespace lacuna::perf {
namespace {

/// The variant that takes the most rows.
std::string main_variant(const SpgemmRows& rows) {
  const std::array counts = {rows.merge, rows.hash, rows.bitmap, rows.dense, rows.recorded, rows.listed};
  return std::string(to_string(static_cast<SpgemmVariant>(1 + (std::ranges::max_element(counts) - counts.begin()))));
}

}  // namespace

template <class Scalar, class Space>
ProductImplementations<Scalar, Space> lacuna_products() {
  using Problem = ProductProblem<Scalar, Space>;
  const auto whole = [](const Problem& problem) -> Prepared {
    return {[=] {
      *problem.C = {};
      *problem.C = spgemm({}, problem.A, problem.B);
    }};
  };
  // The peers trust that the patterns are the same. So does the default here, and `lacuna-checked` compares them.
  const auto repeat = [](SpgemmVariant variant, bool checked) {
    return [=](const Problem& problem) -> Prepared {
      const ExecutionSpaceOf<Space> exec;
      const auto plan =
          std::make_shared<SpgemmPlan<Scalar, Space>>(exec, problem.A, problem.B, SpgemmOptions{.variant = variant});
      *problem.C = plan->matrix();
      const auto apply = [=] {
        if (checked) return plan->update_values(exec, problem.A, problem.B);
        plan->update_values(exec, problem.A.values(), problem.B.values());
      };
      return {.apply = apply, .label = main_variant(plan->report().rows_by_variant)};
    };
  };
  return {{"lacuna", whole, "spgemm"},
          {"lacuna", repeat(SpgemmVariant::automatic, false), "spgemm_repeat"},
          {"lacuna-checked", repeat(SpgemmVariant::automatic, true), "spgemm_repeat"},
          {"lacuna-listed", repeat(SpgemmVariant::listed, false), "spgemm_repeat"},
          {"lacuna-hash", repeat(SpgemmVariant::hash, false), "spgemm_repeat"}};
}

#define INSTANTIATE(Scalar, Space) template ProductImplementations<Scalar, Space> lacuna_products();
LACUNA_IN_EACH_SPACE(LACUNA_PERF_SCALARS, INSTANTIATE)

}  // namespace lacuna::perf
