// Boundary conditions as MatZeroRows leaves them: rows with a diagonal alone, whose columns keep their entries.
#pragma once

#include "bindings/petsc/probe.hpp"

namespace lacuna::petsc {

/// Such rows make a symmetric problem unsymmetric, which stalls CG and MINRES. From a guess that satisfies them, the
/// residual stays zero there, and those methods see the symmetric rest alone. All ranks make each call.
class DirichletRows {
 public:
  explicit DirichletRows(Mat A) {
    const OwnedVec x = vector_for(A);
    const OwnedVec product = vector_for(A);
    OwnedVec marks = vector_for(A);
    check(VecSetRandom(x.get(), nullptr));
    check(MatMult(A, x.get(), product.get()));
    check(MatGetDiagonal(A, marks.get()));
    check(VecPointwiseMult(marks.get(), marks.get(), x.get()));
    mark_equal(product.get(), marks.get());

    // What their columns add to the other rows.
    PetscReal coupling = 0;
    check(VecPointwiseMult(x.get(), x.get(), marks.get()));
    check(MatMult(A, x.get(), product.get()));
    check(VecPointwiseMult(x.get(), product.get(), marks.get()));
    check(VecAXPY(product.get(), -1, x.get()));
    check(VecNorm(product.get(), NORM_INFINITY, &coupling));
    if (coupling > 0) marks_ = std::move(marks);
  }

  bool spoil_symmetry() const { return marks_ != nullptr; }

  /// A step of Jacobi's on these rows alone, which does no harm if A has since changed.
  void satisfy(Mat A, Vec b, Vec x) const {
    const OwnedVec weights = vector_for(A);
    const OwnedVec step = vector_for(A);
    check(MatGetDiagonal(A, weights.get()));
    check(VecPointwiseMult(weights.get(), weights.get(), marks_.get()));
    check(VecReciprocal(weights.get()));  // It leaves zeros as they are.
    check(MatResidual(A, b, x, step.get()));
    check(VecPointwiseMult(step.get(), step.get(), weights.get()));
    check(VecAXPY(x, 1, step.get()));
  }

 private:
  /// Overwrites `second` with 1 where it equals `first` to rounding and is not zero, and with 0 elsewhere.
  static void mark_equal(Vec first, Vec second) {
    PetscInt rows = 0;
    const PetscScalar* a = nullptr;
    PetscScalar* b = nullptr;
    check(VecGetLocalSize(first, &rows));
    check(VecGetArrayRead(first, &a));
    check(VecGetArray(second, &b));
    for (PetscInt i = 0; i < rows; ++i)
      b[i] = std::abs(a[i] - b[i]) < 4 * PETSC_MACHINE_EPSILON * std::abs(b[i]) ? 1 : 0;
    check(VecRestoreArray(second, &b));
    check(VecRestoreArrayRead(first, &a));
  }

  OwnedVec marks_;  ///< 1 in these rows, and 0 in the others.
};

}  // namespace lacuna::petsc
