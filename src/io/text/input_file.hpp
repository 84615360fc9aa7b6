// A plain or gzip text file, read in blocks of whole lines so that memory does not grow with its size.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace lacuna::detail {

class InputFile {
 public:
  /// "-" is standard input. Throws FileError.
  InputFile(const std::string& path, std::size_t block_bytes);

  /// As errors spell it.
  const std::string& name() const { return name_; }

  /// The first bytes, once decompressed, which tell the format.
  std::string_view start() const { return start_; }

  /// A generous guess at the length of the text, or 0 if there is none to go by.
  std::int64_t size_guess() const { return size_guess_; }

  /// The next line, without its ending, or nothing at the end of the file. `skip_line` moves past it.
  std::optional<std::string_view> peek_line();
  void skip_line();
  /// The number of the line that `peek_line` gives, which is also the first line of the first block.
  std::int64_t line() const { return line_; }

  /// The next whole lines, valid until the call after the next. Empty at the end of the file and after a failure.
  std::string_view next_block();
  /// `next_block` in steps, for after its first call. The parts may be read at the same time. A plain file has several,
  /// since one thread cannot copy text as fast as many can parse it.
  std::int64_t start_reading();
  void read_part(std::int64_t part) noexcept;
  std::string_view finish_reading();

  /// Reading ahead must not throw before the lines already read are dealt with, so a failure waits for this call.
  void throw_if_failed(std::int64_t line) const;

  /// For the text up to a line.
  void require_text_within_limit(std::int64_t line, std::int64_t bytes, std::int64_t entries) const;

  [[noreturn]] void fail(std::int64_t line, const std::string& cause) const;

 private:
  struct Part {
    std::size_t begin;  ///< In the buffer.
    std::size_t wanted;
    std::size_t got = 0;
    int system_error = 0;
  };

  std::size_t collect_parts();
  void inspect_start();

  std::string name_;
  std::string start_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  int seekable_ = -1;  ///< The descriptor of a plain, regular file, which is read without zlib.
  std::int64_t position_ = 0;
  std::vector<Part> parts_;
  std::int64_t size_guess_ = 0;
  std::size_t block_bytes_;
  std::array<std::unique_ptr<char[]>, 2> buffers_;
  std::string_view unread_;        ///< Whole lines that have been read but not handed out.
  std::string_view partial_line_;  ///< What followed the last line end in the last block.
  std::int64_t line_ = 1;
  std::int64_t skipped_bytes_ = 0;
  bool ended_ = false;
  std::string failure_;
};

}  // namespace lacuna::detail
