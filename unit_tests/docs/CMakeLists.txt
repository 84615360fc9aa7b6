# The suite `docs`: the build fails unless the code in the README and the manual compiles and links. It is not run.

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
if(NOT LACUNA_ENABLE_KOKKOS_KERNELS)
  list(FILTER pages EXCLUDE REGEX "/kokkos-kernels.md$")
endif()
if(NOT LACUNA_ENABLE_MPI)
  list(FILTER pages EXCLUDE REGEX "/distributed.md$")
endif()

set(script "${CMAKE_CURRENT_SOURCE_DIR}/extract.py")
set(extension src/solve/precondition/row_sums.cpp)
add_custom_command(OUTPUT shown.cpp shown.c shown.f90 ${extension} COMMAND Python3::Interpreter -B "${script}" ${pages}
                   DEPENDS "${script}" ${pages} VERBATIM)

add_executable(lacuna_docs_cxx shown.cpp)
target_include_directories(lacuna_docs_cxx PRIVATE .)
target_link_libraries(lacuna_docs_cxx PRIVATE Lacuna::lacuna $<TARGET_NAME_IF_EXISTS:lacuna_mpi>)
add_executable(lacuna_docs_c shown.c)
target_link_libraries(lacuna_docs_c PRIVATE Lacuna::c)
if(LACUNA_ENABLE_FORTRAN)
  add_executable(lacuna_docs_fortran shown.f90)
  target_link_libraries(lacuna_docs_fortran PRIVATE Lacuna::fortran)
  # One at a time, so that the command above does not run twice at once.
  add_dependencies(lacuna_docs_fortran lacuna_docs_c)
endif()
add_dependencies(lacuna_docs_cxx lacuna_docs_c)

# The preconditioner of docs/extending.md is also run.
add_executable(lacuna_docs_extension extension.cpp "${CMAKE_CURRENT_BINARY_DIR}/${extension}")
lacuna_configure_target(lacuna_docs_extension)
target_include_directories(lacuna_docs_extension PRIVATE "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(lacuna_docs_extension PRIVATE Lacuna::lacuna)
add_dependencies(lacuna_docs_extension lacuna_docs_c)
add_test(NAME docs_extension COMMAND lacuna_docs_extension)

lacuna_add_python_test(docs test_pages.py)
lacuna_add_python_test(layers test_layers.py)
