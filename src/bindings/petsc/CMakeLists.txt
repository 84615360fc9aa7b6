# The methods name neither PETSc nor MPI as a dependency, and so find them in the program. The libraries' own data, such
# as MPI_SUM, is dead once a program has its copy of it, and loader.cpp may make the methods look at dependencies first.
add_library(lacuna_petsc_methods MODULE ksp.cpp mirror.cpp pc.cpp runtime.cpp settings.cpp vectors.cpp
                                        $<TARGET_OBJECTS:lacuna_mpi> $<TARGET_OBJECTS:lacuna_mpi_plain>)
lacuna_configure_target(lacuna_petsc_methods)
lacuna_compile_together(lacuna_petsc_methods)
target_include_directories(lacuna_petsc_methods PRIVATE ../..)
target_link_libraries(lacuna_petsc_methods PRIVATE Lacuna::c Lacuna::lacuna $<TARGET_NAME_IF_EXISTS:Lacuna::metis>
                                                   ${CMAKE_DL_LIBS})
target_link_options(lacuna_petsc_methods PRIVATE LINKER:--exclude-libs,ALL)

add_library(lacuna_petsc MODULE loader.cpp)
lacuna_configure_target(lacuna_petsc)
target_compile_definitions(lacuna_petsc PRIVATE "LACUNA_METHODS_FILE=\"$<TARGET_FILE_NAME:lacuna_petsc_methods>\"")
target_link_libraries(lacuna_petsc PRIVATE PkgConfig::LacunaPetsc MPI::MPI_CXX ${CMAKE_DL_LIBS})
add_dependencies(lacuna_petsc lacuna_petsc_methods)

foreach(target IN ITEMS lacuna_petsc lacuna_petsc_methods)
  target_include_directories(${target} SYSTEM PRIVATE ${LacunaPetsc_INCLUDE_DIRS} ${MPI_CXX_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX ${MPI_CXX_COMPILE_DEFINITIONS})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  lacuna_install(${target} "${CMAKE_INSTALL_FULL_LIBDIR}" LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endforeach()
