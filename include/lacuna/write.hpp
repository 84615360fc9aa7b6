// Writing Matrix Market files, or PETSc's binary format to a path that ends in ".petsc", or for a PETSc with 64-bit
// indices in ".petsc64". That format takes no options, and holds the columns of a View as one vector each.
//
// Numbers get the fewest digits that read back to the same bits, whatever the locale. A path that ends in ".gz" is
// compressed, and "-" is standard output. The text goes to a temporary file that is renamed when complete, so a
// failure (FileError) leaves a file already there unharmed. Each call waits for `exec` and returns when it is done.
#pragma once

#include <lacuna/convert.hpp>
#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/matrix_market.hpp>

#include <optional>
#include <string>

namespace lacuna {

/// A field or symmetry that would change a value is refused with an ArgumentError that names the element.
/// The one exception is the field `pattern`, which asks for the values to be dropped.
struct WriteOptions {
  std::optional<FileLayout> layout = {};  ///< By default `coordinate` for a sparse matrix and `array` for a dense one.
  std::optional<FileField> field = {};    ///< By default `real` or `complex`, as the scalar is.
  FileSymmetry symmetry = FileSymmetry::general;  ///< Any other stores the lower triangle alone.
};

namespace detail {
template <class Scalar, class Space>
void write_elements(const ExecutionSpaceOf<Space>& exec, const Scalar* data, std::int64_t rows, std::int64_t cols,
                    std::int64_t row_stride, std::int64_t column_stride, const std::string& path,
                    const WriteOptions& options);
}

/// Throws the FileError that a write to `path` would start with, so that a program can fail before its work and not
/// after it. Changes no file, and may be called before Kokkos is initialised.
void require_writable(const std::string& path);

/// Throws as `validate` does.
template <class Scalar, class Space, class Index, class Offset>
void write_matrix(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A,
                  const std::string& path, const WriteOptions& options = {});

/// Writes the entries sorted, with repeated positions summed.
template <class Scalar, class Space, class Index>
void write_matrix(const ExecutionSpaceOf<Space>& exec, const Coo<Scalar, Space, Index>& A, const std::string& path,
                  const WriteOptions& options = {}) {
  write_matrix(exec, to_csr<detail::WidestOffset<Scalar, Index>>(exec, A), path, options);
}

/// Writes a View of rank 2, or one of rank 1 as a single column, in any layout.
template <class Exec, class Data, class... Properties>
void write_dense(const Exec& exec, const Kokkos::View<Data, Properties...>& A, const std::string& path,
                 const WriteOptions& options = {}) {
  using View = Kokkos::View<Data, Properties...>;
  using Scalar = typename View::non_const_value_type;
  using Space = MemorySpaceOf<Exec>;
  static_assert(View::rank() == 1 || View::rank() == 2, "write_dense takes a View of rank 1 or 2");
  static_assert(std::is_same_v<typename View::memory_space, Space>, "the View must be in the memory space of exec");
  static_assert(detail::require_compiled<Scalar, Space, std::int32_t, detail::WidestOffset<Scalar, std::int32_t>>());
  if constexpr (View::rank() == 1) {
    detail::write_elements<Scalar, Space>(exec, A.data(), A.extent(0), 1, A.stride(0), 0, path, options);
  } else {
    detail::write_elements<Scalar, Space>(exec, A.data(), A.extent(0), A.extent(1), A.stride(0), A.stride(1), path,
                                          options);
  }
}

/// The counterpart of `read_vector`.
template <class Exec, class Data, class... Properties>
void write_vector(const Exec& exec, const Kokkos::View<Data, Properties...>& x, const std::string& path,
                  const WriteOptions& options = {}) {
  static_assert(Kokkos::View<Data, Properties...>::rank() == 1, "write_vector takes a View of rank 1");
  write_dense(exec, x, path, options);
}

}  // namespace lacuna
