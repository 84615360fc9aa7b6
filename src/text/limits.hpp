// Limits that parsing and the formats share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace lacuna::detail {

/// The most rows or columns. One more still fits a 32-bit index.
inline constexpr std::int64_t max_dimension = std::numeric_limits<std::int32_t>::max() - 1;

/// A line of a file may be this long.
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;

}  // namespace lacuna::detail
