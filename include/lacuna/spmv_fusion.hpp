// Vector work that a product can do while it holds each row's result, at the cost of reading the vectors alone.
#pragma once

#include <lacuna/detail/arguments.hpp>

namespace lacuna::experimental {

/// Turns a plan's product into
///
///     y = weights .* (alpha * A * x + gamma * b) + beta * y + delta * z
///     dots = (sum of conj(u) .* y, sum of |y|^2), with the new y
///
/// which covers a residual with its norm, the product and curvature of CG, and a Jacobi or Chebyshev step. A vector
/// that is left empty drops out. Each has as many elements as y, and is either y itself, whose old values it then
/// stands for, or apart from y. The sums have the same bits on every run.
template <class Scalar, class Space = DefaultSpace>
struct SpmvFusion {
  InputVector<Scalar, Space> b = {};
  Scalar gamma = Scalar(1);
  InputVector<Scalar, Space> weights = {};
  InputVector<Scalar, Space> z = {};
  Scalar delta = Scalar(1);
  InputVector<Scalar, Space> u = {};
  /// Two elements in the matrix's memory space, so that nothing has to wait for them. Without `u` the first is zero.
  OutputVector<Scalar, Space> dots = {};
};

}  // namespace lacuna::experimental

namespace lacuna::detail {

/// The same without the sums, for several vectors that share the weights. The library fills it, so it is not checked.
template <class Scalar, class Space>
struct SeveralFusion {
  AnyVectors<const Scalar, Space> b = {};
  Scalar gamma = Scalar(1);
  const Scalar* weights = nullptr;
  AnyVectors<const Scalar, Space> z = {};
  Scalar delta = Scalar(1);

  bool is_empty() const { return b.data == nullptr && weights == nullptr && z.data == nullptr; }
};

}  // namespace lacuna::detail
