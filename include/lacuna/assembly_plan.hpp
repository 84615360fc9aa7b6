// Repeated assembly of a CSR matrix from coordinates whose positions stay the same.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/detail/matrix_plan.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// Does what `to_csr` does, and keeps the map from the list to `matrix()`. New values give the bits that a fresh
/// `to_csr` would.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class AssemblyPlan : public detail::MatrixPlan<Scalar, Space, Index, Offset> {
 public:
  using execution_space = ExecutionSpaceOf<Space>;
  using matrix_type = Csr<Scalar, Space, Index, Offset>;

  /// Assembles on `exec` and waits for it. Keeps none of the arrays of `entries`. Throws as `to_csr` does.
  AssemblyPlan(const execution_space& exec, const Coo<Scalar, Space, Index>& entries);
  /// The same from the lists of a finite-element code, in which an entry with a negative index is skipped, as for an
  /// unknown that a boundary condition has removed.
  AssemblyPlan(const execution_space& exec, std::int64_t rows, std::int64_t cols,
               const InputVector<Index, Space>& row_indices, const InputVector<Index, Space>& columns,
               const InputVector<Scalar, Space>& values);

  /// Takes one value for each of the original entries, in their order. Enqueues one kernel on `exec` and returns.
  /// Throws ShapeError if the count is wrong or the values overlap the matrix's.
  void update_values(const execution_space& exec, const InputVector<Scalar, Space>& values);

  /// Also compares the positions with the original ones, for which it waits. Throws StructureError if they differ.
  void update_values(const execution_space& exec, const Coo<Scalar, Space, Index>& entries);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lacuna
