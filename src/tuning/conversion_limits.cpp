#include "tuning/conversion_limits.hpp"

#include "text/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <iomanip>
#include <limits>

namespace lacuna::detail {

std::int64_t whole_bytes(double bytes) {
  return bytes < 0x1p63 ? static_cast<std::int64_t>(bytes) : std::numeric_limits<std::int64_t>::max();
}

void admit_conversion(const ConversionRequest& request, const std::function<std::int64_t()>& free_bytes) {
  constexpr double default_ratio = 8;
  constexpr double small_bytes = 64 << 20;
  const double limit = request.padding_limit.value_or(default_ratio);
  if (!(limit > 0)) throw ArgumentError(message(request.call, ": padding_limit is ", limit, " but must be positive"));

  const auto need = [&] {
    return message(request.call, ": in the format ", to_string(request.format), " this matrix would take ", std::fixed,
                   std::setprecision(0), request.bytes, " bytes, ");
  };
  const double ratio = request.bytes / static_cast<double>(std::max<std::int64_t>(request.csr_bytes, 1));
  if (ratio > limit && (request.padding_limit || request.bytes > small_bytes)) {
    throw PaddingError(need() + message(std::fixed, std::setprecision(2), ratio, " times as many as in csr, ") +
                           message("which passes the padding limit of ", limit),
                       whole_bytes(request.bytes));
  }
  if (whole_bytes(request.bytes) > request.max_bytes) {
    throw MemoryError(need() + message("but max_extra_bytes leaves ", request.max_bytes));
  }
  // Asking costs more than a small allocation does.
  if (request.bytes <= small_bytes) return;
  if (const std::int64_t free = free_bytes(); whole_bytes(request.bytes) >= free) {
    throw MemoryError(need() + message("but only ", free, " are free in the memory space ", request.space));
  }
}

}  // namespace lacuna::detail
