// Removing entries by their size.
#pragma once

#include <lacuna/csr.hpp>

namespace lacuna {

/// A new matrix without the entries that are exactly zero or whose magnitude is under `threshold`. NaN stays.
/// Waits for `exec`. Throws as `validate` does, and ArgumentError for a threshold that is negative or NaN.
template <class Scalar, class Space, class Index, class Offset>
[[nodiscard]] Csr<Scalar, Space, Index, Offset> drop_small(const ExecutionSpaceOf<Space>& exec,
                                                           const Csr<Scalar, Space, Index, Offset>& A,
                                                           double threshold = 0);

}  // namespace lacuna
