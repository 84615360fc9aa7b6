// The exact solve on the last level. With the inverse written out it is one product, where factors would take a chain
// of dependent steps.
#pragma once

#include "solve/precondition/inverse_diagonal.hpp"
#include "solve/setup.hpp"

namespace lacuna::detail {

/// All ranks make each call. Each that owns rows inverts the whole, and multiplies by its own rows of that.
template <class Scalar, class Space>
struct ExactSolve {
  AnyMatrix<Scalar, Space> own_rows;  ///< Of the inverse.
  Operator<Scalar, Space> plan;

  virtual ~ExactSolve() = default;
  /// Rows are not exchanged. A pivot of which only rounding is left is replaced by the magnitude of its terms, so a
  /// singular system that has solutions gets one of them.
  virtual void update_values(const ExecutionSpaceOf<Space>& exec, const InverseDiagonal<Scalar, Space>& diagonal,
                             const Scalar* magnitudes) = 0;
};

/// Waits for the instance.
template <class Scalar, class Space>
std::unique_ptr<ExactSolve<Scalar, Space>> invert_level(const Setup<Scalar, Space>& level,
                                                        const InverseDiagonal<Scalar, Space>& diagonal,
                                                        const Scalar* magnitudes);

}  // namespace lacuna::detail
