// The checks behind `validate`, for the calls that build on them. Errors start with `call`. Each waits for `exec`.
#pragma once

#include "matrix/formats/pattern.hpp"

namespace lacuna::detail {

enum class RowOrder { sorted, any };

/// While one lives, `check_pattern` only waits on this thread. It is for a series of public calls on matrices that the
/// library itself has checked or made.
class TrustPatterns {
 public:
  TrustPatterns() { ++count; }
  TrustPatterns(const TrustPatterns&) = delete;
  TrustPatterns& operator=(const TrustPatterns&) = delete;
  ~TrustPatterns() { --count; }

  static bool in_force() { return count > 0; }

 private:
  static inline thread_local int count = 0;
};

/// Throws StructureError if the pattern is not valid.
template <class Exec, class Index, class Offset>
void check_pattern(const char* call, const Exec& exec, const Pattern<Index, Offset>& pattern,
                   RowOrder order = RowOrder::sorted);

/// Throws StructureError for an index out of range or a breach of `order`. Returns whether the positions ascend.
template <class Exec, class Index>
bool check_coordinates(const char* call, const Exec& exec, const Coordinates<Index>& coordinates,
                       CooOrder order = CooOrder::any);

}  // namespace lacuna::detail
