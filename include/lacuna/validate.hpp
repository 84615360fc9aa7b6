// Checks of a matrix's indices.
#pragma once

#include <lacuna/formats.hpp>

namespace lacuna {
namespace detail {

/// `validate`, with errors that start with `call`.
template <class Matrix>
void check_matrix(const char* call, const typename Matrix::execution_space& exec, const Matrix& A);

}  // namespace detail

/// Throws StructureError, naming the first offending row or entry, unless the indices keep the rules of their format.
/// Runs on `exec`, waits for it, and gives the same message on every backend.
///
/// For a Csr, the offsets run from 0 to nnz without decreasing, and each row's columns are in range, ascending and
/// distinct; faults of the offsets are reported before those of columns.
template <SparseMatrix Matrix>
void validate(const typename Matrix::execution_space& exec, const Matrix& A) {
  detail::check_matrix("validate", exec, A);
}

}  // namespace lacuna
