cmake_minimum_required(VERSION 3.25)
project(Lacuna VERSION 0.1.0 DESCRIPTION "Sparse linear algebra on Kokkos" LANGUAGES CXX)

set(LACUNA_TYPES
    "float:32;float:64;double:32;double:64;complex_float:32;complex_float:64;complex_double:32;complex_double:64"
    CACHE STRING "The types to compile kernels for, each as SCALAR:OFFSET_BITS")
option(LACUNA_BUILD_CLI "Build lacuna and lacuna_hpcg (needs CLI11 and nlohmann-json)" ${PROJECT_IS_TOP_LEVEL})
set(LACUNA_BUILD_TESTS OFF CACHE STRING "Build the unit tests (needs GoogleTest): ON, OFF or AUTO")
set(LACUNA_BUILD_PERF_TESTS OFF CACHE STRING "Build the benchmarks (needs Google Benchmark): ON, OFF or AUTO")
option(LACUNA_BUILD_EXAMPLES "Build the examples" OFF)
option(LACUNA_ENABLE_HWLOC "Describe the host through HWLOC" ON)
option(LACUNA_UNITY_BUILD "Compile several files at a time, which is faster" ON)
option(LACUNA_WARNINGS_AS_ERRORS "Stop at a compiler warning in Lacuna's own code" OFF)
set(LACUNA_REQUIRE_BACKENDS "" CACHE STRING "Kokkos backends without which configuring stops, such as CUDA;OPENMP")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Types.cmake)

lacuna_resolve_auto(LACUNA_BUILD_TESTS GTest)
lacuna_resolve_auto(LACUNA_BUILD_PERF_TESTS benchmark)

add_subdirectory(src)
include(cmake/Install.cmake)

if(LACUNA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
endif()
if(LACUNA_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LACUNA_BUILD_PERF_TESTS)
  add_subdirectory(perf_tests)
endif()
