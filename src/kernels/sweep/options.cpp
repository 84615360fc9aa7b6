#include "kernels/sweep/options.hpp"

#include "base/enumerations.hpp"
#include "base/options.hpp"

namespace lacuna::detail {

void check_sweep_options(const char* call, const TriangularOptions& options) {
  require_known(call, "triangle", options.triangle, Triangle::upper);
  require_known(call, "diagonal", options.diagonal, Diagonal::unit);
  require_known(call, "operation", options.operation, Operation::conjugate_transpose);
  require_known(call, "variant", options.variant, SweepVariant::by_level);
}

void check_sweep_options(const char* call, const GaussSeidelOptions& options) {
  check_options(call, GaussSeidelOptions(options).declared());
  if (options.order == Order::multicolor && options.variant != SweepVariant::automatic &&
      options.variant != SweepVariant::by_level) {
    throw ArgumentError(message(call, ": multicolour order runs by_level, not ", to_string(options.variant)));
  }
}

void check_sweeps(const char* call, Direction direction, int sweeps) {
  require_known(call, "direction", direction, Direction::symmetric);
  if (sweeps < 0) throw ArgumentError(message(call, ": sweeps is ", sweeps, " but must not be negative"));
}

}  // namespace lacuna::detail
