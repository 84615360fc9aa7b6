if(NOT "double:32" IN_LIST LACUNA_TYPES)
  message(FATAL_ERROR "The benchmarks need double:32 in LACUNA_TYPES; add it, or set LACUNA_BUILD_PERF_TESTS=OFF.")
endif()
find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

lacuna_add_plain_objects(lacuna_perf_plain options.cpp supervisor.cpp)
target_link_libraries(lacuna_perf_plain PRIVATE CLI11::CLI11 benchmark::benchmark)

add_executable(lacuna_perf_tests $<TARGET_OBJECTS:lacuna_perf_plain> lacuna_products.cpp lacuna_spmv.cpp
                                 lacuna_sweeps.cpp machine.cpp main.cpp products.cpp solves.cpp spmv.cpp
                                 structure.cpp sweeps.cpp whole_solves.cpp workload.cpp)
lacuna_compile_together(lacuna_perf_tests INSTANTIATE)
lacuna_install_program(lacuna_perf_tests)
# From src/, only the list of compiled spaces and apps/common/ are used.
target_include_directories(lacuna_perf_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(lacuna_perf_tests PRIVATE lacuna_session benchmark::benchmark)
if(LACUNA_ENABLE_MPI)
  target_sources(lacuna_perf_tests PRIVATE distributed.cpp)
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" flags)
list(JOIN lacuna_features " " features)
configure_file(build.hpp.in build.hpp @ONLY)

# The report's modules lie together, and the program is a relative link to the first of them.
if(LACUNA_INSTALL)
  install(DIRECTORY tools/ DESTINATION "${CMAKE_INSTALL_DATADIR}/lacuna/report" USE_SOURCE_PERMISSIONS FILES_MATCHING
          PATTERN "*.py" REGEX "/(compare_read.py|compile_time.py|__pycache__)$" EXCLUDE)
  file(RELATIVE_PATH script "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/lacuna/report/report.py")
  file(CREATE_LINK "${script}" "${CMAKE_CURRENT_BINARY_DIR}/lacuna_perf_report" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/lacuna_perf_report" TYPE BIN)
  install(PROGRAMS slurm/qualify.sh systems/engineering.py DESTINATION "${CMAKE_INSTALL_DATADIR}/lacuna")
endif()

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

# MKL must run on the threads that Kokkos has, and take its 32-bit indices.
set(MKL_INTERFACE lp64)
if(NOT Kokkos_ENABLE_OPENMP)
  set(MKL_THREADING sequential)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(MKL_THREADING gnu_thread)
endif()
find_package(MKL CONFIG QUIET)
if(MKL_FOUND)
  target_sources(lacuna_perf_tests PRIVATE peers/mkl.cpp)
  target_link_libraries(lacuna_perf_tests PRIVATE MKL::MKL)
  target_compile_definitions(lacuna_perf_tests PRIVATE LACUNA_PEER_MKL)
else()
  message(STATUS "Lacuna: this build has no MKL, so the benchmarks run without that peer")
endif()

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(lacuna_perf_tests PRIVATE peers/cusparse_cg.cpp peers/cusparse_products.cpp peers/cusparse_spmv.cpp
                                           peers/cusparse_sweeps.cpp)
  target_link_libraries(lacuna_perf_tests PRIVATE CUDA::cublas CUDA::cusparse)
  target_compile_definitions(lacuna_perf_tests PRIVATE LACUNA_PEER_CUSPARSE)
  # The call is experimental, and its arguments may change from toolkit to toolkit.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES CUDA::cusparse)
  check_cxx_source_compiles([[
    #define CUSPARSE_ENABLE_EXPERIMENTAL_API
    #include <cusparse.h>
    int main() {
      return cusparseSpMVOp_bufferSize({}, {}, {}, {}, {}, {}, {}, CUSPARSE_SPMVOP_ALG2, {}) +
             cusparseSpMVOp_createDescr({}, {}, {}, {}, {}, {}, {}, {}, {}, {}) +
             cusparseSpMVOp_createPlan({}, {}, {}, {}, 0) + cusparseSpMVOp({}, {}, {}, {}, {}, {}, {});
    }]] LACUNA_HAS_CUSPARSE_OP)
  if(LACUNA_HAS_CUSPARSE_OP)
    target_sources(lacuna_perf_tests PRIVATE peers/cusparse_spmv_op.cpp)
    target_compile_definitions(lacuna_perf_tests PRIVATE LACUNA_PEER_CUSPARSE_OP)
  endif()
endif()

add_subdirectory(hypre)
