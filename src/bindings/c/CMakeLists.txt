add_library(lacuna_c arrays.cpp constants.cpp errors.cpp matrix.cpp pattern.cpp preconditioner.cpp runtime.cpp
                     solver.cpp solver_options.cpp spgemm.cpp spmv.cpp sweeps.cpp)
lacuna_compile_together(lacuna_c INSTANTIATE INSTANTIATE_SPACE)
lacuna_configure_target(lacuna_c)
lacuna_publish_library(lacuna_c c "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
target_include_directories(lacuna_c PRIVATE ../..)
# Its callers get neither Kokkos's flags nor its compiler.
target_link_libraries(lacuna_c PRIVATE Lacuna::lacuna)
if(NOT BUILD_SHARED_LIBS)
  # Where the caller's own folder has no C++, CMake links with the C or Fortran compiler and forgets this runtime.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  foreach(library IN LISTS runtime)
    target_link_libraries(lacuna INTERFACE "$<$<NOT:$<LINK_LANGUAGE:CXX>>:${library}>")
  endforeach()
endif()

if(LACUNA_ENABLE_MPI)
  add_library(lacuna_c_mpi distributed.cpp)
  lacuna_configure_target(lacuna_c_mpi)
  lacuna_publish_library(lacuna_c_mpi c_mpi)
  target_include_directories(lacuna_c_mpi PRIVATE ../..)
  target_link_libraries(lacuna_c_mpi PUBLIC Lacuna::c PRIVATE Lacuna::mpi)
endif()
