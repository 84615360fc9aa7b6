#include "kernels/sweep/options.hpp"

#include "base/enumerations.hpp"

namespace lacuna::detail {

void check_sweep_options(const char* call, const TriangularOptions& options) {
  require_known(call, "triangle", options.triangle, Triangle::upper);
  require_known(call, "diagonal", options.diagonal, Diagonal::unit);
  require_known(call, "operation", options.operation, Operation::conjugate_transpose);
  require_known(call, "variant", options.variant, SweepVariant::by_level);
}

void check_sweep_options(const char* call, const GaussSeidelOptions& options) {
  require_known(call, "order", options.order, Order::multicolor);
  require_known(call, "variant", options.variant, SweepVariant::by_level);
  check_sweeps(call, options.direction, options.sweeps);
  if (!(options.relaxation > 0 && options.relaxation < 2)) {
    throw ArgumentError(message(call, ": relaxation is ", options.relaxation, " but must be above 0 and below 2"));
  }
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
