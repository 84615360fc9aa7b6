// D^-1 * A, where D is the diagonal of A, for the iterations that are polynomials in it.
#pragma once

#include "matrix/value_watch.hpp"
#include "solve/precondition/inverse_diagonal.hpp"

#include <lacuna/operator.hpp>

namespace lacuna::detail {

template <class Scalar, class Space>
class ScaledMatrix {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Output = Vector<Scalar, Space>;

  InverseDiagonal<Scalar, Space> diagonal;
  Operator<Scalar, Space> product;  ///< Of A. A solver may share it.
  /// Free for the owner's use, except during an estimate.
  Output work[2];

  /// Both wait for the instance.
  ScaledMatrix(const Exec& exec, const InverseDiagonal<Scalar, Space>& of, const Operator<Scalar, Space>& plan,
               bool fixed_values);
  void update_values(Refresh<Scalar, Space>& refresh);

  /// Refreshes `owner` if the values differ from those of the last update, and waits for `exec`.
  void follow_values(const char* call, const Exec& exec, OperatorModel<Scalar, Space>& owner);
  /// Enqueues what keeps a polynomial one in D^-1 * A, whatever has happened to the values.
  void follow_diagonal(const Exec& exec) const {
    if (watch_) diagonal.refill(exec);
  }

  /// y = alpha * A * x + beta * y, with the fusion.
  void multiply(const Exec& exec, Scalar alpha, const Vector<const Scalar, Space>& x, Scalar beta, const Output& y,
                const experimental::SpmvFusion<Scalar, Space>& fusion) const {
    OperatorAccess::model(product)->apply_fused(exec, alpha, x, beta, y, fusion);
  }

  /// From below, by Lanczos, and never above the bound of Gershgorin. The first call after new values waits for `exec`.
  double largest_eigenvalue(const Exec& exec);

 private:
  Output sums_;
  std::optional<ValueWatch<Scalar, Space>> watch_;  ///< Unless the values are fixed.
  std::uint64_t known_values_ = 0;
  double estimate_ = 0;  ///< 0 until it is asked for.
};

}  // namespace lacuna::detail
