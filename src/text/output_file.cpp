#include "text/output_file.hpp"

#include "text/message.hpp"

#include <lacuna/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

namespace lacuna::detail {
namespace {

/// Renaming onto a link would replace the link, so the file that it leads to is replaced instead.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  for (int link = 0; link < most_links; ++link) {
    std::error_code not_a_link;
    const auto next = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : one_line(path)) {
  const int descriptor = open_target(path);
  if (descriptor < 0) fail(errno);
  // zlib's mode T passes the text through. Compression runs on one thread, so the level is a quick one.
  file_ = gzdopen(descriptor, path.ends_with(".gz") ? "wb3" : "wbT");
  if (file_ == nullptr) {
    close(descriptor);
    if (!temporary_.empty()) unlink(temporary_.c_str());
    fail(ENOMEM);
  }
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) gzclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

int OutputFile::open_target(const std::string& path) {
  if (path.empty()) throw FileError("cannot write: the file name is empty");
  if (path == "-" || path == "/dev/stdout") {
    std::fflush(stdout);
    return dup(STDOUT_FILENO);
  }
  // These lead to a file that is open already, which a rename would take away from whoever holds it.
  if (path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/")) {
    return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  }
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) return open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return -1;

  const std::filesystem::path target = follow_links(path);
  target_ = target;
  for (int attempt = 0;; ++attempt) {
    const std::string temporary = target.parent_path() / message(".lacuna-", getpid(), '-', attempt, ".tmp");
    const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EEXIST) continue;
    if (descriptor >= 0) temporary_ = temporary;
    if (descriptor >= 0 && exists) fchmod(descriptor, existing.st_mode & 0777U);
    return descriptor;
  }
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail(errno);
}

void OutputFile::commit() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail(errno);
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void OutputFile::fail(int error) const {
  throw FileError(message(name_, ": cannot write: ", std::generic_category().message(error)));
}

}  // namespace lacuna::detail
