#include "io/text/body_parser.hpp"

#include "base/message.hpp"
#include "io/text/limits.hpp"
#include "io/text/numbers.hpp"

#include <algorithm>

namespace lacuna::detail {

template <class Real>
BodyParser<Real>::BodyParser(InputFile& file, const ParsedHeader& header, bool complex_values)
    : file_(file),
      header_(header),
      reals_per_value_(complex_values ? 2 : 1),
      next_block_(file.next_block()),
      line_(file.line()) {}

template <class Real>
std::int64_t BodyParser<Real>::start_block() {
  if (next_block_.empty()) return 0;
  read_parts_ = file_.start_reading();
  tasks_.resize(std::max(static_cast<std::size_t>(read_parts_), next_block_.size() / piece_bytes + 1));
  const char* begin = next_block_.data();
  const char* const end = begin + next_block_.size();
  for (Task& task : tasks_) {
    const bool last = static_cast<std::size_t>(end - begin) <= piece_bytes;
    const char* const cut = last ? end : next_line(begin + piece_bytes, end);
    task.text = {begin, static_cast<std::size_t>(cut - begin)};
    begin = cut;
  }
  return std::ssize(tasks_);
}

template <class Real>
void BodyParser<Real>::parse(std::int64_t task) noexcept {
  if (task < read_parts_) file_.read_part(task);
  try {
    parse_lines(tasks_[task].text, header_, reals_per_value_ == 2, tasks_[task].piece);
  } catch (...) {
    tasks_[task].exception = std::current_exception();
  }
}

template <class Real>
std::int64_t BodyParser<Real>::settle_block() {
  for (Task& task : tasks_) settle(task);
  next_block_ = file_.finish_reading();
  return positions_;
}

template <class Real>
void BodyParser<Real>::settle(Task& task) {
  if (task.exception) std::rethrow_exception(task.exception);
  ParsedPiece<Real>& piece = task.piece;
  if (!piece.fault.empty()) file_.fail(line_ + piece.lines, piece.fault);

  if (header_.layout != FileLayout::list && entries_ + piece.entries > header_.entries) {
    // The rest is only counted, for the message.
    if (first_surplus_line_ == 0) first_surplus_line_ = line_ + line_of_entry(task.text, header_.entries - entries_);
    piece.rows.clear();
    piece.columns.clear();
    piece.values.clear();
    piece.extremes.clear();
  } else if (header_.layout == FileLayout::array && header_.symmetry == FileSymmetry::hermitian &&
             reals_per_value_ == 2) {
    check_array_diagonal(task);
  }
  range_.take(file_, header_, piece.extremes, line_, entries_);
  if (first_lower_line_ == 0 && piece.first_lower_line >= 0) first_lower_line_ = line_ + piece.first_lower_line;
  if (first_upper_line_ == 0 && piece.first_upper_line >= 0) first_upper_line_ = line_ + piece.first_upper_line;

  task.first_position = positions_;
  positions_ += static_cast<std::int64_t>(piece.values.size()) / reals_per_value_;
  entries_ += piece.entries;
  marks_.merge(piece.marks, line_);
  line_ += piece.lines;
  text_bytes_ += std::ssize(task.text);
  file_.require_text_within_limit(line_ - 1, text_bytes_, entries_);
  if (first_surplus_line_ != 0 && entries_ - header_.entries > max_counted_surplus) refuse_count("at least ");
}

template <class Real>
void BodyParser<Real>::refuse_count(const char* how_many) const {
  file_.fail(first_surplus_line_ != 0 ? first_surplus_line_ : line_ - 1,
             message("line ", header_.size_line, " declares ", header_.entries, " entries, but the file has ", how_many,
                     entries_));
}

template <class Real>
void BodyParser<Real>::check_array_diagonal(const Task& task) {
  for (; checked_diagonal_ < header_.cols; ++checked_diagonal_) {
    const std::int64_t entry = listed_before(header_.symmetry, header_.rows, checked_diagonal_) - entries_;
    if (entry >= task.piece.entries) return;
    if (task.piece.values[2 * entry + 1] != 0) {
      file_.fail(line_ + line_of_entry(task.text, entry), "the diagonal of a hermitian matrix must be real");
    }
  }
}

template <class Real>
void BodyParser<Real>::store(std::int64_t task, std::int32_t* rows, std::int32_t* columns,
                             Real* values) const noexcept {
  const ParsedPiece<Real>& piece = tasks_[task].piece;
  const std::int64_t first = tasks_[task].first_position;
  if (!piece.values.empty()) std::copy(piece.values.begin(), piece.values.end(), values + first * reals_per_value_);
  if (piece.rows.empty()) return;
  std::copy(piece.rows.begin(), piece.rows.end(), rows + first);
  std::copy(piece.columns.begin(), piece.columns.end(), columns + first);
}

template <class Real>
void BodyParser<Real>::finish() const {
  file_.throw_if_failed(line_);
  if (header_.layout != FileLayout::list && entries_ != header_.entries) refuse_count("");
  if (const auto doubt = marks_.doubt(header_.separator); doubt.line >= 0) file_.fail(doubt.line, doubt.cause);
  if (header_.refuses_triangle && (first_lower_line_ == 0) != (first_upper_line_ == 0)) refuse_triangle();
}

template <class Real>
void BodyParser<Real>::refuse_triangle() const {
  const char* const cure =
      header_.has_banner
          ? "the banner says general but the symmetry asked for does not; correct one of them"
          : "no banner says whether the matrix is triangular or symmetric; give --symmetry general or --symmetry "
            "symmetric (ReadOptions::symmetry in C++), or add a '%%MatrixMarket' banner";
  file_.fail(header_.size_line,
             message("the file lists only the ", first_lower_line_ != 0 ? "lower" : "upper", " triangle, and ", cure));
}

template <class Real>
void BodyParser<Real>::check_triangles(const std::int32_t* rows, const std::int32_t* columns) const {
  if (!uses_both_triangles()) return;
  using Position = std::pair<std::int32_t, std::int32_t>;
  const auto visit_listed = [&](bool upper, const auto& visit) {
    for (std::int64_t k = 0; k < positions_; k += rows[k] == columns[k] ? 1 : 2) {
      if (rows[k] != columns[k] && (rows[k] < columns[k]) == upper) visit(Position(std::minmax(rows[k], columns[k])));
    }
  };
  // The triangle that turned up second usually holds a few strays, so only that one is sorted.
  const bool strays_are_upper = first_upper_line_ > first_lower_line_;
  std::vector<Position> strays;
  std::vector<bool> row_has_stray(header_.rows);
  visit_listed(strays_are_upper, [&](const Position& position) {
    strays.push_back(position);
    row_has_stray[position.first] = true;
  });
  std::sort(strays.begin(), strays.end());
  visit_listed(!strays_are_upper, [&](const Position& position) {
    const auto [i, j] = position;
    if (row_has_stray[i] && std::binary_search(strays.begin(), strays.end(), position)) refuse_mirror_image(i, j);
  });
}

template <class Real>
void BodyParser<Real>::refuse_mirror_image(std::int64_t i, std::int64_t j) const {
  file_.fail(
      std::max(first_lower_line_, first_upper_line_),
      message("a ", to_string(header_.symmetry), " file stores one triangle, but from here on it uses both and ",
              "lists (", i + 1, ", ", j + 1, ") as well as (", j + 1, ", ", i + 1, "); if it lists every entry, ",
              header_.has_banner ? "its banner" : "the symmetry option", " should say general"));
}

template <class Real>
std::int64_t BodyParser<Real>::capacity_for(std::int64_t needed) const {
  if (header_.layout == FileLayout::list) return 2 * needed;
  const bool coordinate = header_.layout == FileLayout::coordinate;
  const std::int64_t shortest_line = coordinate ? 4 : 2;
  const std::int64_t positions_per_entry = coordinate && header_.symmetry != FileSymmetry::general ? 2 : 1;
  const std::int64_t plausible = std::max(file_.size_guess() / shortest_line, 4 * needed);
  // Growing again for a small remainder would hold two nearly complete copies at once.
  return positions_per_entry * (header_.entries <= 2 * plausible ? header_.entries : plausible);
}

template class BodyParser<float>;
template class BodyParser<double>;

}  // namespace lacuna::detail
