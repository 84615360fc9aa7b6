# The suite `distributed`: the MPI component on 1 to 4 ranks, and the programs under a launcher.

add_executable(lacuna_mpi_tests distributed/main.cpp distributed/communicator_test.cpp distributed/files_test.cpp
                                distributed/matrix_test.cpp distributed/solve_test.cpp distributed/spmv_test.cpp
                                distributed/algebra_test.cpp distributed/multigrid_test.cpp distributed/model_problems_test.cpp
                                bindings/c/distributed_test.cpp)
lacuna_configure_test_program(lacuna_mpi_tests)
target_link_libraries(lacuna_mpi_tests PRIVATE Lacuna::mpi Lacuna::c_mpi ZLIB::ZLIB)

foreach(ranks RANGE 1 4)
  add_test(NAME distributed_on_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                ${MPIEXEC_PREFLAGS} $<TARGET_FILE:lacuna_mpi_tests>)
  set_tests_properties(distributed_on_${ranks} PROPERTIES ENVIRONMENT "${launch_settings}" PROCESSORS ${ranks})
endforeach()

if(LACUNA_ENABLE_FORTRAN)
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(MPI_Fortran_FOUND AND MPI_Fortran_HAVE_F90_MODULE)
  add_executable(lacuna_fortran_mpi_tests bindings/fortran/distributed_test.f90)
  target_link_libraries(lacuna_fortran_mpi_tests PRIVATE Lacuna::fortran_mpi MPI::MPI_Fortran)
  add_test(NAME distributed_fortran COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
                                            $<TARGET_FILE:lacuna_fortran_mpi_tests>)
  set_tests_properties(distributed_fortran PROPERTIES ENVIRONMENT "${launch_settings}" PROCESSORS 3)
endif()

list(JOIN LACUNA_TYPES "," types)
list(APPEND launch_settings "LACUNA_MPIEXEC=${launcher}" "LACUNA_TYPES=${types}" "LACUNA_FEATURES=${features}")
if(LACUNA_BUILD_CLI)
  list(APPEND launch_settings "LACUNA_BIN=$<TARGET_FILE_DIR:lacuna_cli>")
  lacuna_add_python_test(distributed_programs distributed/test_programs.py ${launch_settings})
  add_library(lacuna_hidden_launcher MODULE distributed/hidden_launcher.cpp)
  target_link_libraries(lacuna_hidden_launcher PRIVATE MPI::MPI_CXX)
  lacuna_add_python_test(distributed_srun distributed/test_srun.py ${launch_settings}
                         "LACUNA_HIDDEN_LAUNCHER=$<TARGET_FILE:lacuna_hidden_launcher>")
  if(LACUNA_BUILD_PERF_TESTS)
    lacuna_add_python_test(distributed_benchmarks distributed/test_benchmarks.py ${launch_settings})
  endif()
endif()
