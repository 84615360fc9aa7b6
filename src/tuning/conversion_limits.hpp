// Whether a conversion may allocate what it needs.
#pragma once

#include <lacuna/conversion_options.hpp>

#include <cstdint>
#include <functional>
#include <optional>

namespace lacuna::detail {

struct ConversionRequest {
  const char* call;
  Format format;
  double bytes;
  std::int64_t csr_bytes;
  std::optional<double> padding_limit;
  std::int64_t max_bytes;
  const char* space;
};

/// Throws ArgumentError, PaddingError or MemoryError, in that order.
void admit_conversion(const ConversionRequest& request, const std::function<std::int64_t()>& free_bytes);

/// The greatest std::int64_t if they do not fit.
std::int64_t whole_bytes(double bytes);

}  // namespace lacuna::detail
