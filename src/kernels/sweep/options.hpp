// The checks on the options of triangular solves and sweeps.
#pragma once

#include <lacuna/sweep_options.hpp>

namespace lacuna::detail {

/// Each throws an ArgumentError that starts with `call` for a value that cannot be used.
void check_sweep_options(const char* call, const TriangularOptions& options);
void check_sweep_options(const char* call, const GaussSeidelOptions& options);
void check_sweeps(const char* call, Direction direction, int sweeps);

}  // namespace lacuna::detail
