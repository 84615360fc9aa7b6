# Settles the optional parts, and records them in <lacuna/config.h> and for the installed package.

if(LACUNA_ENABLE_FORTRAN STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(Fortran)
  set(LACUNA_ENABLE_FORTRAN OFF)
  if(CMAKE_Fortran_COMPILER)
    set(LACUNA_ENABLE_FORTRAN ON)
  endif()
endif()
if(LACUNA_ENABLE_FORTRAN)
  enable_language(Fortran)
endif()

set(LACUNA_ENABLE_CUDA ${Kokkos_ENABLE_CUDA})
set(LACUNA_ENABLE_OPENMP ${Kokkos_ENABLE_OPENMP})

set(LACUNA_WARP_LANES 32 CACHE STRING "The lanes of a warp that the kernels are laid out for: 32, or 64 without CUDA")
mark_as_advanced(LACUNA_WARP_LANES)
if(NOT LACUNA_WARP_LANES STREQUAL "32" AND (Kokkos_ENABLE_CUDA OR NOT LACUNA_WARP_LANES STREQUAL "64"))
  message(FATAL_ERROR "LACUNA_WARP_LANES is '${LACUNA_WARP_LANES}' but must be 32, or 64 without CUDA.")
endif()

set(lacuna_features "")
foreach(feature IN ITEMS CUDA OPENMP FORTRAN HWLOC KOKKOS_KERNELS METIS MPI PETSC PYTHON SUPERLU)
  if(LACUNA_ENABLE_${feature})
    string(TOLOWER ${feature} feature)
    list(APPEND lacuna_features ${feature})
  endif()
endforeach()
message(STATUS "Lacuna: features ${lacuna_features}")

configure_file("${CMAKE_CURRENT_LIST_DIR}/config.h.in" "${PROJECT_BINARY_DIR}/include/lacuna/config.h" @ONLY)
