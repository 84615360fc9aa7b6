#include "bindings/petsc/runtime.hpp"

#include "device/backend/host_threads.hpp"

#include <lacuna/distributed/placement.hpp>

#include <new>

namespace lacuna::petsc {
namespace {

/// All ranks of the job have chosen these together.
Kokkos::InitializationSettings placement;

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

PetscErrorCode code_of(const std::exception& error) {
  if (is<ArgumentError>(error) || is<StructureError>(error)) return PETSC_ERR_ARG_WRONG;
  if (is<ShapeError>(error)) return PETSC_ERR_ARG_SIZ;
  if (is<PivotError>(error)) return PETSC_ERR_MAT_LU_ZRPVT;
  if (is<OverflowError>(error)) return PETSC_ERR_INT_OVERFLOW;
  if (is<MemoryError>(error) || is<std::bad_alloc>(error)) return PETSC_ERR_MEM;
  return is<FileError>(error) ? PETSC_ERR_FILE_READ : PETSC_ERR_LIB;
}

PetscErrorCode stop_kokkos() {
  if (!Kokkos::is_finalized()) Kokkos::finalize();
  return PetscErrorCode(0);
}

}  // namespace

PetscErrorCode raise_exception(const char* call, MPI_Comm comm) noexcept {
  try {
    throw;
  } catch (const Raised& error) {
    return PetscError(PETSC_COMM_SELF, __LINE__, call, __FILE__, error.code, PETSC_ERROR_REPEAT, " ");
  } catch (const std::exception& error) {
    // PETSc lets the first rank speak for a communicator, which suits the errors that all ranks have agreed on.
    const bool is_shared = is<Error>(error) && !is<CommunicationError>(error);
    return PetscError(is_shared ? comm : PETSC_COMM_SELF, __LINE__, call, __FILE__, code_of(error), PETSC_ERROR_INITIAL,
                      "Lacuna: %s", error.what());
  }
}

void start_kokkos() {
  if (Kokkos::is_finalized()) throw Error("Kokkos has been finalised, as by PetscFinalize, and cannot start again");
  if (Kokkos::is_initialized()) return;
  detail::require_outside_parallel_region();
  const detail::KeepThreadSettings callers_settings;
  Kokkos::initialize(placement);
  check(PetscRegisterFinalize(stop_kokkos));
}

}  // namespace lacuna::petsc

/// Every rank calls it, from PetscInitialize.
extern "C" __attribute__((visibility("default"))) PetscErrorCode lacuna_register_with_petsc() {
  using namespace lacuna::petsc;
  try {
    const lacuna::detail::KeepThreadSettings callers_settings;
    lacuna::distributed::place_rank(PETSC_COMM_WORLD, placement.set_disable_warnings(true));
    check(PCRegister("lacuna", create_pc));
    check(KSPRegister("lacuna", create_ksp));
    return PetscErrorCode(0);
  } catch (...) {
    return raise_exception(__func__, PETSC_COMM_WORLD);
  }
}
