if(NOT "double:32" IN_LIST LACUNA_TYPES)
  message(FATAL_ERROR "The tests need double:32 in LACUNA_TYPES; add it, or set LACUNA_BUILD_TESTS=OFF.")
endif()
enable_language(C)
find_package(GTest REQUIRED)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

set(LACUNA_TEST_SUITES "core;interfaces;distributed;docs;install" CACHE STRING
    "The tests to build, from core, interfaces, distributed, docs, headers, install and subproject")
foreach(suite IN LISTS LACUNA_TEST_SUITES)
  if(NOT suite MATCHES "^(core|interfaces|distributed|docs|headers|install|subproject)$")
    message(FATAL_ERROR "LACUNA_TEST_SUITES holds '${suite}'. The suites are core, interfaces, distributed, docs, "
                        "headers, install and subproject.")
  endif()
endforeach()

# Nothing here is timed, and little optimisation compiles faster.
string(REGEX REPLACE "-O[23]" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

function(lacuna_configure_test_program target)
  lacuna_compile_together(${target})
  lacuna_configure_target(${target})
  target_include_directories(${target} PRIVATE . "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE Lacuna::lacuna GTest::gtest)
  # Typed tests must restate their fixtures' type names.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-shadow>)
endfunction()

function(lacuna_add_test_program target)
  add_executable(${target} main.cpp ${ARGN})
  lacuna_configure_test_program(${target})
endfunction()

# The remaining arguments are environment variables.
function(lacuna_add_python_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

# Open MPI 4 and 5 would refuse to start as root, or with more ranks than cores, on which those that wait must yield.
set(launch_settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
                    OMPI_MCA_hwloc_base_binding_policy=none)
# MPI leaks by design, and one test asks for more memory than there is.
list(APPEND launch_settings "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1")
string(JOIN "|" launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

list(JOIN lacuna_features "," features)
if("core" IN_LIST LACUNA_TEST_SUITES)
  include(Core.cmake)
  lacuna_add_python_test(released_benchmarks released/test_benchmarks.py
                         "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/perf_tests")
  if(LACUNA_BUILD_CLI)
    lacuna_add_python_test(released_matrices released/test_matrices.py ${program}
                           "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/apps")
  endif()
endif()
if("interfaces" IN_LIST LACUNA_TEST_SUITES)
  include(Interfaces.cmake)
endif()
if("distributed" IN_LIST LACUNA_TEST_SUITES AND LACUNA_ENABLE_MPI)
  include(Distributed.cmake)
endif()
if("docs" IN_LIST LACUNA_TEST_SUITES)
  add_subdirectory(docs)
endif()
if("headers" IN_LIST LACUNA_TEST_SUITES)
  add_subdirectory(headers)
endif()

# These build projects of their own, with this build's tools.
set(tools "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}"
          "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "FC=${CMAKE_Fortran_COMPILER}"
          "LACUNA_BUILD=${PROJECT_BINARY_DIR}" "LACUNA_FEATURES=${features}" "LACUNA_VERSION=${PROJECT_VERSION}"
          "LACUNA_KOKKOS_DIR=${Kokkos_DIR}")
if("install" IN_LIST LACUNA_TEST_SUITES AND LACUNA_INSTALL)
  lacuna_add_python_test(install install/test_install.py ${tools})
  lacuna_add_python_test(released_examples released/test_examples.py ${tools}
                         "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/install")
endif()
if("subproject" IN_LIST LACUNA_TEST_SUITES AND PROJECT_IS_TOP_LEVEL)
  lacuna_add_python_test(subproject install/test_subproject.py ${tools})
  lacuna_add_python_test(fast_math install/test_fast_math.py ${tools})
endif()
