// The checks behind `validate`, for the calls that build on them. Errors start with `call`. Each waits for `exec`.
#pragma once

#include "formats/pattern.hpp"

#include <cstdint>

namespace lacuna::detail {

enum class RowOrder { sorted, any };

/// Throws StructureError if the pattern is not valid. Otherwise returns a 64-bit fingerprint of it, which is the same
/// on every backend.
template <class Exec, class Index, class Offset>
std::uint64_t check_pattern(const char* call, const Exec& exec, const Pattern<Index, Offset>& pattern,
                            RowOrder order = RowOrder::sorted);

/// Throws StructureError for an index out of range. Otherwise returns whether the positions strictly ascend.
template <class Exec, class Index>
bool check_coordinates(const char* call, const Exec& exec, const Coordinates<Index>& coordinates);

}  // namespace lacuna::detail
