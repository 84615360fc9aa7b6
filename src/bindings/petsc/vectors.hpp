// PETSc's vectors as Views.
#pragma once

#include "bindings/c/arrays.hpp"
#include "bindings/petsc/runtime.hpp"

namespace lacuna::petsc {

/// Waits for PETSc's work on an array of the GPU, whose stream is not Lacuna's.
lacuna_array array_in(PetscMemType memory, lacuna_type type, const void* data, std::int64_t size);

/// This rank's part of a vector while this lives. It stays on the GPU if both libraries work there.
class OpenVec {
 public:
  enum class Access { read, write, both };

  OpenVec(Vec vector, Access access);
  OpenVec(const OpenVec&) = delete;
  OpenVec& operator=(const OpenVec&) = delete;
  ~OpenVec();

  const lacuna_array& array() const { return array_; }

 private:
  Vec vector_;
  Access access_;
  PetscScalar* data_ = nullptr;
  lacuna_array array_ = {};
};

/// The way of an input and an output to where Lacuna runs, which takes no copy if they are there.
class VecPair {
 public:
  /// Calls `work(input, output)`, and waits.
  template <class Work>
  void run(Vec input, Vec output, bool output_is_read, const Work& work) {
    const OpenVec from(input, OpenVec::Access::read);
    const OpenVec to(output, output_is_read ? OpenVec::Access::both : OpenVec::Access::write);
    work(input_.open(from.array()), output_.open(to.array(), output_is_read));
    output_.write_back(to.array());
  }

 private:
  c::Staging<Scalar, Space> input_;
  c::Staging<Scalar, Space> output_;
};

/// This rank's rows of the vectors of a null space, with the constant one if it has that.
Dense<Scalar, Space> vectors_of(MatNullSpace space, std::int64_t rows);

}  // namespace lacuna::petsc
