// The checks on the options of an SpmvPlan.
#pragma once

#include <lacuna/spmv_options.hpp>

namespace lacuna::detail {

/// Whether a plan in this format multiplies by a copy of the values, and not by the caller's.
bool copies_values(Format format);

/// Spells out the format and the promise that other options imply, with csr for coo and hyb. Throws ArgumentError if
/// they conflict or are out of range.
SpmvOptions resolve_options(SpmvOptions options);

}  // namespace lacuna::detail
