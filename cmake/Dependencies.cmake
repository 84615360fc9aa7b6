# What the library itself links. The program, the tests and the benchmarks find their own dependencies.

# A parent project may have Kokkos in its own tree, where the package's variables are not set.
if(NOT TARGET Kokkos::kokkos OR Kokkos_DIR)
  # Kokkos's version file accepts one major version only, so the floor is checked here.
  find_package(Kokkos)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Lacuna needs an installed Kokkos 4.7 or later, and found none. Set the environment variable "
                        "Kokkos_ROOT to its prefix. To get one:\n"
                        "  spack install kokkos@4.7: +openmp +pic cxxstd=20\n"
                        "  export Kokkos_ROOT=$(spack location -i kokkos)\n"
                        "On Debian, scripts/run and scripts/python of a checkout bring one by themselves.")
  endif()
  if(Kokkos_VERSION VERSION_LESS 4.7)
    message(FATAL_ERROR "Lacuna needs Kokkos 4.7 or later, but ${Kokkos_DIR} holds ${Kokkos_VERSION}. "
                        "Set Kokkos_ROOT to a newer installation.")
  endif()
  message(STATUS "Lacuna: Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) from ${Kokkos_DIR}")
endif()
foreach(backend IN LISTS LACUNA_REQUIRE_BACKENDS)
  if(NOT Kokkos_ENABLE_${backend})
    message(FATAL_ERROR "This build needs a Kokkos with the ${backend} backend, but ${Kokkos_DIR} has "
                        "${Kokkos_DEVICES}. Set Kokkos_ROOT to an installation that has it.")
  endif()
endforeach()

if(LACUNA_ENABLE_KOKKOS_KERNELS AND NOT TARGET KokkosKernels::all_libs)
  if(LACUNA_ENABLE_KOKKOS_KERNELS STREQUAL "AUTO")
    # One that merely lies in the system's folders is likely to belong to another Kokkos.
    find_package(KokkosKernels QUIET HINTS "${Kokkos_DIR}/../KokkosKernels" NO_CMAKE_SYSTEM_PATH
                 NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_PACKAGE_REGISTRY)
  else()
    find_package(KokkosKernels REQUIRED HINTS "${Kokkos_DIR}/../KokkosKernels")
  endif()
  set(LACUNA_ENABLE_KOKKOS_KERNELS ${KokkosKernels_FOUND})
endif()

if(LACUNA_ENABLE_MPI)
  # The C++ bindings left the standard with MPI 3.
  set(MPI_CXX_SKIP_MPICXX ON)
  if(LACUNA_ENABLE_MPI STREQUAL "AUTO")
    find_package(MPI 3.0 QUIET COMPONENTS CXX)
  else()
    find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
  endif()
  set(LACUNA_ENABLE_MPI ${MPI_CXX_FOUND})
endif()

if(LACUNA_ENABLE_PETSC)
  include("${CMAKE_CURRENT_LIST_DIR}/Petsc.cmake")
endif()

find_package(ZLIB REQUIRED)
# It is headers alone, and no installed file needs it.
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 REQUIRED)
endif()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/modules")
if(LACUNA_ENABLE_HWLOC)
  find_package(LacunaHwloc REQUIRED)
endif()
if(LACUNA_ENABLE_SUPERLU STREQUAL "AUTO")
  find_package(LacunaSuperLU QUIET)
  set(LACUNA_ENABLE_SUPERLU ${LacunaSuperLU_FOUND})
elseif(LACUNA_ENABLE_SUPERLU)
  find_package(LacunaSuperLU REQUIRED)
endif()
if(NOT LACUNA_ENABLE_MPI)
  set(LACUNA_ENABLE_METIS OFF)
elseif(LACUNA_ENABLE_METIS STREQUAL "AUTO")
  find_package(LacunaMetis QUIET)
  set(LACUNA_ENABLE_METIS ${LacunaMetis_FOUND})
elseif(LACUNA_ENABLE_METIS)
  find_package(LacunaMetis REQUIRED)
endif()
