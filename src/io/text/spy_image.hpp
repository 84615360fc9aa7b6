// A grid of entry counts as an SVG image.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lacuna::detail {

struct SpyGrid {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  std::int64_t height;
  std::int64_t width;
  std::span<const std::int64_t> counts;  ///< Row after row.
};

/// Throws FileError.
void write_spy_image(const SpyGrid& grid, const std::string& path);

}  // namespace lacuna::detail
