if(NOT "double:32" IN_LIST LACUNA_TYPES)
  message(FATAL_ERROR "The benchmarks need double:32 in LACUNA_TYPES; add it, or set LACUNA_BUILD_PERF_TESTS=OFF.")
endif()
find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

lacuna_add_plain_objects(lacuna_perf_plain options.cpp)
target_link_libraries(lacuna_perf_plain PRIVATE CLI11::CLI11 benchmark::benchmark)

add_executable(lacuna_perf_tests $<TARGET_OBJECTS:lacuna_perf_plain> lacuna_products.cpp lacuna_spmv.cpp
                                 lacuna_sweeps.cpp machine.cpp main.cpp products.cpp solves.cpp spmv.cpp sweeps.cpp
                                 workload.cpp)
lacuna_compile_together(lacuna_perf_tests INSTANTIATE)
lacuna_install_program(lacuna_perf_tests)
# From src/, only the list of compiled spaces is used.
target_include_directories(lacuna_perf_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(lacuna_perf_tests PRIVATE benchmark::benchmark)

# A peer takes long enough to compile by itself.
file(GLOB peers peers/*.cpp)
set_source_files_properties(${peers} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if("float:32" IN_LIST LACUNA_TYPES)
  target_compile_definitions(lacuna_perf_tests PRIVATE LACUNA_PERF_FLOAT)
endif()

if(LACUNA_ENABLE_KOKKOS_KERNELS)
  target_sources(lacuna_perf_tests PRIVATE peers/kokkos_kernels_products.cpp peers/kokkos_kernels_spmv.cpp
                                           peers/kokkos_kernels_sweeps.cpp)
  target_compile_definitions(lacuna_perf_tests PRIVATE LACUNA_PEER_KOKKOS_KERNELS)
else()
  message(STATUS "Lacuna: this build has no Kokkos Kernels, so the benchmarks run without that peer")
endif()

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(lacuna_perf_tests PRIVATE peers/cusparse_cg.cpp peers/cusparse_products.cpp peers/cusparse_spmv.cpp
                                           peers/cusparse_sweeps.cpp)
  target_link_libraries(lacuna_perf_tests PRIVATE CUDA::cublas CUDA::cusparse)
  target_compile_definitions(lacuna_perf_tests PRIVATE LACUNA_PEER_CUSPARSE)
endif()

add_subdirectory(hypre)
