#include "io/text/output_file.hpp"

#include "base/message.hpp"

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

constexpr const char* descriptors = "/proc/self/fd/";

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

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

/// A rename would take such a file away from whoever holds it.
bool is_open_already(const std::string& path) {
  return path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with(descriptors);
}

[[noreturn]] void refuse(const std::string& name, int error) {
  throw FileError(message(name, ": cannot write: ", std::generic_category().message(error)));
}

}  // namespace

template <class Create>
int OutputFile::take_temporary_name(const Create& create) {
  const std::filesystem::path folder = std::filesystem::path(target_).parent_path();
  for (int attempt = 0;; ++attempt) {
    const std::string name = folder / message(".lacuna-", getpid(), '-', attempt, ".tmp");
    const int result = create(name.c_str());
    if (result >= 0) temporary_ = name;
    if (result >= 0 || errno != EEXIST) return result;
  }
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : one_line(path)) {
  const int descriptor = open_target(path);
  if (descriptor < 0) {
    const int error = errno;
    discard();
    refuse(name_, error);
  }
  // zlib's mode T passes the text through. Compression runs on one thread, so the level is a quick one.
  file_ = gzdopen(descriptor, path.ends_with(".gz") ? "wb3" : "wbT");
  if (file_ == nullptr) {
    close(descriptor);
    discard();
    refuse(name_, ENOMEM);
  }
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::probe(const std::string& path) {
  if (is_standard_output(path)) return;
  std::error_code ignored;
  // To open a pipe would wait for its reader, and to close it would end that reader's input.
  if (std::filesystem::is_other(path, ignored) || is_open_already(path)) {
    if (access(path.c_str(), W_OK) != 0) refuse(one_line(path), errno);
    return;
  }
  const OutputFile never_committed(path);
}

void OutputFile::discard() {
  if (file_ != nullptr) gzclose(file_);
  if (unnamed_ >= 0) close(unnamed_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

int OutputFile::open_target(const std::string& path) {
  if (path.empty()) throw FileError("cannot write: the file name is empty");
  if (is_standard_output(path)) {
    std::fflush(stdout);
    return dup(STDOUT_FILENO);
  }
  if (is_open_already(path)) return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) return open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return -1;

  target_ = follow_links(path);
  int descriptor = open_unnamed();
  if (descriptor < 0) {
    descriptor =
        take_temporary_name([](const char* name) { return open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); });
  }
  if (descriptor >= 0 && exists) fchmod(descriptor, existing.st_mode & 0777U);
  return descriptor;
}

int OutputFile::open_unnamed() {
#ifdef O_TMPFILE
  const auto folder = std::filesystem::path(target_).parent_path() / ".";
  if (access(descriptors, X_OK) == 0) unnamed_ = open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
#endif
  return unnamed_ < 0 ? -1 : fcntl(unnamed_, F_DUPFD_CLOEXEC, 0);
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) refuse(name_, errno);
}

void OutputFile::commit() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) refuse(name_, errno);
  const auto link = [&](const char* name) {
    return linkat(AT_FDCWD, message(descriptors, unnamed_).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
  };
  // A link cannot replace a file, so that takes a rename.
  if (unnamed_ >= 0 && take_temporary_name(link) < 0) refuse(name_, errno);
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) refuse(name_, errno);
  temporary_.clear();
}

}  // namespace lacuna::detail
