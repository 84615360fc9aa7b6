// Limits on the text of a file.
#pragma once

#include "base/limits.hpp"

#include <cstddef>
#include <cstdint>

namespace lacuna::detail {

/// A line of a file may be this long.
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;

/// The text, once decompressed, may have this many bytes, and that many more for each entry so far. So a small gzip
/// file cannot keep a reader busy with blanks or comments.
inline constexpr std::int64_t max_text_bytes = std::int64_t{64} << 20;
inline constexpr std::int64_t max_text_bytes_per_entry = 1024;

/// Entries beyond the declared ones are counted for the message, but only this far.
inline constexpr std::int64_t max_counted_surplus = 10000000;

}  // namespace lacuna::detail
