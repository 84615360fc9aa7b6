#include "io/text/range.hpp"

#include "base/message.hpp"
#include "io/text/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace lacuna::detail {

std::vector<std::int64_t> TinyValues::keys_of(const FileHeader& header, std::int64_t row, std::int64_t column) {
  std::vector<std::int64_t> keys;
  if (header.cols > 1) keys.push_back(row_key(row));
  if (header.cols == 1 || header.rows > 1) keys.push_back(column_key(column));
  return keys;
}

void TinyValues::sort() {
  std::ranges::sort(suspects, {}, &Suspect::key);
  const auto same_key = [](const Suspect& a, const Suspect& b) { return a.key == b.key; };
  suspects.erase(std::unique(suspects.begin(), suspects.end(), same_key), suspects.end());
}

void TinyValues::clear(std::int64_t key) {
  const auto found = std::lower_bound(suspects.begin(), suspects.end(), key,
                                      [](const Suspect& suspect, std::int64_t wanted) { return suspect.key < wanted; });
  if (found != suspects.end() && found->key == key) found->line = 0;
}

void TinyValues::require_cleared(const InputFile& file, const FileHeader& header, const std::string& label,
                                 const char* precision) const {
  const bool is_vector = header.rows == 1 || header.cols == 1;
  for (const auto [key, line] : suspects) {
    if (line == 0) continue;
    const std::string part =
        key < column_key(0) ? message("row ", key + 1, " of ") : message("column ", key - column_key(0) + 1, " of ");
    const char* const unlabelled = is_vector ? "the vector" : "the matrix";
    file.fail(line, message(is_vector ? "all of " : part, label.empty() ? unlabelled : label,
                            " is out of range: its nonzero values are too small for ", precision));
  }
}

template <class Real>
void RangeWatch<Real>::take(const InputFile& file, const ParsedHeader& header,
                            const std::vector<ExtremeEntry<Real>>& extremes, std::int64_t first_line,
                            std::int64_t first_number) {
  const bool coordinate = header.layout == FileLayout::coordinate;
  for (const ExtremeEntry<Real>& entry : extremes) {
    const std::int64_t line = first_line + entry.line;
    const auto [i, j] =
        coordinate ? Position(entry.row, entry.column) : position_in_array(header, first_number + entry.number);
    if (std::max(std::abs(entry.real), std::abs(entry.imaginary)) < least_intact<Real>) {
      suspect(header, i, j, line);
      if (header.symmetry != FileSymmetry::general) suspect(header, j, i, line);
    } else if (coordinate) {
      auto& [real, imaginary] = huge_sums_[{i, j}];
      real += entry.real;
      imaginary += entry.imaginary;
      if (std::isinf(real) || std::isinf(imaginary)) {
        file.fail(line, message("the sum of the entries at (", i + 1, ", ", j + 1, ") is too large for ",
                                precision_name<Real>));
      }
    }
  }
}

template <class Real>
auto RangeWatch<Real>::position_in_array(const FileHeader& header, std::int64_t number) -> Position {
  if (header.layout == FileLayout::list) return {number, 0};
  const auto before = [&](std::int64_t column) { return listed_before(header.symmetry, header.rows, column); };
  while (before(array_column_ + 1) <= number) ++array_column_;
  return {first_listed_row(header.symmetry, array_column_) + number - before(array_column_), array_column_};
}

template <class Real>
void RangeWatch<Real>::suspect(const FileHeader& header, std::int64_t row, std::int64_t column, std::int64_t line) {
  for (const std::int64_t key : TinyValues::keys_of(header, row, column)) first_tiny_lines_.try_emplace(key, line);
}

template <class Real>
TinyValues RangeWatch<Real>::tiny_values() const {
  TinyValues tiny;
  for (const auto& [key, line] : first_tiny_lines_) tiny.suspects.push_back({key, line});
  return tiny;
}

template class RangeWatch<float>;
template class RangeWatch<double>;

}  // namespace lacuna::detail
