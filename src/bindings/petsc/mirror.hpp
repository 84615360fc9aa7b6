// A matrix of PETSc's as one of Lacuna's, kept up to date.
#pragma once

#include "bindings/c/matrix.hpp"
#include "bindings/petsc/runtime.hpp"

#include <lacuna/distributed/communicator.hpp>

namespace lacuna::petsc {

/// All ranks of the matrix make each call.
class Mirror {
 public:
  enum class Change { none, values, pattern };

  /// With `wrap`, the arrays of a sequential AIJ matrix are shared, and so nothing that is built from the mirror may be
  /// used without a call of this before.
  Change follow(const distributed::Communicator& comm, Mat A, c::Storage storage);

  /// For a change that the state of the matrix does not show.
  void distrust() { id_ = 0; }

  const detail::AnyMatrix<Scalar, Space>& matrix() const { return matrix_; }
  bool shares_values() const { return shared_[2] != nullptr; }

 private:
  Change follow_alone(Mat A, c::Storage storage);
  Change follow_spread(const distributed::Communicator& comm, Mat A);

  PetscObjectId id_ = 0;
  PetscObjectState state_ = 0;
  detail::AnyMatrix<Scalar, Space> matrix_;
  std::optional<std::uint64_t> pattern_;                           ///< A hash of this rank's.
  std::array<const void*, 3> shared_ = {};                         ///< PETSc's arrays.
  std::function<void(const Vector<Scalar, Space>&)> take_values_;  ///< Over several ranks.
};

}  // namespace lacuna::petsc
