// Products with other values, in single precision, on the pattern that an SpmvPlan has analysed.
#pragma once

#include "kernels/spmv/product.hpp"

#include <functional>

namespace lacuna::detail {

/// Enqueues a product without dots. The values are in the order of CSR.
template <class Scalar, class Space>
using SingleProduct = std::function<void(const ExecutionSpaceOf<Space>& exec, const SingleOf<Scalar>* values,
                                         Product<SingleOf<Scalar>, Space> product)>;

/// The state of an SpmvPlan is one of these.
template <class Scalar, class Space>
struct AnalysedPattern {
  virtual ~AnalysedPattern() = default;

  /// The plan's format must leave the values in place. It shares the plan's workspace, and must not outlive it.
  virtual SingleProduct<Scalar, Space> single_product() const = 0;
  /// False if a row may be much longer than a tile.
  virtual bool has_short_rows() const = 0;
};

}  // namespace lacuna::detail
