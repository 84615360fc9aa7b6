// A text file that appears under its name only when it is complete.
#pragma once

#include <string>
#include <string_view>

struct gzFile_s;

namespace lacuna::detail {

/// Every member throws FileError on failure. Without `commit`, nothing is left behind; on a file system that has
/// files without a name, not even if the process is killed.
class OutputFile {
 public:
  /// A name that ends in ".gz" is compressed. "-", a device or a pipe cannot be renamed into, and is written directly.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Throws what the constructor would, and leaves no trace.
  static void probe(const std::string& path);

  void write(std::string_view text);
  void commit();

 private:
  int open_target(const std::string& path);
  int open_unnamed();
  /// Returns what `create(name)` does for the first temporary name that is free, or -1.
  template <class Create>
  int take_temporary_name(const Create& create);
  void discard();

  std::string name_;
  std::string target_;
  std::string temporary_;
  int unnamed_ = -1;  ///< A second descriptor of a file that has no name yet.
  gzFile_s* file_ = nullptr;
};

}  // namespace lacuna::detail
