# The suite `interfaces`: the C API, and where they are built, the Fortran module, PETSc, Python and Kokkos Kernels.

lacuna_add_test_program(lacuna_c_tests bindings/c/errors_test.cpp bindings/c/options_test.cpp bindings/c/results_test.cpp
                        bindings/c/operators_test.cpp)
target_link_libraries(lacuna_c_tests PRIVATE Lacuna::c)
add_test(NAME c_api COMMAND lacuna_c_tests)

add_executable(lacuna_c_lifetime_test bindings/c/lifetime_test.c)
target_link_libraries(lacuna_c_lifetime_test PRIVATE Lacuna::c)
set_target_properties(lacuna_c_lifetime_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(lacuna_c_lifetime_test PRIVATE $<$<C_COMPILER_ID:GNU,Clang>:-Wall -Wextra -pedantic-errors>)
add_test(NAME c_lifetime COMMAND lacuna_c_lifetime_test)
# The library never prints, and nor may Kokkos on its behalf.
set_tests_properties(c_lifetime PROPERTIES FAIL_REGULAR_EXPRESSION "Kokkos")

if(LACUNA_ENABLE_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS C)
  add_executable(lacuna_c_openmp_test bindings/c/openmp_test.c)
  target_link_libraries(lacuna_c_openmp_test PRIVATE Lacuna::c OpenMP::OpenMP_C)
  foreach(setting IN ITEMS OMP_DYNAMIC=false OMP_DYNAMIC=true OMP_THREAD_LIMIT=1 OMP_THREAD_LIMIT=2)
    add_test(NAME c_under_${setting} COMMAND lacuna_c_openmp_test)
    set_tests_properties(c_under_${setting} PROPERTIES ENVIRONMENT "${setting};OMP_WAIT_POLICY=passive" TIMEOUT 300)
  endforeach()
endif()

if(LACUNA_ENABLE_FORTRAN)
  add_executable(lacuna_fortran_tests bindings/fortran/module_test.f90)
  target_link_libraries(lacuna_fortran_tests PRIVATE Lacuna::fortran)
  add_test(NAME fortran COMMAND lacuna_fortran_tests)
endif()

if(LACUNA_BUILD_CLI)
  add_executable(lacuna_tree_cxx bindings/same_tree/solve.cpp)
  target_link_libraries(lacuna_tree_cxx PRIVATE Lacuna::lacuna)
  add_executable(lacuna_tree_c bindings/same_tree/solve.c)
  target_link_libraries(lacuna_tree_c PRIVATE Lacuna::c)
  set(programs "LACUNA_FROM_CLI=$<TARGET_FILE:lacuna_cli>" "LACUNA_FROM_CXX=$<TARGET_FILE:lacuna_tree_cxx>"
               "LACUNA_FROM_C=$<TARGET_FILE:lacuna_tree_c>")
  if(LACUNA_ENABLE_FORTRAN)
    add_executable(lacuna_tree_fortran bindings/same_tree/solve.f90)
    target_link_libraries(lacuna_tree_fortran PRIVATE Lacuna::fortran)
    list(APPEND programs "LACUNA_FROM_FORTRAN=$<TARGET_FILE:lacuna_tree_fortran>")
  endif()
  if(LACUNA_BUILD_PERF_TESTS)
    list(APPEND programs "LACUNA_FROM_BENCHMARKS=$<TARGET_FILE:lacuna_perf_tests>")
  endif()
  lacuna_add_python_test(same_tree bindings/same_tree/test_same_tree.py ${programs})
endif()

set(with_runtime "${PROJECT_SOURCE_DIR}/scripts/with-runtime")
if(LACUNA_ENABLE_PETSC)
  # It stands for an application, so it knows nothing of Lacuna.
  add_executable(lacuna_petsc_application bindings/petsc/application.c)
  target_link_libraries(lacuna_petsc_application PRIVATE PkgConfig::LacunaPetsc MPI::MPI_CXX m)
  set(settings ${launch_settings} "LACUNA_MPIEXEC=${launcher}" "LACUNA_WITH_RUNTIME=${with_runtime}"
               "LACUNA_APPLICATION=$<TARGET_FILE:lacuna_petsc_application>" "LACUNA_PLUG_IN=$<TARGET_FILE:lacuna_petsc>")
  if(LACUNA_BUILD_CLI)
    list(APPEND settings "LACUNA_PROGRAM=$<TARGET_FILE:lacuna_cli>")
  endif()
  lacuna_add_python_test(petsc bindings/petsc/test_plug_in.py ${settings})
  if(LACUNA_INSTALL)
    list(TRANSFORM LacunaPetsc_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE flags)
    list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_flags)
    string(JOIN "|" flags ${flags} ${mpi_flags} ${LacunaPetsc_LDFLAGS} ${MPI_CXX_LIBRARIES} -lm
           "-Wl,-rpath,${LacunaPetsc_LIBDIR}")
    lacuna_add_python_test(petsc_tutorials bindings/petsc/test_tutorials.py ${settings} "CC=${CMAKE_C_COMPILER}"
                           "LACUNA_PETSC_FLAGS=${flags}" "LACUNA_PETSC_PREFIX=${LacunaPetsc_PREFIX}"
                           "CMAKE=${CMAKE_COMMAND}" "LACUNA_BUILD=${PROJECT_BINARY_DIR}")
    set_tests_properties(petsc_tutorials PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endif()

if(LACUNA_ENABLE_PYTHON)
  add_test(NAME python COMMAND "${with_runtime}" "${Python_EXECUTABLE}" -B -m pytest -p no:cacheprovider -q -rs
                               "${CMAKE_CURRENT_SOURCE_DIR}/bindings/python")
  list(JOIN LACUNA_TYPES "," types)
  set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;LACUNA_TYPES=${types}")
endif()

if(LACUNA_ENABLE_KOKKOS_KERNELS)
  lacuna_add_test_program(lacuna_kokkos_kernels_tests
    bindings/kokkos_kernels/conversion_test.cpp
    bindings/kokkos_kernels/iluk_test.cpp
    bindings/kokkos_kernels/spgemm_oracle_test.cpp
    bindings/kokkos_kernels/spmv_oracle_test.cpp
    bindings/kokkos_kernels/sweep_oracle_test.cpp)
  add_test(NAME kokkos_kernels COMMAND lacuna_kokkos_kernels_tests)
endif()
