#include "base/limits.hpp"
#include "base/message.hpp"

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

void require_entry_bits(const char* call, std::size_t bytes, std::size_t values) {
  if (bytes == 0) return;
  require_extent(call, "entry_bits", bytes, divide_up(static_cast<std::int64_t>(values), 8), "a bit for each value");
}

void require_offsets_hold(const char* call, std::int64_t entries, std::size_t offset_bytes) {
  if (offset_bytes == sizeof(std::int32_t) && entries > std::numeric_limits<std::int32_t>::max()) {
    throw OverflowError(message(call, ": ", entries, " entries do not fit 32-bit offsets; use 64-bit offsets"));
  }
}

void require_size(const char* call, const char* name, std::int64_t rows, std::int64_t cols, std::int64_t wanted_rows,
                  std::int64_t wanted_cols) {
  if (rows != wanted_rows || cols != wanted_cols) {
    throw ShapeError(
        message(call, ": ", name, " is ", rows, " x ", cols, " but must be ", wanted_rows, " x ", wanted_cols));
  }
}

std::int64_t checked_pitch(const char* call, const char* name, std::size_t extent, std::int64_t count,
                           std::int64_t rows) {
  if (count < 0) throw ShapeError(message(call, ": the width ", count, " is negative"));
  const auto length = static_cast<std::int64_t>(extent);
  const std::int64_t pitch = count > 0 ? length / count : rows;
  if (pitch * count != length || pitch < rows) {
    throw ShapeError(message(call, ": ", name, " has ", extent, " elements but needs ", count,
                             " equal parts of at least ", rows, ", one element for each row"));
  }
  return pitch;
}

int checked_group_size(const char* call, const char* name, int size) {
  constexpr int largest = 1024;
  if (size < 1 || size > largest) {
    throw ArgumentError(message(call, ": ", name, " is ", size, " but must be from 1 to ", largest));
  }
  return size;
}

void refuse_stride(std::size_t extent, std::size_t stride) {
  throw ArgumentError(message("a View of ", extent, " elements has stride ", stride,
                              ", but its elements must be adjacent; copy it into a contiguous View"));
}

}  // namespace lacuna::detail
