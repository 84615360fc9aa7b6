// What the products of a matrix with one random vector tell of it.
#pragma once

#include "bindings/petsc/runtime.hpp"

#include <memory>

namespace lacuna::petsc {

struct DestroyVec {
  void operator()(Vec vector) const { std::ignore = VecDestroy(&vector); }
};
using OwnedVec = std::unique_ptr<std::remove_pointer_t<Vec>, DestroyVec>;

/// A vector that a square matrix can multiply.
inline OwnedVec vector_for(Mat A) {
  Vec vector = nullptr;
  check(MatCreateVecs(A, &vector, nullptr));
  return OwnedVec(vector);
}

/// All ranks make its calls.
class Probe {
 public:
  /// Whether A differs from that of the latest call. The state of a matrix does not tell of a change in a block of a
  /// nested one, by MatRetrieveValues, or in the arrays that an application has lent it.
  bool has_changed(Mat A) {
    const bool is_new = prepare(A);
    check(MatMult(A, x_.get(), spare_.get()));
    PetscBool is_equal = PETSC_FALSE;
    if (!is_new) check(VecEqual(spare_.get(), product_.get(), &is_equal));
    std::swap(spare_, product_);
    return is_equal == PETSC_FALSE;
  }

  /// Whether A is symmetric (Hermitian) to a thousandth, from where multigrid treats it as convective.
  static bool looks_symmetric(Mat A) {
    Probe probe;
    probe.has_changed(A);
    PetscReal size = 0;
    PetscReal difference = 0;
    check(MatMultHermitianTranspose(A, probe.x_.get(), probe.spare_.get()));
    check(VecAXPY(probe.spare_.get(), -1, probe.product_.get()));
    check(VecNorm(probe.spare_.get(), NORM_2, &difference));
    check(VecNorm(probe.product_.get(), NORM_2, &size));
    return difference <= size / 1000;
  }

 private:
  /// Returns whether A is another object than before.
  bool prepare(Mat A) {
    PetscObjectId id = 0;
    check(PetscObjectGetId(as_object(A), &id));
    if (id == id_) return false;
    for (OwnedVec* const each : {&x_, &product_, &spare_}) *each = vector_for(A);
    check(VecSetRandom(x_.get(), nullptr));
    id_ = id;
    return true;
  }

  PetscObjectId id_ = 0;
  OwnedVec x_;
  OwnedVec product_;
  OwnedVec spare_;
};

}  // namespace lacuna::petsc
