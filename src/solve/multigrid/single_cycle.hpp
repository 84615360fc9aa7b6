// A multigrid cycle in single precision, for one process and polynomial smoothers. Each level's rows are divided by
// its smoother's diagonal, so every vector has the units of x and the values are near 1, whatever the units of A. The
// cycle is then a list of fused products, and those of the small levels share a launch.
#pragma once

#include "kernels/spmv/single_product.hpp"
#include "solve/precondition/smoothing.hpp"

#include <span>

namespace lacuna::detail {

template <class Scalar, class Space>
struct PlannedMatrix {
  AnyMatrix<Scalar, Space> matrix = {};
  const AnalysedPattern<Scalar, Space>* plan = nullptr;
};

/// What the cycle reads of a level. On one that is solved exactly, A is the inverse and the polynomial has degree 0.
template <class Scalar, class Space>
struct CycleLevel {
  PlannedMatrix<Scalar, Space> A;
  PolynomialSteps<Scalar> smoother;
  const Scalar* magnitudes;  ///< As in coarsening.hpp, or null on the finest level.
  PlannedMatrix<Scalar, Space> P = {};
  PlannedMatrix<Scalar, Space> R = {};
};

template <class Scalar, class Space>
struct SingleCycle {
  using Exec = ExecutionSpaceOf<Space>;

  virtual ~SingleCycle() = default;
  /// Rounds the present values. Returns false if single precision lacks the range or the digits for them, and then it
  /// must not be applied. Waits for `exec`.
  virtual bool take_values(const Exec& exec, std::span<const CycleLevel<Scalar, Space>> levels) = 0;
  /// Enqueues one cycle from zero.
  virtual void apply(const Exec& exec, const Scalar* b, Scalar* x) = 0;
};

/// It has no values yet, and must not outlive the plans. Null if `Scalar` is single already, or the levels do not suit.
template <class Scalar, class Space>
std::unique_ptr<SingleCycle<Scalar, Space>> make_single_cycle(const ExecutionSpaceOf<Space>& exec,
                                                              std::span<const CycleLevel<Scalar, Space>> levels,
                                                              bool visits_twice);

}  // namespace lacuna::detail
