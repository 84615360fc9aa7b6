// The elements that a file of any layout lists, block by block, each with its position.
#pragma once

#include "device/parallel.hpp"
#include "device/scalar.hpp"
#include "io/open_file.hpp"

namespace lacuna::detail {

template <class Scalar>
struct FileEntry {
  std::int64_t row;
  std::int32_t column;
  bool is_mirror_image;
  Scalar value;
};

template <class Scalar>
class EntryStream {
 public:
  using Real = RealOf<Scalar>;

  /// The file's field must fit the scalar.
  EntryStream(const HostExec& host, OpenFile& file)
      : host_(host), file_(&file), parser_(file.input, file.header, is_complex<Scalar>) {}

  const BodyParser<Real>& parser() const { return parser_; }

  /// Calls `take(entry)` for those of the next block, or returns false at the end of the file. Throws its first fault.
  template <class Take>
  bool next_block(const Take& take) {
    const std::int64_t tasks = parser_.start_block();
    if (tasks == 0) {
      parser_.finish();
      return false;
    }
    for_each_uneven("lacuna::read::parse", host_, tasks, 1, [&](std::int64_t task) { parser_.parse(task); });
    host_.fence("lacuna::read");
    parser_.settle_block();
    for (std::int64_t task = 0; task < tasks; ++task) list_piece(parser_.piece(task), take);
    if (file_->options.progress) file_->options.progress(parser_.entries(), file_->header.entries);
    return true;
  }

 private:
  template <class Take>
  void list_piece(const ParsedPiece<Real>& piece, const Take& take) {
    const FileHeader& header = file_->header;
    const bool mirrored = header.symmetry != FileSymmetry::general;
    bool is_image = false;
    for (std::size_t k = 0; k < piece.values.size() / (is_complex<Scalar> ? 2 : 1); ++k) {
      Scalar value(piece.values[is_complex<Scalar> ? 2 * k : k]);
      if constexpr (is_complex<Scalar>) value.imag() = piece.values[2 * k + 1];
      if (header.layout == FileLayout::coordinate) {
        take(FileEntry<Scalar>{piece.rows[k], piece.columns[k], is_image, value});
        is_image = !is_image && mirrored && piece.rows[k] != piece.columns[k];
        continue;
      }
      take(FileEntry<Scalar>{row_, column_, false, value});
      if (mirrored && row_ != column_) {
        take(FileEntry<Scalar>{column_, static_cast<std::int32_t>(row_), true, mirror_value(header.symmetry, value)});
      }
      if (++row_ == header.rows) row_ = first_listed_row(header.symmetry, ++column_);
    }
  }

  HostExec host_;
  OpenFile* file_;
  BodyParser<Real> parser_;
  /// Of the next element of an array or a list.
  std::int64_t row_ = first_listed_row(file_->header.symmetry, 0);
  std::int32_t column_ = 0;
};

}  // namespace lacuna::detail
