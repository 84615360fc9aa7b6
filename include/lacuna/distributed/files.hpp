// Reading and writing the files of <lacuna/read.hpp> and <lacuna/write.hpp> on several ranks. No rank holds the whole.
// Each reads its own rows of a file in PETSc's binary format, so all must see that. Otherwise rank 0 alone opens a
// file, and passes on or takes in a few megabytes at a time.
#pragma once

#include <lacuna/distributed/matrix.hpp>
#include <lacuna/read.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace lacuna::distributed {

/// It accepts and refuses what lacuna::FileReader does, and gives the same values. Its entries can be read once.
class FileReader {
 public:
  /// The path and the options of rank 0 count.
  FileReader(const Communicator& comm, const std::string& path, ReadOptions options = {});
  FileReader(FileReader&&) noexcept;
  FileReader& operator=(FileReader&&) noexcept;
  ~FileReader();

  const FileHeader& header() const { return header_; }

  /// Also throws ShapeError unless the partitions have the sizes of the header.
  template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
  [[nodiscard]] Matrix<Scalar, MemorySpaceOf<Exec>, Index, Offset> read_matrix(const Exec& exec, const Partition& rows,
                                                                               const Partition& cols);

  /// In even parts.
  template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
  [[nodiscard]] auto read_matrix(const Exec& exec) {
    const auto rows = Partition::even(comm_, header_.rows);
    return read_matrix<Scalar, Index, Offset>(exec, rows, Partition::even(comm_, header_.cols));
  }

  /// This rank's part. Also throws ShapeError unless the vector has the partition's size.
  template <class Scalar, class Exec>
  [[nodiscard]] Vector<Scalar, MemorySpaceOf<Exec>> read_vector(const Exec& exec, const Partition& elements);

  /// This rank's rows of a file with a vector in each column. It throws as `read_vector` does.
  template <class Scalar, class Exec>
  [[nodiscard]] Dense<Scalar, MemorySpaceOf<Exec>> read_dense(const Exec& exec, const Partition& rows);

 private:
  /// This rank's rows, column after column. A single vector may also lie in a row.
  template <class Scalar, class Exec>
  Vector<Scalar, MemorySpaceOf<Exec>> read_columns(const Exec& exec, const Partition& rows, bool single);

  Communicator comm_;
  std::unique_ptr<detail::OpenFile> file_;  ///< On rank 0.
  std::unique_ptr<detail::PetscFile> petsc_;
  FileHeader header_;
};

/// Each opens the file and calls the FileReader member of the same name.
template <class Scalar, class Index = std::int32_t, class Offset = std::int32_t, class Exec>
[[nodiscard]] auto read_matrix(const Exec& exec, const Communicator& comm, const std::string& path,
                               const ReadOptions& options = {}) {
  return FileReader(comm, path, options).read_matrix<Scalar, Index, Offset>(exec);
}

template <class Scalar, class Exec>
[[nodiscard]] auto read_vector(const Exec& exec, const Partition& elements, const std::string& path,
                               ReadOptions options = {}) {
  options.prefers_vectors = true;
  return FileReader(elements.communicator(), path, options).read_vector<Scalar>(exec, elements);
}

}  // namespace lacuna::distributed

namespace lacuna::detail {
template <class Scalar, class Space>
void write_parts(const ExecutionSpaceOf<Space>& exec, const distributed::Partition& elements,
                 const InputVector<Scalar, Space>& x, const std::string& path);
}

namespace lacuna::distributed {

/// Writes the file that lacuna::write_vector would for the whole vector, of which x is this rank's part. Waits for
/// `exec`. Throws ShapeError and FileError.
template <class Exec, class View>
void write_vector(const Exec& exec, const Partition& elements, const View& x, const std::string& path) {
  detail::write_parts<detail::ElementOf<View>, MemorySpaceOf<Exec>>(exec, elements, x, path);
}

}  // namespace lacuna::distributed
