// The smoothed prolongator P = S * T, in which S = I - omega * D^-1 * A is a step of damped Jacobi.
#pragma once

#include "distributed/extended_rows.hpp"

#include <lacuna/spgemm.hpp>

#include <optional>

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
class SmoothedProlongator {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  /// With `strengths`, one for each entry, S has the strong entries only. The others are added to its diagonal, so it
  /// still keeps the constants that A annihilates. All ranks make this call, which waits for `exec`.
  SmoothedProlongator(const Exec& exec, const Rows& A, const Scalar* inverse_diagonal, double largest_eigenvalue,
                      const Rows& tentative, const std::uint8_t* strengths);
  /// It does not communicate.
  void update_values(const Exec& exec, const Rows& A, const Scalar* inverse_diagonal, double largest_eigenvalue);

  Rows rows(const Rows& A) const { return {A.rows, tentative_.columns, made_here(product_->matrix())}; }

 private:
  Csr<Scalar, Space, Index, Offset> smoother_;
  ExtendedRows<Scalar, Space, Index, Offset> tentative_;
  std::int64_t longest_row_;
  bool shares_pattern_ = false;
  std::optional<SpgemmPlan<Scalar, Space, Index, Offset>> product_;
};

}  // namespace lacuna::detail
