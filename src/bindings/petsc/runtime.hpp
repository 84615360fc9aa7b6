// Running Kokkos within PETSc, and passing errors between the two.
#pragma once

#include <lacuna/error.hpp>
#include <lacuna/types.hpp>

#include <petscksp.h>

namespace lacuna::petsc {

using Scalar = std::conditional_t<std::is_same_v<PetscScalar, PetscReal>, PetscReal, Kokkos::complex<PetscReal>>;
using Space = DefaultSpace;
using Exec = Kokkos::DefaultExecutionSpace;

static_assert(is_compiled<Scalar, std::int32_t, detail::WidestOffset<Scalar, std::int32_t>>,
              "LACUNA_TYPES must hold the scalar of this PETSc, but is " LACUNA_TYPES_STRING);

template <class Object>
PetscObject as_object(Object object) {
  return reinterpret_cast<PetscObject>(object);
}

/// An error that PETSc has raised, on its way back to PETSc.
struct Raised : std::exception {
  explicit Raised(PetscErrorCode raised) : code(raised) {}
  const char* what() const noexcept override { return "a call of PETSc has failed"; }

  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != 0) throw Raised(code);
}

/// Raises the exception that is being handled as an error of PETSc.
PetscErrorCode raise_exception(const char* call, MPI_Comm comm) noexcept;

/// The body of a function that PETSc calls on an object.
template <class Object, class Body>
PetscErrorCode guarded(const char* call, Object object, const Body& body) noexcept {
  try {
    body();
    return PetscErrorCode(0);
  } catch (...) {
    return raise_exception(call, PetscObjectComm(as_object(object)));
  }
}

/// Unless it runs. It is not done at loading, since the application may yet want to start Kokkos itself.
void start_kokkos();

/// Once Kokkos has ended, freeing a View would abort, so then the data is left.
template <class Data>
void destroy(void*& data) {
  if (!Kokkos::is_finalized()) delete static_cast<Data*>(data);
  data = nullptr;
}

PetscErrorCode create_pc(PC pc);
PetscErrorCode create_ksp(KSP ksp);

}  // namespace lacuna::petsc
