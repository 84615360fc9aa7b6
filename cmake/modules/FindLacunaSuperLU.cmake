# Finds SuperLU as Lacuna::superlu. SuperLU_ROOT may name its prefix, and SuperLU_DEPENDENCIES the libraries that a
# static one needs: a BLAS, and METIS if it was built with that.

set(_lacuna_hints ${SuperLU_ROOT} ENV SuperLU_ROOT ${Lacuna_SuperLU_HINT})
find_path(SuperLU_INCLUDE_DIR slu_ddefs.h HINTS ${_lacuna_hints} PATH_SUFFIXES include superlu SuperLU include/superlu)
find_library(SuperLU_LIBRARY superlu HINTS ${_lacuna_hints} PATH_SUFFIXES lib lib64)
mark_as_advanced(SuperLU_INCLUDE_DIR SuperLU_LIBRARY)
unset(_lacuna_hints)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  LacunaSuperLU REQUIRED_VARS SuperLU_LIBRARY SuperLU_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Set SuperLU_ROOT, or build Lacuna with -DLACUNA_ENABLE_SUPERLU=OFF.")

if(LacunaSuperLU_FOUND AND NOT TARGET Lacuna::superlu)
  add_library(Lacuna::superlu UNKNOWN IMPORTED)
  set_target_properties(Lacuna::superlu PROPERTIES IMPORTED_LOCATION "${SuperLU_LIBRARY}"
                                                   INTERFACE_INCLUDE_DIRECTORIES "${SuperLU_INCLUDE_DIR}")
  # A shared one brings them along.
  if(SuperLU_LIBRARY MATCHES "\\.a$")
    if(NOT SuperLU_DEPENDENCIES)
      find_package(BLAS REQUIRED)
      set(SuperLU_DEPENDENCIES ${BLAS_LIBRARIES})
    endif()
    set_property(TARGET Lacuna::superlu PROPERTY INTERFACE_LINK_LIBRARIES ${SuperLU_DEPENDENCIES})
  endif()
endif()
