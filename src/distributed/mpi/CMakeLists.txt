lacuna_add_plain_objects(lacuna_mpi_plain communicator.cpp messages.cpp partition.cpp)
target_include_directories(lacuna_mpi_plain PRIVATE ../..)
target_link_libraries(lacuna_mpi_plain PRIVATE MPI::MPI_CXX)

add_library(lacuna_mpi $<TARGET_OBJECTS:lacuna_mpi_plain> matrix.cpp spmv_plan.cpp spread_matrix.cpp generate.cpp read.cpp
                       gather.cpp placement.cpp algebra.cpp assembly.cpp parts.cpp partition_graph.cpp)
lacuna_compile_together(lacuna_mpi INSTANTIATE INSTANTIATE_VECTOR)
lacuna_configure_target(lacuna_mpi)
lacuna_publish_library(lacuna_mpi mpi "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
target_include_directories(lacuna_mpi PRIVATE ../..)
target_link_libraries(lacuna_mpi PUBLIC Lacuna::lacuna MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
if(LACUNA_ENABLE_METIS)
  target_link_libraries(lacuna_mpi PRIVATE Lacuna::metis)
endif()
# A caller's project may not have turned off the C++ bindings, whose library it would then have to link.
target_compile_definitions(lacuna_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
