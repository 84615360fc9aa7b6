// Checks a caller's fusion and adds it to a product.
#pragma once

#include "kernels/spmv/multiply.hpp"

#include <lacuna/spmv_fusion.hpp>

namespace lacuna::detail {

/// Throws a ShapeError that starts with `call` unless the fusion's vectors suit x, y and the matrix's values.
template <class Scalar, class Space, class Values>
void fuse(const char* call, const experimental::SpmvFusion<Scalar, Space>& fusion, const Vector<const Scalar, Space>& x,
          const Vector<Scalar, Space>& y, const Values& values, Product<Scalar, Space>& product) {
  const auto& dots = fusion.dots.view();
  const auto checked = [&](const char* name, const InputVector<Scalar, Space>& given) {
    const auto& vector = given.view();
    if (vector.size() > 0) require_extent(call, name, vector.size(), y.size(), "as many as y");
    if (overlap(vector, y) && vector.data() != y.data())
      throw ShapeError(message(call, ": ", name, " overlaps part of y"));
    if (overlap(vector, dots)) throw ShapeError(message(call, ": dots overlaps ", name));
    return vector.data();
  };
  if (dots.size() > 0) require_extent(call, "dots", dots.size(), 2, "one for each sum");
  if (overlap(dots, x) || overlap(dots, y) || overlap(dots, values)) {
    throw ShapeError(message(call, ": dots overlaps x, y or the values of the matrix"));
  }
  Finish<Scalar>& finish = product.finish;
  finish.gamma = fusion.gamma;
  finish.delta = fusion.delta;
  finish.b = checked("b", fusion.b);
  finish.weights = checked("weights", fusion.weights);
  finish.z = checked("z", fusion.z);
  finish.u = checked("u", fusion.u);
  product.dots = dots.data();
  finish.fused = finish.b != nullptr || finish.weights != nullptr || finish.z != nullptr || product.dots != nullptr;
}

}  // namespace lacuna::detail
