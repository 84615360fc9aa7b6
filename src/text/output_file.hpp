// A text file that appears under its name only when it is complete.
#pragma once

#include <string>
#include <string_view>

struct gzFile_s;

namespace lacuna::detail {

/// Every member throws FileError on failure. Without `commit`, nothing is left behind.
class OutputFile {
 public:
  /// A name that ends in ".gz" is compressed. "-", a device or a pipe cannot be renamed into, and is written directly.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  int open_target(const std::string& path);
  [[noreturn]] void fail(int error) const;

  std::string name_;
  std::string target_;
  std::string temporary_;
  gzFile_s* file_ = nullptr;
};

}  // namespace lacuna::detail
