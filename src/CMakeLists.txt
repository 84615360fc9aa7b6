# A new source needs no line here, unless it can do without Kokkos and is not matched below.
file(GLOB_RECURSE plain CONFIGURE_DEPENDS base/*.cpp io/text/*.cpp io/binary/*.cpp */*rules.cpp
     device/backend/host_memory.cpp device/memory_limits.cpp device/pool.cpp
     device/topology/placement.cpp device/topology/topology.cpp
     distributed/neighbors.cpp distributed/partition.cpp solve/catalog.cpp solve/krylov/progress.cpp solve/*/report.cpp
     solve/direct/fill_count.cpp solve/direct/matching.cpp solve/direct/superlu.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS device/*.cpp matrix/*.cpp graph/*.cpp kernels/*.cpp io/*.cpp distributed/*.cpp
     solve/*.cpp)
foreach(list IN ITEMS plain sources)
  list(FILTER ${list} EXCLUDE REGEX "/distributed/mpi/[^/]*$")
endforeach()
list(REMOVE_ITEM sources ${plain})

lacuna_add_plain_objects(lacuna_plain ${plain})
target_include_directories(lacuna_plain PRIVATE .)
target_link_libraries(lacuna_plain PRIVATE nlohmann_json::nlohmann_json)

add_library(lacuna $<TARGET_OBJECTS:lacuna_plain> ${sources})
lacuna_compile_together(lacuna INSTANTIATE INSTANTIATE_FORMAT INSTANTIATE_SPACE INSTANTIATE_PATTERN INSTANTIATE_WITHOUT
                        INSTANTIATE_WITH_OFFSETS INSTANTIATE_VECTOR INSTANTIATE_PRODUCTS)
lacuna_configure_target(lacuna)
lacuna_publish_library(lacuna lacuna "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
target_compile_features(lacuna PUBLIC cxx_std_20)
target_include_directories(lacuna PRIVATE .)
target_link_libraries(lacuna PUBLIC Kokkos::kokkos)

foreach(target IN ITEMS lacuna_plain lacuna)
  target_link_libraries(${target} PRIVATE ZLIB::ZLIB)
  if(LACUNA_ENABLE_HWLOC)
    target_link_libraries(${target} PRIVATE Lacuna::hwloc)
  endif()
  if(LACUNA_ENABLE_SUPERLU)
    target_link_libraries(${target} PRIVATE Lacuna::superlu)
  endif()
endforeach()
# SuperLU's headers define common words as macros.
set_source_files_properties(solve/direct/superlu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(LACUNA_ENABLE_KOKKOS_KERNELS)
  set(interop bindings/kokkos_kernels/fill_pattern.cpp bindings/kokkos_kernels/iluk.cpp)
  target_sources(lacuna PRIVATE ${interop})
  set_source_files_properties(${interop} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(lacuna PUBLIC KokkosKernels::all_libs)
endif()

if(LACUNA_ENABLE_MPI)
  add_subdirectory(distributed/mpi)
endif()
add_subdirectory(bindings/c)
if(LACUNA_ENABLE_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
if(LACUNA_ENABLE_PETSC)
  add_subdirectory(bindings/petsc)
endif()
if(LACUNA_ENABLE_PYTHON)
  add_subdirectory(bindings/python)
endif()

if(LACUNA_BUILD_CLI OR LACUNA_BUILD_PERF_TESTS)
  add_subdirectory(apps)
endif()
