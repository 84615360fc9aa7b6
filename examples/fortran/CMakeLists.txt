cmake_minimum_required(VERSION 3.25)
project(LacunaFromFortran LANGUAGES Fortran)

find_package(Lacuna REQUIRED COMPONENTS fortran)
add_executable(solve solve.f90)
target_link_libraries(solve PRIVATE Lacuna::fortran)

enable_testing()
add_test(NAME solve COMMAND solve)

if("mpi" IN_LIST Lacuna_FEATURES AND TARGET MPI::MPI_CXX)
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(MPI_Fortran_FOUND AND MPI_Fortran_HAVE_F08_MODULE)
  add_executable(distributed distributed.f90)
  target_link_libraries(distributed PRIVATE Lacuna::fortran_mpi MPI::MPI_Fortran)
  add_test(NAME distributed COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
                                    $<TARGET_FILE:distributed>)
  # Open MPI would refuse to start as root, or with more ranks than cores.
  set_tests_properties(distributed PROPERTIES ENVIRONMENT
                       "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()
