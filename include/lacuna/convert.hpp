// Conversions between formats. Each runs on `exec` in the matrix's own memory space and waits for it. The result
// shares nothing with the argument, which is left as it was. Stored zeros stay stored.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>

#include <cstdint>

namespace lacuna {

/// Sorts the entries and sums those that share a position in the order in which they are listed, so the result has the
/// same bits on every backend and at every thread count. If `A` is a temporary, its arrays are released one by one on
/// the way, which lowers the peak memory.
/// Throws StructureError for an index out of range, and OverflowError if `A.nnz()` does not fit `Offset`.
template <class Offset = std::int32_t, class Scalar, class Space, class Index>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> to_csr(const ExecutionSpaceOf<Space>& exec,
                                                       Coo<Scalar, Space, Index> A);

/// Lists the entries row after row. Throws as `validate` does.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Coo<Scalar, Space, Index> to_coo(const ExecutionSpaceOf<Space>& exec,
                                               const Csr<Scalar, Space, Index, Offset>& A);

/// The same matrix with each row sorted, and its repeated columns summed in stored order.
/// Throws StructureError for what cannot be mended: bad offsets, or a column out of range.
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
