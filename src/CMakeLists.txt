lacuna_add_plain_objects(lacuna_plain
  krylov/progress.cpp
  platform/host_memory.cpp
  text/body_parser.cpp
  text/generator_name.cpp
  text/header_parser.cpp
  text/input_file.cpp
  text/line_parser.cpp
  text/multigrid_summary.cpp
  text/names.cpp
  text/numbers.cpp
  text/output_file.cpp
  text/range.cpp
  text/remarks.cpp
  text/separators.cpp
  text/spy_image.cpp
  text/version.cpp
  topology/placement.cpp
  topology/topology.cpp
  tuning/conversion_limits.cpp
  tuning/format_rules.cpp
  tuning/solver_rules.cpp
  tuning/spgemm_rules.cpp
  tuning/spmv_rules.cpp
  tuning/sweep_rules.cpp)
target_include_directories(lacuna_plain PRIVATE .)

add_library(lacuna
  $<TARGET_OBJECTS:lacuna_plain>
  platform/host_threads.cpp
  core/arguments.cpp
  core/binding.cpp
  core/filled_vector.cpp
  core/memory.cpp
  core/scan.cpp
  core/value_watch.cpp
  formats/check_pattern.cpp
  formats/fingerprint.cpp
  formats/validate.cpp
  structure/assembly.cpp
  structure/converter.cpp
  structure/from_coo.cpp
  structure/from_csr.cpp
  structure/generate.cpp
  structure/list_entries.cpp
  structure/outlines.cpp
  structure/row_groups.cpp
  structure/row_summary.cpp
  structure/sort_rows.cpp
  structure/statistics.cpp
  structure/transpose.cpp
  io/read.cpp
  io/spy.cpp
  io/write.cpp
  spmv/blocks.cpp
  spmv/finish.cpp
  spmv/mirror.cpp
  spmv/one_shot.cpp
  spmv/partition.cpp
  spmv/partitioned_csr.cpp
  spmv/patterned_product.cpp
  spmv/plan.cpp
  spmv/row_patterns.cpp
  spmv/segmented.cpp
  spmv/several_vectors.cpp
  spmv/short_columns.cpp
  spmv/slots.cpp
  spmv/storage.cpp
  spmv/survey_rows.cpp
  spmv/vector_per_row.cpp
  structure/row_parts.cpp
  structure/stages.cpp
  sweep/block_order.cpp
  sweep/fill_slices.cpp
  sweep/gauss_seidel.cpp
  sweep/pipelined.cpp
  sweep/row_blocks.cpp
  sweep/slice_layout.cpp
  sweep/slices.cpp
  sweep/split_matrix.cpp
  sweep/strips.cpp
  sweep/tiled.cpp
  sweep/triangular_solve.cpp
  sweep/unknowns.cpp
  algebra/drop.cpp
  algebra/scale.cpp
  algebra/add.cpp
  algebra/permute.cpp
  algebra/transpose.cpp
  spgemm/galerkin.cpp
  spgemm/spgemm.cpp
  spgemm/analysis.cpp
  spgemm/followers.cpp
  spgemm/survey.cpp
  spgemm/bitmap.cpp
  spgemm/dense.cpp
  spgemm/hash.cpp
  spgemm/merge.cpp
  spgemm/short_rows.cpp
  spgemm/long_rows.cpp
  spgemm/listed.cpp
  spgemm/recorded.cpp
  spgemm/searched.cpp
  core/operator.cpp
  krylov/solver.cpp
  krylov/solve.cpp
  krylov/residual.cpp
  krylov/null_space.cpp
  krylov/cycle.cpp
  krylov/cg.cpp
  krylov/bicgstab.cpp
  krylov/gmres.cpp
  precondition/jacobi.cpp
  precondition/scaled_matrix.cpp
  precondition/chebyshev.cpp
  precondition/factor_rows.cpp
  precondition/incomplete.cpp
  multigrid/strength.cpp
  multigrid/aggregates.cpp
  multigrid/tentative.cpp
  multigrid/prolongator.cpp
  multigrid/fill_in.cpp
  multigrid/coarsening.cpp
  multigrid/dense_inverse.cpp
  multigrid/multigrid.cpp)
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
endforeach()

if(LACUNA_ENABLE_KOKKOS_KERNELS)
  set(interop kokkos_kernels/fill_pattern.cpp kokkos_kernels/iluk.cpp)
  target_sources(lacuna PRIVATE ${interop})
  set_source_files_properties(${interop} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(lacuna PUBLIC KokkosKernels::all_libs)
endif()

if(LACUNA_ENABLE_MPI)
  add_subdirectory(distributed)
endif()
add_subdirectory(c)
if(LACUNA_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()

if(LACUNA_BUILD_CLI OR LACUNA_BUILD_PERF_TESTS)
  add_library(lacuna_session OBJECT cli/session.cpp)
  lacuna_configure_target(lacuna_session)
  target_link_libraries(lacuna_session PUBLIC Lacuna::lacuna $<TARGET_NAME_IF_EXISTS:lacuna_mpi>)
endif()

if(LACUNA_BUILD_CLI)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json 3.9 REQUIRED)
  add_subdirectory(cli)
  if("double:32" IN_LIST LACUNA_TYPES OR "double:64" IN_LIST LACUNA_TYPES)
    add_subdirectory(hpcg)
  endif()
endif()
