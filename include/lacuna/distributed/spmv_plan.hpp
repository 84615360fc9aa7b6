// Repeated products y = alpha * op(A) * x + beta * y with a distributed matrix.
#pragma once

#include <lacuna/distributed/exchange_options.hpp>
#include <lacuna/distributed/matrix.hpp>
#include <lacuna/operator.hpp>
#include <lacuna/spmv_options.hpp>

#include <cstdint>
#include <memory>

namespace lacuna::distributed {

/// Each block of the matrix has a lacuna::SpmvPlan. A product sends what the neighbours need, multiplies by the local
/// block while that travels, and then adds the part of the ghosts. For one partition its bits are the same on every
/// run.
///
/// It is a handle, and a solver that is built from it shares it. Two of its products must not run at the same time.
template <class Scalar, class Space = DefaultSpace, class Index = std::int32_t, class Offset = std::int32_t>
class SpmvPlan {
 public:
  /// A format or variant in `options` applies to the local block. Waits for `exec`. Throws as lacuna::SpmvPlan does,
  /// and ArgumentError if the ranks' operations differ, or for `direct` where MPI says that it cannot read the memory.
  SpmvPlan(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A,
           const SpmvOptions& options = {}, const ExchangeOptions& exchange = {});

  /// x and y are this rank's parts. With beta == 0, y is never read. It allocates nothing. It returns when the
  /// messages have arrived, which takes the work that was enqueued on `exec` before, and leaves the rest of the product
  /// enqueued. Throws ShapeError, changing nothing on any rank, if the extents disagree or x overlaps y.
  void apply(const ExecutionSpaceOf<Space>& exec, Scalar alpha, const InputVector<Scalar, Space>& x, Scalar beta,
             const OutputVector<Scalar, Space>& y) const;

  /// y = op(A) * x.
  void apply(const ExecutionSpaceOf<Space>& exec, const InputVector<Scalar, Space>& x,
             const OutputVector<Scalar, Space>& y) const {
    apply(exec, Scalar(1), x, Scalar(0), y);
  }

  /// The same two for rank-2 Views of any layout with a vector in each column, which share one message to each
  /// neighbour. They allocate when the number of vectors changes, and throw ArgumentError if the ranks' numbers differ.
  template <class Input, class Output, class = std::enable_if_t<Output::rank() == 2>>
  void apply(const ExecutionSpaceOf<Space>& exec, std::type_identity_t<Scalar> alpha, const Input& x,
             std::type_identity_t<Scalar> beta, const Output& y) const {
    apply_to_several(exec, alpha, x, beta, y);
  }
  template <class Input, class Output, class = std::enable_if_t<Output::rank() == 2>>
  void apply(const ExecutionSpaceOf<Space>& exec, const Input& x, const Output& y) const {
    apply_to_several(exec, Scalar(1), x, Scalar(0), y);
  }

  /// Later products use A, which is the plan's matrix with new values, or another with its partitions and pattern.
  /// Waits for `exec`. Throws StructureError, changing nothing on any rank, if those differ.
  void update_values(const ExecutionSpaceOf<Space>& exec, const Matrix<Scalar, Space, Index, Offset>& A);

  /// The elements that this rank has of y and of x.
  Index rows() const;
  Index cols() const;
  /// Of the local block's plan.
  const SpmvReport& report() const;
  const ExchangeReport& exchange_report() const;

  /// With the partitions of op(A). A solver calls this by itself.
  Operator<Scalar, Space> to_operator() const;

 private:
  void apply_to_several(const ExecutionSpaceOf<Space>& exec, Scalar alpha,
                        const detail::AnyVectors<const Scalar, Space>& x, Scalar beta,
                        const detail::AnyVectors<Scalar, Space>& y) const;

  class State;
  std::shared_ptr<State> state_;
};

}  // namespace lacuna::distributed

/// @cond
namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
inline constexpr bool is_distributed_plan<distributed::SpmvPlan<Scalar, Space, Index, Offset>> = true;

}  // namespace lacuna::detail
/// @endcond
