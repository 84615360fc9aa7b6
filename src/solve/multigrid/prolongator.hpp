// The smoothed prolongator P = (I - omega * D^-1 * A) * T, which is a step of damped Jacobi on the tentative one. A row
// of T has one piece of consecutive columns, or none, so a row of P is a short list of such pieces.
#pragma once

#include "distributed/extended_rows.hpp"
#include "solve/multigrid/tentative.hpp"

namespace lacuna::detail {

template <class Scalar, class Space, class Index, class Offset>
class SmoothedProlongator {
 public:
  using Exec = ExecutionSpaceOf<Space>;
  using Rows = LocalRows<Scalar, Space, Index, Offset>;

  /// In a scalar problem, an entry of A whose strength is 0 is added to the diagonal, which still keeps the near-null
  /// vector. All ranks make this call, which waits for `exec`. `update_values` must follow. A GPU always `gathers`:
  /// it passes over a row of A once for each piece of P, where a CPU is faster by scattering the entries of A.
  SmoothedProlongator(const Exec& exec, const Rows& A, const Rows& tentative,
                      const NearNullSpace<Scalar, Space>& near_null, const Vector<std::uint8_t, Space>& strengths,
                      bool gathers = false);
  /// Enqueues on `exec`, and does not communicate.
  void update_values(const Exec& exec, const Rows& A, const Scalar* inverse_diagonal, double largest_eigenvalue);

  Rows result;

 private:
  ExtendedRows<Scalar, Space, Index, Offset> tentative_;
  Vector<Index, Space> pieces_;  ///< The first column of each row of T, or -1.
  Vector<std::uint8_t, Space> strengths_;
  Vector<Scalar, Space> profile_;
  int piece_length_;
  std::int64_t longest_row_;
  bool gathers_;
};

}  // namespace lacuna::detail
