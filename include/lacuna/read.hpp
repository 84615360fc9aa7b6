// Reading matrices and vectors from files. docs/files.md says what is accepted.
#pragma once

#include <lacuna/convert.hpp>
#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/matrix_market.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace lacuna {

namespace detail {
struct OpenFile;
class PetscFile;
}  // namespace detail

struct ReadOptions {
  /// Called now and then, on the calling thread, with the entries read so far and those declared (0 for a list).
  std::function<void(std::int64_t done, std::int64_t declared)> progress = {};
  /// That of a matrix with no banner. Without it, such a file is refused if it is square and keeps to one side of the
  /// diagonal, since it could be triangular or half of a symmetric matrix. A banner takes precedence, but one that says
  /// `general` above one triangle is refused if this says otherwise.
  std::optional<FileSymmetry> symmetry = {};
  /// What an error calls the contents, such as "b".
  std::string label = {};
  /// Whether to pass over the matrices in a file of PETSc's that also holds a vector. `lacuna::read_vector` does.
  bool prefers_vectors = false;
};

/// A file whose header has been read, so that the caller can choose types before reading its entries, once.
///
/// Text is parsed by all threads of Kokkos's default host execution space, whatever the locale. The result is in the
/// memory space of `exec` and is complete when the call returns. It does not depend on the thread count.
/// Throws FileError if the file cannot be read or is a faulty binary one, and ParseError, with the line and the cause,
/// if its text is wrong. That includes a value too large for the scalar, and a vector, row or column whose nonzero
/// values are all too small.
class FileReader {
 public:
  /// Opens a plain or gzip file, or standard input for "-".
  explicit FileReader(const std::string& path, ReadOptions options = {});
  FileReader(FileReader&&) noexcept;
  FileReader& operator=(FileReader&&) noexcept;
  ~FileReader();

  const FileHeader& header() const { return header_; }

  /// The entries in file order, each followed by its mirror image if the file stores one triangle.
  /// A pattern's values are 1. The zeros of an array are left out; those of a coordinate file stay.
  template <class Scalar, class Index = std::int32_t, class Exec>
  [[nodiscard]] Coo<Scalar, MemorySpaceOf<Exec>, Index> read_coo(const Exec& exec);

  /// `read_coo`, then `to_csr`, which sums repeated positions.
  template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
  [[nodiscard]] Csr<Scalar, MemorySpaceOf<Exec>, Index, Offset> read_csr(const Exec& exec) {
    return to_csr<Offset>(exec, read_coo<Scalar, Index>(exec));
  }

  /// Every element of a file of any layout. Each column counts as a vector, so a row may be too small for the scalar.
  template <class Scalar, class Exec>
  [[nodiscard]] Dense<Scalar, MemorySpaceOf<Exec>> read_dense(const Exec& exec);

  /// A list, or a matrix of one column or one row.
  template <class Scalar, class Exec>
  [[nodiscard]] Vector<Scalar, MemorySpaceOf<Exec>> read_vector(const Exec& exec);

 private:
  std::unique_ptr<detail::OpenFile> file_;
  FileHeader header_;
};

/// Each opens the file and calls the FileReader member of the same name.
template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
[[nodiscard]] auto read_csr(const Exec& exec, const std::string& path, const ReadOptions& options = {}) {
  return FileReader(path, options).read_csr<Scalar, Index, Offset>(exec);
}

template <class Scalar, class Index = std::int32_t, class Exec>
[[nodiscard]] auto read_coo(const Exec& exec, const std::string& path, const ReadOptions& options = {}) {
  return FileReader(path, options).read_coo<Scalar, Index>(exec);
}

template <class Scalar, class Exec>
[[nodiscard]] auto read_dense(const Exec& exec, const std::string& path, const ReadOptions& options = {}) {
  return FileReader(path, options).read_dense<Scalar>(exec);
}

template <class Scalar, class Exec>
[[nodiscard]] auto read_vector(const Exec& exec, const std::string& path, ReadOptions options = {}) {
  options.prefers_vectors = true;
  return FileReader(path, options).read_vector<Scalar>(exec);
}

}  // namespace lacuna
