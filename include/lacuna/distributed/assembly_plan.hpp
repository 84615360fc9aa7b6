// Assembly as finite-element codes do it: each rank lists the entries of its elements, whoever owns their rows.
#pragma once

#include <lacuna/distributed/matrix.hpp>

namespace lacuna::distributed {

/// Sends each entry to the owner of its row, and sums those that coincide. A sum takes its terms in the order of the
/// ranks and then of their lists, so it has the bits that one process would get from the lists one after the other. It
/// can be moved but not copied.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class AssemblyPlan {
 public:
  /// The indices are global, in any order. An entry with a negative one is skipped, as for an unknown that a boundary
  /// condition has removed. Keeps none of the arrays, and waits for `exec`. Throws ShapeError if the extents disagree;
  /// StructureError for an index beyond its partition; ArgumentError if the partitions are over different ranks;
  /// OverflowError if a rank's entries and those that it receives do not fit `Offset`; and MemoryError.
  AssemblyPlan(const ExecutionSpaceOf<Space>& exec, const Partition& rows, const Partition& cols,
               const InputVector<std::int64_t, Space>& row_indices, const InputVector<std::int64_t, Space>& columns,
               const InputVector<Scalar, Space>& values);
  AssemblyPlan(AssemblyPlan&&) noexcept = default;
  AssemblyPlan& operator=(AssemblyPlan&&) noexcept = default;

  /// `update_values` writes to this matrix's values, so copies of the handle see them too.
  const Matrix<Scalar, Space, Index, Offset>& matrix() const;

  /// Takes one value for each of this rank's original entries, skipped ones too. Allocates no device memory, and waits
  /// for `exec`. Throws ShapeError, changing nothing on any rank, if the count is wrong.
  void update_values(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& values);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lacuna::distributed
