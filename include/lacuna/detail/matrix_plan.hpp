// What the plans that derive one matrix from others have in common.
#pragma once

#include <lacuna/csr.hpp>

#include <memory>

namespace lacuna::detail {

/// Such a plan can be moved but not copied. One that has been moved from can only be assigned to or destroyed.
///
/// Each holds its hidden state in a `std::shared_ptr`, which can be moved and destroyed where that type is incomplete.
template <class Scalar, class Space, class Index, class Offset>
class MatrixPlan {
 public:
  /// `update_values` writes to this matrix's values, so copies of the handle see them too.
  const Csr<Scalar, Space, Index, Offset>& matrix() const { return *matrix_; }

 protected:
  void set_matrix(const Csr<Scalar, Space, Index, Offset>& result) {
    matrix_ = std::make_unique<Csr<Scalar, Space, Index, Offset>>(result);
  }

 private:
  std::unique_ptr<Csr<Scalar, Space, Index, Offset>> matrix_;  ///< References to it outlast a move of the plan.
};

}  // namespace lacuna::detail
