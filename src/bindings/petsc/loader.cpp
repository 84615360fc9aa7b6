// liblacuna_petsc.so, which PETSc loads. It opens the library beside it that has the methods, for two reasons:
//
// - PETSc closes its plug-ins when it ends, and the threads of OpenMP would be left without their code.
// - A PETSc may bring another Kokkos into the process, as Debian's does through Trilinos. Its symbols have the names of
//   ours and come first, unless the methods are opened so that they look in their own dependencies before.
#include <dlfcn.h>
#include <petscsys.h>

#include <filesystem>

namespace {

const char* file_of(void* function) {
  Dl_info found{};
  dladdr(function, &found);
  return found.dli_fname;
}

/// The methods reach into PETSc's structs, which differ between its releases and its choices of types.
bool is_petsc_of_the_build() {
  std::size_t index_bytes = 0;
  PetscDataType scalar = PETSC_DATATYPE_UNKNOWN;
  PetscBool is_found = PETSC_FALSE;
  PetscInt major = 0;
  PetscInt minor = 0;
  return PetscDataTypeGetSize(PETSC_INT, &index_bytes) == 0 && index_bytes == sizeof(PetscInt) &&
         PetscDataTypeFromString("scalar", &scalar, &is_found) == 0 && scalar == PETSC_SCALAR &&
         PetscGetVersionNumber(&major, &minor, nullptr, nullptr) == 0 && major == PETSC_VERSION_MAJOR &&
         minor == PETSC_VERSION_MINOR;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): PETSc derives this name from that of the file.
extern "C" PetscErrorCode PetscDLLibraryRegister_lacuna_petsc() {
  PetscCheck(is_petsc_of_the_build(), PETSC_COMM_SELF, PETSC_ERR_LIB,
             "Lacuna was built for PETSc %d.%d with %zu-bit indices and %s scalars of %zu bytes, and this is another; "
             "build it again with this PETSC_DIR",
             PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, 8 * sizeof(PetscInt),
             sizeof(PetscScalar) == sizeof(PetscReal) ? "real" : "complex", sizeof(PetscScalar));
  // The methods find PETSc and its MPI among the program's symbols, where an interpreter may not have put them.
  dlopen(file_of(reinterpret_cast<void*>(&PetscGetVersionNumber)), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  std::error_code ignored;
  const auto methods = std::filesystem::canonical(file_of(reinterpret_cast<void*>(&file_of)), ignored)
                           .replace_filename(LACUNA_METHODS_FILE);
  // Looking there first also passes over a replaced malloc and the sanitizers, so it is not done without need.
  const bool has_kokkos = dlsym(RTLD_DEFAULT, "_ZN6Kokkos14is_initializedEv") != nullptr;
  void* const library = dlopen(methods.c_str(), RTLD_NOW | RTLD_LOCAL | (has_kokkos ? RTLD_DEEPBIND : 0));
  void* const entry = library != nullptr ? dlsym(library, "lacuna_register_with_petsc") : nullptr;
  if (entry != nullptr) return reinterpret_cast<PetscErrorCode (*)()>(entry)();
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN,
          "Lacuna cannot be loaded: %s. It needs the Kokkos that it was built with. If that is the "
          "one which Lacuna's scripts unpacked, start the program through scripts/with-runtime",
          dlerror());
}
