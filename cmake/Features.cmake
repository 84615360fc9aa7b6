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

set(lacuna_features "")
foreach(feature IN ITEMS CUDA HIP SYCL OPENMP FORTRAN HWLOC KOKKOS_KERNELS METIS MPI PETSC PYTHON SUPERLU)
  if(LACUNA_ENABLE_${feature})
    string(TOLOWER ${feature} feature)
    list(APPEND lacuna_features ${feature})
  endif()
endforeach()
message(STATUS "Lacuna: features ${lacuna_features}")

configure_file("${CMAKE_CURRENT_LIST_DIR}/config.h.in" "${PROJECT_BINARY_DIR}/include/lacuna/config.h" @ONLY)
