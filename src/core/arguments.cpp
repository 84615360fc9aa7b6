#include "text/limits.hpp"
#include "text/message.hpp"

#include <lacuna/detail/arguments.hpp>
#include <lacuna/error.hpp>

#include <limits>

namespace lacuna::detail {

void require_dimensions(const char* call, std::int64_t rows, std::int64_t cols) {
  if (rows < 0 || cols < 0) throw ShapeError(message(call, ": the size ", rows, " x ", cols, " is negative"));
  if (rows > max_dimension || cols > max_dimension) {
    throw OverflowError(message(call, ": the size ", rows, " x ", cols, " passes the limit of ", max_dimension,
                                " rows or columns that 32-bit indices set"));
  }
}

void require_extent(const char* call, const char* name, std::size_t extent, std::int64_t wanted, const char* reason) {
  if (static_cast<std::int64_t>(extent) != wanted) {
    throw ShapeError(message(call, ": ", name, " has ", extent, " elements but needs ", wanted, ", ", reason));
  }
}

void require_offsets_hold(const char* call, std::int64_t entries, std::size_t offset_bytes) {
  if (offset_bytes == sizeof(std::int32_t) && entries > std::numeric_limits<std::int32_t>::max()) {
    throw OverflowError(message(call, ": ", entries, " entries do not fit 32-bit offsets; use 64-bit offsets"));
  }
}

void require_unit_stride(std::size_t extent, std::size_t stride) {
  if (extent > 1 && stride != 1) {
    throw ArgumentError(message("a View of ", extent, " elements has stride ", stride,
                                ", but its elements must be adjacent; copy it into a contiguous View"));
  }
}

}  // namespace lacuna::detail
