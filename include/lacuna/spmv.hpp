// The sparse matrix-vector product y = alpha * A * x + beta * y, in one call.
//
// x and y are contiguous rank-1 Views in the matrix's memory space. Both have the matrix's scalar type, or both have
// its double-precision counterpart, and then the sums are in double precision too.
//
// With beta == 0, y is overwritten and never read. With alpha == 0, A and x are never read. The result has the same
// bits on every run. A product enqueues work on `exec` and returns; it allocates nothing and waits for nothing. It
// throws ShapeError, leaving y untouched, if the extents disagree or y overlaps x or the values of A.
#pragma once

#include <lacuna/detail/arguments.hpp>
#include <lacuna/formats.hpp>

namespace lacuna {
namespace detail {

template <class Scalar, class Matrix>
void spmv_once(const typename Matrix::execution_space& exec, Scalar alpha, const Matrix& A,
               const InputVector<Scalar, typename Matrix::memory_space>& x, Scalar beta,
               const OutputVector<Scalar, typename Matrix::memory_space>& y);

}  // namespace detail

/// One product with no analysis. The structure must pass `validate`, though the rows of a Csr need not be sorted. If it
/// does not, nothing outside the arrays is touched: a row with a bad offset or column gives NaN, and on the host
/// offsets that count from 1 are a StructureError. An SpmvPlan checks everything, and is faster.
///
/// A Coo that does not promise to be sorted, alone or in a Hyb, is the one exception to the rules above: each call
/// checks it and sorts a copy if need be, which allocates and waits. `canonicalize` does that once.
template <SparseMatrix Matrix, class Input, class Output>
void spmv(const typename Matrix::execution_space& exec, detail::ElementOf<Output> alpha, const Matrix& A,
          const Input& x, detail::ElementOf<Output> beta, const Output& y) {
  static_assert(detail::require_multipliable<typename Matrix::scalar_type, detail::ElementOf<Output>>());
  detail::spmv_once(exec, alpha, A, x, beta, y);
}

/// y = A * x.
template <SparseMatrix Matrix, class Input, class Output>
void spmv(const typename Matrix::execution_space& exec, const Matrix& A, const Input& x, const Output& y) {
  spmv(exec, detail::ElementOf<Output>(1), A, x, detail::ElementOf<Output>(0), y);
}

}  // namespace lacuna
