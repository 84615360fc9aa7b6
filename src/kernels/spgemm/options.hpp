// The checks on the options of sparse products.
#pragma once

#include <lacuna/spgemm_options.hpp>

namespace lacuna::detail {

/// Throws an ArgumentError that starts with `call` for a value that cannot be used.
void check_spgemm_options(const char* call, const SpgemmOptions& options, bool for_plan);

}  // namespace lacuna::detail
