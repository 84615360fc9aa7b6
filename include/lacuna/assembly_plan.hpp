// Repeated assembly of a CSR matrix from coordinates whose positions stay the same.
#pragma once

#include <lacuna/coo.hpp>
#include <lacuna/csr.hpp>

#include <cstdint>
#include <memory>

namespace lacuna {

/// Does what `to_csr` does, and keeps the map from the list to the matrix. New values give the bits that a fresh
/// `to_csr` would.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class AssemblyPlan {
 public:
  /// Assembles on `exec` and waits for it. Keeps none of the arrays of `entries`. Throws as `to_csr` does.
  AssemblyPlan(const ExecutionSpaceOf<Space>& exec, const Coo<Scalar, Space, Index>& entries);
  /// A plan that has been moved from can only be assigned to or destroyed.
  AssemblyPlan(AssemblyPlan&&) noexcept;
  AssemblyPlan& operator=(AssemblyPlan&&) noexcept;
  ~AssemblyPlan();

  /// `update_values` writes to this matrix's values, so copies of the handle see them too.
  const Csr<Scalar, Space, Index, Offset>& matrix() const;

  /// Takes one value for each of the original entries, in their order. Enqueues one kernel on `exec` and returns.
  /// Throws ShapeError if the count is wrong or the values overlap the matrix's.
  void update_values(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& values);

  /// Also compares the positions with the original ones, for which it waits. Throws StructureError if they differ.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Coo<Scalar, Space, Index>& entries);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lacuna
