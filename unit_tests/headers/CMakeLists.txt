# The suite `headers`: the build fails unless every public header compiles alone, and twice over.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/*.h*")
list(APPEND headers lacuna/config.h lacuna/config.hpp)
if(NOT LACUNA_ENABLE_KOKKOS_KERNELS)
  list(REMOVE_ITEM headers lacuna/kokkos_kernels.hpp)
endif()

if(NOT LACUNA_ENABLE_MPI)
  list(FILTER headers EXCLUDE REGEX "^lacuna/(distributed|lacuna_mpi)")
endif()

add_library(lacuna_headers_alone OBJECT)
foreach(header IN LISTS headers)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <${header}>\n#include <${header}>\n")
  target_sources(lacuna_headers_alone PRIVATE "${source}")
endforeach()
lacuna_configure_target(lacuna_headers_alone)
target_link_libraries(lacuna_headers_alone PRIVATE Lacuna::lacuna $<TARGET_NAME_IF_EXISTS:lacuna_mpi>)
