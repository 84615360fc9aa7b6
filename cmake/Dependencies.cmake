# What the library itself links. The program, the tests and the benchmarks find their own dependencies.

# Kokkos's version file accepts one major version only, so the floor is checked here.
find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.7)
  message(FATAL_ERROR "Lacuna needs Kokkos 4.7 or later, but ${Kokkos_DIR} holds ${Kokkos_VERSION}. "
                      "Set Kokkos_ROOT to a newer installation.")
endif()
foreach(backend IN LISTS LACUNA_REQUIRE_BACKENDS)
  if(NOT backend IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "This build needs a Kokkos with the ${backend} backend, but ${Kokkos_DIR} has "
                        "${Kokkos_DEVICES}. Set Kokkos_ROOT to an installation that has it.")
  endif()
endforeach()
message(STATUS "Lacuna: Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) from ${Kokkos_DIR}")

find_package(ZLIB REQUIRED)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/modules")
if(LACUNA_ENABLE_HWLOC)
  find_package(LacunaHwloc REQUIRED)
endif()
