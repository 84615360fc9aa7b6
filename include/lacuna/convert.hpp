// Conversions between formats, all by way of CSR. Each runs on `exec` in the matrix's own memory space and waits for
// it. It throws as `validate` does. The result shares nothing with the argument, which is left as it was. Stored zeros
// stay stored, and padding adds no entry; Dia and Bsr make a stored negative zero positive.
#pragma once

#include <lacuna/conversion_options.hpp>
#include <lacuna/formats.hpp>

#include <cstdint>

namespace lacuna {

/// Sorts the entries and sums those that share a position in the order in which they are listed, so the result has the
/// same bits on every backend and at every thread count. If `A` is a temporary, its arrays are released one by one on
/// the way, which lowers the peak memory. It does not rely on `A.order()`.
/// Throws OverflowError if `A.nnz()` does not fit `Offset`.
template <class Offset = std::int32_t, class Scalar, class Space, class Index>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> to_csr(const ExecutionSpaceOf<Space>& exec,
                                                       Coo<Scalar, Space, Index> A);

namespace detail {

template <class Matrix>
concept PaddedMatrix = SparseMatrix<Matrix> && !requires(const Matrix& A) {
  A.nnz();
};

template <class Matrix>
using CooFor = Coo<typename Matrix::scalar_type, typename Matrix::memory_space, typename Matrix::index_type>;

template <class Matrix>
CooFor<Matrix> list_entries(const typename Matrix::execution_space& exec, const Matrix& A);

template <class Scalar, class Space, class Index, class Offset, class Matrix>
void refill(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const Matrix& B);

template <class Matrix, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<Matrix, Candidates> || ...);

}  // namespace detail

/// From Ell, Dia, Sell, Hyb or Bsr. The offsets are by default those of a Bsr, and otherwise have 32 bits.
/// Throws OverflowError if the entries do not fit them, and MemoryError if they do not fit the free memory.
template <class Offset = void, detail::PaddedMatrix Matrix>
[[nodiscard]] auto to_csr(const typename Matrix::execution_space& exec, const Matrix& A) {
  if constexpr (!std::is_void_v<Offset>) {
    return to_csr<Offset>(exec, detail::list_entries(exec, A));
  } else if constexpr (requires { typename Matrix::offset_type; }) {
    return to_csr<typename Matrix::offset_type>(exec, A);
  } else {
    return to_csr<std::int32_t>(exec, A);
  }
}

/// The `bytes()` that A would have in a format other than `automatic`, `short_csr` and `sliced_dia`. No padding limit
/// applies. It needs workspace for the rows and columns, but none for the entries.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] std::int64_t conversion_bytes(const ExecutionSpaceOf<Space>& exec,
                                            const Csr<Scalar, Space, Index, Offset>& A, Format format,
                                            const ConversionOptions& options = {});

// The conversions below count their bytes first. Before allocating them, each throws PaddingError if they pass the
// padding limit, or MemoryError if they pass the free memory. An option out of range is an ArgumentError.

/// Lists the entries row after row, so the result is sorted.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Coo<Scalar, Space, Index> to_coo(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A,
                                               const ConversionOptions& options = {});

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Ell<Scalar, Space, Index> to_ell(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A,
                                               const ConversionOptions& options = {});

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Dia<Scalar, Space, Index> to_dia(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A,
                                               const ConversionOptions& options = {});

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Sell<Scalar, Space, Index> to_sell(const ExecutionSpaceOf<Space>& exec,
                                                 const Csr<Scalar, Space, Index, Offset>& A,
                                                 const ConversionOptions& options = {});

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Hyb<Scalar, Space, Index> to_hyb(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A,
                                               const ConversionOptions& options = {});

template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Bsr<Scalar, Space, Index, Offset> to_bsr(const ExecutionSpaceOf<Space>& exec,
                                                       const Csr<Scalar, Space, Index, Offset>& A,
                                                       const ConversionOptions& options = {});

/// Writes the values of A into B, a Coo, Ell, Dia, Sell, Hyb or Bsr that was converted from a matrix with A's pattern.
/// B's own indices must be valid. Nothing is analysed or allocated. A Dia or Bsr takes any pattern that lies within its
/// diagonals or blocks. Throws StructureError, changing nothing, if the pattern does not fit.
template <class Scalar, class Space, class Index, class Offset, SparseMatrix Matrix>
void update_values(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A, const Matrix& B) {
  static_assert(
      detail::is_one_of<Matrix, Coo<Scalar, Space, Index>, Ell<Scalar, Space, Index>, Dia<Scalar, Space, Index>,
                        Sell<Scalar, Space, Index>, Hyb<Scalar, Space, Index>, Bsr<Scalar, Space, Index, Offset>>,
      "B must have a type that A converts to, with the same scalar, space and offsets");
  detail::refill(exec, A, B);
}

/// The same matrix with each row sorted, and its repeated columns summed in stored order.
/// Throws StructureError only for what cannot be mended: bad offsets, or a column out of range.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> canonicalize(const ExecutionSpaceOf<Space>& exec,
                                                             const Csr<Scalar, Space, Index, Offset>& A);

/// The same matrix sorted by row and then by column, with repeated positions summed as `to_csr` sums them.
template <class Scalar, class Space, class Index>
[[nodiscard]] Coo<Scalar, Space, Index> canonicalize(const ExecutionSpaceOf<Space>& exec,
                                                     const Coo<Scalar, Space, Index>& A) {
  return to_coo(exec, to_csr<detail::WidestOffset<Scalar, Index>>(exec, A));
}

}  // namespace lacuna
