#include "device/memory_limits.hpp"

#include "base/message.hpp"

#include <lacuna/error.hpp>

#include <algorithm>
#include <iomanip>
#include <limits>

namespace lacuna::detail {
namespace {

std::string need(const MemoryRequest& request) {
  return message(request.call, ": ", request.what, " would take ", std::fixed, std::setprecision(0), request.bytes,
                 " bytes, ");
}

}  // namespace

std::int64_t whole_bytes(double bytes) {
  return bytes < 0x1p63 ? static_cast<std::int64_t>(bytes) : std::numeric_limits<std::int64_t>::max();
}

void require_little_padding(const MemoryRequest& request, std::int64_t csr_bytes, std::optional<double> padding_limit) {
  constexpr double default_limit = 8;
  const double limit = padding_limit.value_or(default_limit);
  const double ratio = request.bytes / static_cast<double>(std::max<std::int64_t>(csr_bytes, 1));
  if (ratio <= limit || (!padding_limit && request.bytes <= small_bytes)) return;
  throw PaddingError(need(request) + message(std::fixed, std::setprecision(2), ratio, " times as many as in csr, ") +
                         message("which passes the padding limit of ", limit),
                     whole_bytes(request.bytes));
}

void require_memory(const MemoryRequest& request, const char* space, const std::function<std::int64_t()>& free_bytes) {
  if (whole_bytes(request.bytes) > request.max_bytes) {
    throw MemoryError(need(request) + message("but max_extra_bytes leaves ", request.max_bytes));
  }
  if (request.bytes <= small_bytes) return;
  if (const std::int64_t free = free_bytes(); whole_bytes(request.bytes) >= free) {
    throw MemoryError(need(request) + message("but only ", free, " are free in the memory space ", space));
  }
}

}  // namespace lacuna::detail
