// Incomplete factorisations on a pattern with or without fill.
#pragma once

#include "solve/setup.hpp"

#include <lacuna/incomplete.hpp>

namespace lacuna::detail {

enum class Factorization { lu, cholesky };

/// Sorted rows that hold the pattern of A and the diagonal.
template <class Space, class Index, class Offset>
struct FilledPattern {
  Vector<const Offset, Space> offsets;
  Vector<const Index, Space> columns;
};

/// A carries its identity. Without `filled` the factors have no fill. Errors start with `call`. Waits for `exec`.
template <class Scalar, class Space, class Index, class Offset>
Built<Scalar, Space> factorize(const char* call, const ExecutionSpaceOf<Space>& exec,
                               const Csr<Scalar, Space, Index, Offset>& A, Factorization kind,
                               const IncompleteOptions& options,
                               const FilledPattern<Space, Index, Offset>* filled = nullptr);

}  // namespace lacuna::detail
