# Builds as part of Lacuna, or alone against an installed one. The folders c and fortran are projects of their own.
cmake_minimum_required(VERSION 3.25)
project(LacunaExamples LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT TARGET Lacuna::lacuna)
  find_package(Lacuna REQUIRED)
endif()

foreach(name IN ITEMS spmv ell_from_text gauss_seidel triangles solve heat finite_elements own_stream)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Lacuna::lacuna)
endforeach()

enable_testing()
add_test(NAME example_spmv COMMAND example_spmv)
set_tests_properties(example_spmv PROPERTIES PASS_REGULAR_EXPRESSION "y = -3 0 0 0 3\n")
add_test(NAME example_gauss_seidel COMMAND example_gauss_seidel)
set_tests_properties(example_gauss_seidel PROPERTIES PASS_REGULAR_EXPRESSION "x = 1 1 1\nx = 1.5 1.5 1\n")
add_test(NAME example_triangles COMMAND example_triangles)
set_tests_properties(example_triangles PROPERTIES PASS_REGULAR_EXPRESSION "triangles: 10\n")
add_test(NAME example_solve COMMAND example_solve)
set_tests_properties(example_solve PROPERTIES PASS_REGULAR_EXPRESSION "operator complexity.*converged after [12]?[0-9] iter")
# These fail by themselves if their result is wrong.
add_test(NAME example_heat COMMAND example_heat)
add_test(NAME example_finite_elements COMMAND example_finite_elements)
add_test(NAME example_own_stream COMMAND example_own_stream)

if(TARGET Lacuna::mpi AND TARGET MPI::MPI_CXX)
  add_executable(example_distributed distributed.cpp)
  target_link_libraries(example_distributed PRIVATE Lacuna::mpi)
  add_test(NAME example_distributed COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
                                            $<TARGET_FILE:example_distributed>)
  # Open MPI would refuse to start as root, or with more ranks than cores.
  set_tests_properties(example_distributed PROPERTIES ENVIRONMENT
                       "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()

if("kokkos_kernels" IN_LIST Lacuna_FEATURES OR LACUNA_ENABLE_KOKKOS_KERNELS)
  add_executable(example_kokkos_kernels kokkos_kernels.cpp)
  target_link_libraries(example_kokkos_kernels PRIVATE Lacuna::lacuna)
  add_test(NAME example_kokkos_kernels COMMAND example_kokkos_kernels)
endif()
