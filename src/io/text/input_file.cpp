#include "io/text/input_file.hpp"

#include "base/message.hpp"
#include "io/text/limits.hpp"
#include "io/text/numbers.hpp"
#include "io/text/other_formats.hpp"

#include <lacuna/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace lacuna::detail {

InputFile::InputFile(const std::string& path, std::size_t block_bytes)
    : name_(path == "-" ? "standard input" : one_line(path)),
      file_(nullptr, gzclose),
      block_bytes_(std::clamp(block_bytes, 2 * max_line_bytes, 64 * max_line_bytes)) {
  const auto refuse = [&](int error) {
    throw FileError(message(name_, ": cannot open: ", std::generic_category().message(error)));
  };
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(errno);
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) {
    close(descriptor);
    refuse(ENOMEM);
  }
  struct stat status {};
  if (fstat(descriptor, &status) != 0) refuse(errno);
  if (S_ISDIR(status.st_mode)) refuse(EISDIR);

  gzbuffer(file_.get(), 1U << 17U);
  constexpr int usual_compression = 8;
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    const bool plain = gzdirect(file_.get()) != 0;
    size_guess_ = status.st_size * (plain ? 1 : usual_compression);
    if (plain && path != "-") seekable_ = descriptor;
  }
  // One byte more, for the line end that the last line may lack.
  for (auto& buffer : buffers_) buffer = std::make_unique_for_overwrite<char[]>(block_bytes_ + 1);
  unread_ = next_block();
  inspect_start();
}

void InputFile::inspect_start() {
  using namespace std::string_view_literals;
  constexpr std::size_t telling_bytes = 1024;
  start_.assign(buffers_[0].get(), std::min(unread_.size() + partial_line_.size(), telling_bytes));
  if (const std::string kind = describe_other_format(start_); !kind.empty()) fail(1, "the file is " + kind);
  if (constexpr auto byte_order_mark = "\xef\xbb\xbf"sv; unread_.starts_with(byte_order_mark)) {
    unread_.remove_prefix(byte_order_mark.size());
  }
}

std::string_view InputFile::next_block() {
  if (!unread_.empty()) return std::exchange(unread_, {});
  for (std::int64_t part = 0, count = start_reading(); part < count; ++part) read_part(part);
  return finish_reading();
}

std::int64_t InputFile::start_reading() {
  parts_.clear();
  if (ended_) return 0;
  std::swap(buffers_[0], buffers_[1]);
  const std::size_t part_bytes = seekable_ >= 0 ? std::size_t{1} << 17U : block_bytes_;
  std::size_t begin = partial_line_.copy(buffers_[0].get(), partial_line_.size());
  do {
    parts_.push_back({begin, std::min(part_bytes, block_bytes_ - begin)});
    begin += part_bytes;
  } while (begin < block_bytes_);
  return static_cast<std::int64_t>(parts_.size());
}

void InputFile::read_part(std::int64_t index) noexcept {
  Part& part = parts_[index];
  char* const to = buffers_[0].get() + part.begin;
  if (seekable_ < 0) {
    part.got = static_cast<std::size_t>(std::max(0, gzread(file_.get(), to, static_cast<unsigned>(part.wanted))));
    const int system_error = errno;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) part.system_error = system_error;
    return;
  }
  const auto first = static_cast<off_t>(position_ + part.begin - parts_[0].begin);
  while (part.got < part.wanted) {
    const ssize_t count = pread(seekable_, to + part.got, part.wanted - part.got, first + static_cast<off_t>(part.got));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) part.system_error = errno;
    if (count <= 0) return;
    part.got += static_cast<std::size_t>(count);
  }
}

/// Notes the end of the file and any failure. Returns how much of the buffer is filled.
std::size_t InputFile::collect_parts() {
  const auto last =
      std::find_if(parts_.begin(), parts_.end() - 1, [](const Part& part) { return part.got < part.wanted; });
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (last->system_error != 0) {
    failure_ = "cannot read: " + std::generic_category().message(last->system_error);
  } else if (status != Z_OK) {
    failure_ = status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged";
  }
  ended_ = !failure_.empty() || last->got < last->wanted;
  position_ += static_cast<std::int64_t>(last->begin + last->got - parts_[0].begin);
  return last->begin + last->got;
}

std::string_view InputFile::finish_reading() {
  if (parts_.empty()) return {};
  char* const buffer = buffers_[0].get();
  std::size_t size = collect_parts();
  if (ended_ && failure_.empty()) {
    if (size > 0 && !is_line_end(buffer[size - 1])) buffer[size++] = '\n';
    return {buffer, size};
  }

  // A final CR may be half of a CRLF, so it waits for the next block.
  std::size_t whole = size > 0 && buffer[size - 1] == '\r' ? size - 1 : size;
  while (whole > 0 && !is_line_end(buffer[whole - 1])) --whole;
  if (whole == 0 && !ended_) {
    ended_ = true;
    failure_ = message("the line is longer than the limit of ", max_line_bytes, " bytes");
  }
  partial_line_ = {buffer + whole, size - whole};
  return {buffer, whole};
}

std::optional<std::string_view> InputFile::peek_line() {
  if (unread_.empty()) unread_ = next_block();
  if (!unread_.empty()) return unread_.substr(0, unread_.find_first_of("\r\n"));
  throw_if_failed(line_);
  return std::nullopt;
}

void InputFile::skip_line() {
  const std::int64_t length = next_line(unread_.data(), unread_.data() + unread_.size()) - unread_.data();
  unread_.remove_prefix(length);
  skipped_bytes_ += length;
  require_text_within_limit(line_++, skipped_bytes_, 0);
}

void InputFile::require_text_within_limit(std::int64_t line, std::int64_t bytes, std::int64_t entries) const {
  if (bytes <= max_text_bytes + entries * max_text_bytes_per_entry) return;
  fail(line, message("there are only ", entries, " entries in ", bytes, " bytes of text, which passes the limit of ",
                     max_text_bytes, " bytes and ", max_text_bytes_per_entry, " for each entry"));
}

void InputFile::throw_if_failed(std::int64_t line) const {
  if (!failure_.empty()) fail(line, failure_);
}

void InputFile::fail(std::int64_t line, const std::string& cause) const { throw ParseError(name_, line, cause); }

}  // namespace lacuna::detail
