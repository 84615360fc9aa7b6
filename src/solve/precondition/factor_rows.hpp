// Incomplete factorisation in place. A row needs the finished rows that its lower triangle names, as in a triangular
// solve, so the rows of a level are factored together.
#pragma once

#include "graph/row_parts.hpp"
#include "solve/precondition/incomplete.hpp"

#include <vector>

namespace lacuna::detail {

template <class Space, class Index, class Offset>
struct FactorSchedule {
  /// One launch: a wide level, or a run of levels each of which one team can take.
  struct Launch {
    Index first_level;
    Index end_level;
    std::int64_t teams;
  };

  Vector<Offset, Space> level_starts;
  Vector<Index, Space> rows;
  std::vector<Launch> launches;

  /// Waits for `exec`.
  static FactorSchedule of(const ExecutionSpaceOf<Space>& exec, const RowParts<Index, Offset>& parts,
                           const TriangleProfile& lower);
};

/// Every row must have its diagonal entry. A pivot of which only rounding is left becomes zero, and a negative one of
/// Cholesky stays negative. Enqueues on `exec`.
template <class Scalar, class Space, class Index, class Offset>
void factor_rows(const ExecutionSpaceOf<Space>& exec, Factorization kind,
                 const FactorSchedule<Space, Index, Offset>& schedule, const RowParts<Index, Offset>& parts,
                 Scalar* values);

}  // namespace lacuna::detail
