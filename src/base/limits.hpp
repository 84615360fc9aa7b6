// The limit that 32-bit indices set.
#pragma once

#include <cstdint>
#include <limits>

namespace lacuna::detail {

/// The most rows or columns. One more still fits a 32-bit index.
inline constexpr std::int64_t max_dimension = std::numeric_limits<std::int32_t>::max() - 1;

}  // namespace lacuna::detail
