// What lets a method be written once for one right-hand side and for several. One vector takes the kernels that are
// tuned for it, and its elements must be adjacent.
#pragma once

#include "device/passes.hpp"

#include <lacuna/detail/method.hpp>
#include <lacuna/operator.hpp>

namespace lacuna::detail {

/// Room for one vector from the start, and for more once they are asked for.
template <class Scalar, class Space>
class WorkVectors {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  WorkVectors() = default;
  WorkVectors(const Exec& exec, const char* label, const Partition& elements)
      : label_(label), elements_(elements), storage_(allocate<Scalar>(exec, label, elements.local_size())) {}

  Vector<Scalar, Space> one() const { return Vector<Scalar, Space>(storage_.data(), elements_.local_size()); }

  // All ranks make these calls with the same count. One that allocates loses the contents.

  AnyVectors<Scalar, Space> contiguous(const Exec& exec, std::int64_t count) {
    if (count > held_) {
      storage_ =
          elements_.ranks().together([&] { return allocate<Scalar>(exec, label_, count * elements_.local_size()); });
      held_ = count;
    }
    return vectors_at<Space>(storage_.data(), elements_.local_size(), count);
  }
  /// With the elements of a row side by side, so that a product finds them with one load.
  AnyVectors<Scalar, Space> interleaved(const Exec& exec, std::int64_t count) {
    return {contiguous(exec, count).data, elements_.local_size(), count, count, 1};
  }

 private:
  const char* label_ = "";
  Partition elements_{0};
  Vector<Scalar, Space> storage_;
  std::int64_t held_ = 1;
};

/// A preconditioner that is written as `apply_several` alone.
template <class Scalar, class Space>
class ColumnsPreconditioner : public PreconditionerModel<Scalar, Space> {
 public:
  ColumnsPreconditioner(const char* call, const AnyMatrix<Scalar, Space>& A)
      : PreconditionerModel<Scalar, Space>(A), call_(call) {}

  void apply(const ExecutionSpaceOf<Space>& exec, const Vector<const Scalar, Space>& b,
             const Vector<Scalar, Space>& x) final {
    require_extent(call_, "b", b.size(), this->rows(), "one for each row");
    require_extent(call_, "x", x.size(), this->rows(), "one for each row");
    this->apply_several(exec, as_vectors(b), as_vectors(x));
  }

 private:
  const char* call_;
};

/// y = alpha * A * x + beta * y with the fusion, for an SpmvPlan of one process or of several.
template <class Scalar, class Space>
void multiply_columns(const ExecutionSpaceOf<Space>& exec, const Operator<Scalar, Space>& A,
                      std::type_identity_t<Scalar> alpha,
                      const std::type_identity_t<AnyVectors<const Scalar, Space>>& x, std::type_identity_t<Scalar> beta,
                      const AnyVectors<Scalar, Space>& y,
                      const std::type_identity_t<SeveralFusion<Scalar, Space>>& fusion = {}) {
  auto& plan = *OperatorAccess::model(A);
  if (x.count > 1) {
    plan.multiply_several(exec, alpha, x, beta, y, fusion);
    return;
  }
  const Vector<const Scalar, Space> weights(fusion.weights, fusion.weights == nullptr ? 0 : y.length);
  plan.apply_fused(exec, alpha, x.column(0), beta, y.column(0),
                   {fusion.b.column(0), fusion.gamma, weights, fusion.z.column(0), fusion.delta});
}

/// y = factor * weights .* x + keep * y for each column, in which `weights` may be null and y may be x. Enqueues.
template <class Scalar, class Space>
void scale_columns(const ExecutionSpaceOf<Space>& exec, RealOf<Scalar> factor,
                   const std::type_identity_t<Scalar>* weights,
                   const std::type_identity_t<AnyVectors<const Scalar, Space>>& x, const AnyVectors<Scalar, Space>& y,
                   RealOf<Scalar> keep = 0);

template <class Scalar, class Space>
void copy_columns(const ExecutionSpaceOf<Space>& exec, const std::type_identity_t<AnyVectors<const Scalar, Space>>& x,
                  const AnyVectors<Scalar, Space>& y) {
  scale_columns<Scalar, Space>(exec, 1, nullptr, x, y);
}

}  // namespace lacuna::detail
