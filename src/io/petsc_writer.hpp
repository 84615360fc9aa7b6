// Writing a matrix or vectors of the host in PETSc's binary format.
#pragma once

#include "io/binary/petsc_format.hpp"
#include "io/text/output_file.hpp"

#include <lacuna/error.hpp>
#include <lacuna/write.hpp>

namespace lacuna::detail {

/// Throws ArgumentError if it does, and the options are not the defaults.
inline bool asks_for_petsc(const std::string& path, const WriteOptions& options) {
  if (petsc_index_bytes_of_name(path) == 0) return false;
  if (options.layout || options.field || options.symmetry != FileSymmetry::general)
    throw ArgumentError("write: PETSc's binary format has no choice of layout, field or symmetry");
  return true;
}

template <class Scalar>
class PetscWriter {
 public:
  explicit PetscWriter(const std::string& path)
      : file_(path), pending_{petsc_index_bytes_of_name(path), is_complex<Scalar>} {}

  void index(std::int64_t number) { with_room().add_index(number); }
  /// PETSc writes the greatest 32-bit integer for a count beyond it.
  void count(std::int64_t number) {
    index(pending_.index_bytes == 4 ? std::min<std::int64_t>(number, INT32_MAX) : number);
  }
  void value(const Scalar& number) { with_room().add_value(Kokkos::real(number), Kokkos::imag(number)); }
  void start_vector(std::int64_t length) { with_room().start_vector(length); }
  void commit() {
    file_.write(pending_.bytes);
    file_.commit();
  }

 private:
  PetscBytes& with_room() {
    if (pending_.bytes.size() >= 1U << 20U) {
      file_.write(pending_.bytes);
      pending_.bytes.clear();
    }
    return pending_;
  }

  OutputFile file_;
  PetscBytes pending_;
};

template <class Scalar, class Index, class Offset>
void write_petsc_matrix(const Csr<Scalar, Kokkos::HostSpace, Index, Offset>& A, const std::string& path) {
  PetscWriter<Scalar> writer(path);
  for (const std::int64_t number : {petsc_matrix_class, std::int64_t{A.rows()}, std::int64_t{A.cols()}})
    writer.index(number);
  writer.count(A.nnz());
  for (Index row = 0; row < A.rows(); ++row) writer.index(A.offsets()(row + 1) - A.offsets()(row));
  for (Offset k = 0; k < A.nnz(); ++k) writer.index(A.columns()(k));
  for (Offset k = 0; k < A.nnz(); ++k) writer.value(A.values()(k));
  writer.commit();
}

/// `at(row, column)` gives a pointer to an element.
template <class Scalar, class At>
void write_petsc_vectors(std::int64_t rows, std::int64_t cols, const At& at, const std::string& path) {
  if (cols == 0) throw ArgumentError("write: PETSc's binary format needs at least one vector");
  require_dimensions("write", rows, cols);
  PetscWriter<Scalar> writer(path);
  for (std::int64_t column = 0; column < cols; ++column) {
    writer.start_vector(rows);
    for (std::int64_t row = 0; row < rows; ++row) writer.value(*at(row, column));
  }
  writer.commit();
}

}  // namespace lacuna::detail
