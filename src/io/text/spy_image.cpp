#include "io/text/spy_image.hpp"

#include "base/message.hpp"
#include "io/text/output_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lacuna::detail {
namespace {

constexpr std::array<const char*, 5> shades = {"#9ecae1", "#6baed6", "#3182bd", "#08519c", "#08306b"};

/// The outline of each shade: a rectangle for every run of cells in a row that have it.
std::array<std::string, shades.size()> trace(const SpyGrid& grid) {
  const auto fullest = static_cast<double>(grid.counts.empty() ? 0 : std::ranges::max(grid.counts));
  // On a logarithmic scale, so that a lone entry shows beside a dense diagonal.
  const auto shade_at = [&](std::int64_t row, std::int64_t column) {
    const auto count = static_cast<double>(grid.counts[row * grid.width + column]);
    if (count == 0) return -1;
    return static_cast<int>(
        std::lround((count == fullest ? 1 : std::log(count) / std::log(fullest)) * (shades.size() - 1)));
  };
  std::array<std::string, shades.size()> paths;
  for (std::int64_t row = 0; row < grid.height; ++row) {
    for (std::int64_t first = 0, end = 0; first < grid.width; first = end) {
      const int shade = shade_at(row, first);
      while (end < grid.width && shade_at(row, end) == shade) ++end;
      if (shade >= 0) paths[shade] += message('M', first, ' ', row, 'h', end - first, "v1H", first, 'z');
    }
  }
  return paths;
}

}  // namespace

void write_spy_image(const SpyGrid& grid, const std::string& path) {
  constexpr std::int64_t longest_side = 800;
  constexpr std::int64_t shortest_side = 100;
  const auto pixels = [&](std::int64_t extent) {
    return std::max(shortest_side, longest_side * extent / std::max<std::int64_t>({grid.rows, grid.cols, 1}));
  };
  OutputFile file(path);
  file.write(message(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", pixels(grid.cols), R"(" height=")", pixels(grid.rows),
      R"(" viewBox="0 0 )", std::max<std::int64_t>(grid.width, 1), ' ', std::max<std::int64_t>(grid.height, 1),
      R"(" preserveAspectRatio="none" shape-rendering="crispEdges">)", "\n<title>", grid.rows, " x ", grid.cols, ", ",
      grid.nnz, " entries</title>\n", R"(<rect width="100%" height="100%" fill="white"/>)", '\n'));
  const auto paths = trace(grid);
  for (std::size_t shade = 0; shade < shades.size(); ++shade) {
    if (!paths[shade].empty())
      file.write(message(R"(<path fill=")", shades[shade], R"(" d=")", paths[shade], "\"/>\n"));
  }
  file.write("</svg>\n");
  file.commit();
}

}  // namespace lacuna::detail
