// The smoothed prolongator P = S * T, in which S = I - omega * D^-1 * A is a step of damped Jacobi.
#pragma once

#include "matrix/formats/fingerprint.hpp"

#include <lacuna/spgemm.hpp>

#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
class SmoothedProlongator {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Matrix = Csr<Scalar, Space, Index, Offset>;

  /// With `strengths`, one for each entry, S has the strong entries only. The others are added to its diagonal, so it
  /// still keeps the constants that A annihilates. Waits for `exec`.
  SmoothedProlongator(const Exec& exec, const Matrix& A, const Scalar* inverse_diagonal, double largest_eigenvalue,
                      const Matrix& tentative, const std::uint8_t* strengths);
  void update_values(const Exec& exec, const Matrix& A, const Scalar* inverse_diagonal, double largest_eigenvalue);

  Matrix matrix() const { return made_here(product_->matrix()); }

 private:
  Matrix smoother_;
  Matrix tentative_;
  std::int64_t longest_row_;
  bool shares_pattern_ = false;
  std::optional<SpgemmPlan<Scalar, Space, Index, Offset>> product_;
};

}  // namespace lacuna::detail
