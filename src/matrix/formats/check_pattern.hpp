// The checks behind `validate`, for the calls that build on them. Errors start with `call`. Each waits for `exec`.
#pragma once

#include "matrix/formats/pattern.hpp"

namespace lacuna::detail {

enum class RowOrder { sorted, any };

/// Throws StructureError if the pattern is not valid.
template <class Exec, class Index, class Offset>
void check_pattern(const char* call, const Exec& exec, const Pattern<Index, Offset>& pattern,
                   RowOrder order = RowOrder::sorted);

/// It only waits for a matrix that carries its identity.
template <class Exec, class Scalar, class Space, class Index, class Offset>
void check_pattern(const char* call, const Exec& exec, const Csr<Scalar, Space, Index, Offset>& A) {
  PatternIdentity::of(A) == 0 ? check_pattern(call, exec, pattern_of(A)) : exec.fence("lacuna::validate");
}

/// Throws StructureError for an index out of range or a breach of `order`. Returns whether the positions ascend.
template <class Exec, class Index>
bool check_coordinates(const char* call, const Exec& exec, const Coordinates<Index>& coordinates,
                       CooOrder order = CooOrder::any);

}  // namespace lacuna::detail
