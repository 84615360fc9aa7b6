// Whether a conversion may allocate what it needs.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>

namespace lacuna::detail {

struct MemoryRequest {
  const char* call;
  std::string what;
  double bytes;
  std::int64_t max_bytes = std::numeric_limits<std::int64_t>::max();
};

/// Throws PaddingError past the limit that ConversionOptions describes.
void require_little_padding(const MemoryRequest& request, std::int64_t csr_bytes, std::optional<double> padding_limit);

/// Up to this size an allocation costs less than asking for the free memory does.
inline constexpr std::int64_t small_bytes = 64 << 20;

/// Throws MemoryError past the request's own limit or the free memory.
void require_memory(const MemoryRequest& request, const char* space, const std::function<std::int64_t()>& free_bytes);

/// The greatest std::int64_t if they do not fit.
std::int64_t whole_bytes(double bytes);

}  // namespace lacuna::detail
