cmake_minimum_required(VERSION 3.25)
project(LacunaFromC LANGUAGES C)

find_package(Lacuna REQUIRED)
add_executable(solve solve.c)
target_link_libraries(solve PRIVATE Lacuna::c)

enable_testing()
add_test(NAME solve COMMAND solve)

if("mpi" IN_LIST Lacuna_FEATURES AND TARGET MPI::MPI_CXX)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_executable(distributed distributed.c)
  target_link_libraries(distributed PRIVATE Lacuna::c_mpi MPI::MPI_C)
  add_test(NAME distributed COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
                                    $<TARGET_FILE:distributed>)
  # Open MPI would refuse to start as root, or with more ranks than cores.
  set_tests_properties(distributed PROPERTIES ENVIRONMENT
                       "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()
