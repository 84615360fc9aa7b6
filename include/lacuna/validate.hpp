// Checks of a matrix's indices. Each runs on `exec`, waits for it, and gives the same message on every backend.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>

namespace lacuna {

/// Throws StructureError, naming the first offending row, unless the offsets run from 0 to nnz without decreasing and
/// each row's columns are in range, ascending and distinct. Faults of the offsets are reported before those of columns.
template <class Scalar, class Space, class Index, class Offset>
void validate(const ExecutionSpaceOf<Space>& exec, const Csr<Scalar, Space, Index, Offset>& A);

/// Throws StructureError, naming the first offending entry, unless every index is in range.
template <class Scalar, class Space, class Index>
void validate(const ExecutionSpaceOf<Space>& exec, const Coo<Scalar, Space, Index>& A);

}  // namespace lacuna
