// D^-1 * A, where D is the diagonal of A, for the iterations that are polynomials in it.
#pragma once

#include "matrix/value_watch.hpp"
#include "solve/columns.hpp"
#include "solve/precondition/inverse_diagonal.hpp"

#include <lacuna/operator.hpp>

#include <array>

namespace lacuna::detail {

/// Lanczos approaches the largest eigenvalue from below. An eigenvalue that passes the bound would be amplified.
inline constexpr double eigenvalue_margin = 1.1;

/// Over several ranks, all of them make each call.
template <class Scalar, class Space>
class ScaledMatrix {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Output = Vector<Scalar, Space>;

  InverseDiagonal<Scalar, Space> diagonal;
  Operator<Scalar, Space> product;  ///< Of A. A solver may share it.
  /// Free for the owner's use, except during an estimate.
  WorkVectors<Scalar, Space> work[2];

  /// Both wait for the instance.
  ScaledMatrix(const Exec& exec, const InverseDiagonal<Scalar, Space>& of, const Operator<Scalar, Space>& plan,
               bool fixed_values);
  void update_values(Refresh<Scalar, Space>& refresh);

  /// Refreshes `owner` if the values differ from those of the last update, and waits for `exec`.
  void follow_values(const char* call, const Exec& exec, OperatorModel<Scalar, Space>& owner);
  /// Throws ShapeError unless the vectors suit the matrix. Unless a solver holds the owner, it does so on all ranks,
  /// and enqueues what keeps a polynomial one in D^-1 * A, whatever has happened to the values.
  void prepare(const char* call, const Exec& exec, const Vector<const Scalar, Space>& b, const Output& x,
               bool held) const {
    const auto check = [&] { diagonal.check_vectors(call, b, x, false); };
    if (held) return check();
    diagonal.rows.ranks().together(check);
    if (watch_) diagonal.refill(exec);
  }

  /// By Lanczos, and never above the bound of Gershgorin. The first call after new values waits for `exec`.
  double largest_eigenvalue(const Exec& exec);

 private:
  /// Waits for `exec`.
  ValueHashes hash_values(const Exec& exec) {
    return watch_ ? read_hashes(exec, *watch_, diagonal.matrix) : ValueHashes();
  }

  Output sums_;
  std::optional<ValueWatch<Scalar, Space>> watch_;  ///< Unless the values are fixed.
  ValueHashes known_values_ = {};
  double estimate_ = 0;  ///< 0 until it is asked for.
  double vouched_ = 0;   ///< The latest, if the bound of Gershgorin lay within its margin.
};

}  // namespace lacuna::detail
