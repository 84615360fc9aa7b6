#include "base/message.hpp"

#include <lacuna/multigrid_options.hpp>

#include <algorithm>
#include <iomanip>

namespace lacuna {

std::string to_string(const MultigridReport& report) {
  using detail::message;
  using std::setw;
  const bool spread = !report.levels.empty() && report.levels[0].ranks > 1;
  std::string text = message("level", setw(12), "rows", setw(14), "entries", setw(9), "per row", setw(14), "format",
                             spread ? "  ranks" : "", '\n');
  for (std::size_t k = 0; k < report.levels.size(); ++k) {
    const MultigridLevel& level = report.levels[k];
    const double per_row = static_cast<double>(level.nnz) / static_cast<double>(std::max<std::int64_t>(level.rows, 1));
    const bool classical = report.coarsening == MultigridCoarsening::classical;
    const char* remark = level.smoothed_prolongator || classical ? "" : "  unsmoothed prolongator";
    if (k + 1 == report.levels.size()) remark = report.exact_last_level ? "  solved exactly" : "  only smoothed";
    text +=
        message(setw(5), k, setw(12), level.rows, setw(14), level.nnz, setw(9), std::fixed, std::setprecision(1),
                per_row, setw(14), to_string(level.format), spread ? message(setw(7), level.ranks) : "", remark, '\n');
  }
  return text + message(std::fixed, std::setprecision(2), "grid complexity ", report.grid_complexity,
                        ", operator complexity ", report.operator_complexity,
                        report.single_precision ? ", cycles in single precision" : "", '\n');
}

}  // namespace lacuna
