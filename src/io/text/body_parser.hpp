// Reads the entries of a file block by block, as tasks that the caller runs on its threads.
#pragma once

#include "io/text/header_parser.hpp"
#include "io/text/input_file.hpp"
#include "io/text/line_parser.hpp"

#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

namespace lacuna::detail {

/// While `start_block` gives tasks: call `parse` for each, then `settle_block`, then `store` for each. Then `finish`
/// and `check_triangles`. The calls of `parse`, and those of `store`, may run at the same time.
template <class Real>
class BodyParser {
 public:
  /// Small enough that what a thread parses is still in its cache when it is stored.
  static constexpr std::size_t piece_bytes = std::size_t{1} << 17U;

  BodyParser(InputFile& file, const ParsedHeader& header, bool complex_values);

  /// Returns the number of tasks, which is 0 at the end of the file.
  std::int64_t start_block();
  /// Also reads a part of the next block, so that reading and decompressing overlap with parsing.
  void parse(std::int64_t task) noexcept;
  /// Throws the block's first fault, if it has one. Returns how many positions there are to store so far.
  std::int64_t settle_block();
  /// Copies a task's results to their place in the arrays of the whole file.
  void store(std::int64_t task, std::int32_t* rows, std::int32_t* columns, Real* values) const noexcept;
  /// A task's results, for a caller that keeps no arrays of the whole file.
  const ParsedPiece<Real>& piece(std::int64_t task) const { return tasks_[task].piece; }
  /// Throws what can only be known at the end.
  void finish() const;

  /// A file with a symmetry may scatter its entries over both triangles. If it lists an entry and its mirror image too,
  /// though, mirroring would silently double the value. `check_triangles` looks for that in the stored positions.
  bool uses_both_triangles() const {
    return header_.symmetry != FileSymmetry::general && first_lower_line_ != 0 && first_upper_line_ != 0;
  }
  void check_triangles(const std::int32_t* rows, const std::int32_t* columns) const;
  [[noreturn]] void refuse_mirror_image(std::int64_t i, std::int64_t j) const;

  /// For the caller to clear with the values that it has stored.
  TinyValues tiny_values() const { return range_.tiny_values(); }

  std::int64_t entries() const { return entries_; }
  /// How many positions to make room for when `needed` do not fit. The header alone is not trusted with this.
  std::int64_t capacity_for(std::int64_t needed) const;

 private:
  struct Task {
    std::string_view text;
    ParsedPiece<Real> piece;
    std::int64_t first_position = 0;
    std::exception_ptr exception;
  };

  void settle(Task& task);
  [[noreturn]] void refuse_count(const char* how_many) const;
  void check_array_diagonal(const Task& task);
  [[noreturn]] void refuse_triangle() const;

  InputFile& file_;
  ParsedHeader header_;
  int reals_per_value_;
  std::string_view next_block_;
  std::vector<Task> tasks_;
  std::int64_t read_parts_ = 0;

  std::int64_t line_;
  std::int64_t entries_ = 0;
  std::int64_t positions_ = 0;
  std::int64_t checked_diagonal_ = 0;
  std::int64_t text_bytes_ = 0;
  DecimalMarks marks_;
  RangeWatch<Real> range_;
  // Each is 0 until such a line is seen.
  std::int64_t first_surplus_line_ = 0;
  std::int64_t first_lower_line_ = 0;
  std::int64_t first_upper_line_ = 0;
};

}  // namespace lacuna::detail
