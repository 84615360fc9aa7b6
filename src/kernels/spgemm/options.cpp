#include "kernels/spgemm/options.hpp"

#include "base/enumerations.hpp"

namespace lacuna::detail {

void check_spgemm_options(const char* call, const SpgemmOptions& options, bool for_plan) {
  require_known(call, "operation", options.operation_a, Operation::conjugate_transpose);
  require_known(call, "operation", options.operation_b, Operation::conjugate_transpose);
  require_known(call, "variant", options.variant, SpgemmVariant::listed);
  if (!(options.drop_below >= 0)) {
    throw ArgumentError(message(call, ": drop_below is ", options.drop_below, " but must be 0 or more"));
  }
  if (options.max_extra_bytes < 0) {
    throw ArgumentError(message(call, ": max_extra_bytes is ", options.max_extra_bytes, " but must not be negative"));
  }
  if (for_plan && (options.drop_zeros || options.drop_below > 0)) {
    throw ArgumentError(message(call, ": a plan's pattern is fixed, so it cannot drop entries by their values; ",
                                "drop them with spgemm, and give the plan that result as its mask"));
  }
}

}  // namespace lacuna::detail
