# The suite `core`: the C++ API, the programs and the examples.

lacuna_add_plain_objects(lacuna_plain_tests base/config_test.cpp
                         device/architectures_test.cpp device/environment_test.cpp device/topology_test.cpp
                         solve/multigrid_rules_test.cpp kernels/spmv/format_rules_test.cpp kernels/spgemm/rules_test.cpp
                         kernels/sweep/rules_test.cpp)
target_include_directories(lacuna_plain_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(lacuna_plain_tests PRIVATE GTest::gtest)

lacuna_add_test_program(lacuna_unit_tests
  matrix/algebra_test.cpp
  device/exhaustion_test.cpp
  device/filled_vector_test.cpp
  device/pool_test.cpp
  device/scan_test.cpp
  device/threads_test.cpp
  matrix/formats_test.cpp
  matrix/parts_test.cpp
  io/dialects_test.cpp
  io/petsc_binary_test.cpp
  io/public_files_test.cpp
  io/read_test.cpp
  io/write_test.cpp
  device/openmp_test.cpp
  graph/cuthill_mckee_test.cpp
  solve/coarsening_test.cpp
  solve/current_values_test.cpp
  solve/direct_test.cpp
  solve/failed_solves_test.cpp
  solve/fill_in_test.cpp
  solve/krylov_test.cpp
  solve/multigrid_test.cpp
  solve/preconditioner_test.cpp
  solve/prolongator_test.cpp
  solve/public_solves_test.cpp
  solve/row_units_test.cpp
  solve/saddle_point_test.cpp
  solve/several_solves_test.cpp
  solve/single_cycle_test.cpp
  solve/solver_contract_test.cpp
  solve/solver_parts_test.cpp
  solve/solver_test.cpp
  kernels/spgemm/fused_triple_test.cpp
  kernels/spgemm/hubs_test.cpp
  kernels/spgemm/limits_test.cpp
  kernels/spgemm/listed_test.cpp
  kernels/spgemm/public_products_test.cpp
  kernels/spgemm/spgemm_plan_test.cpp
  kernels/spgemm/spgemm_test.cpp
  kernels/spmv/bad_arrays_test.cpp
  kernels/spmv/contract_test.cpp
  kernels/spmv/fusion_test.cpp
  kernels/spmv/plan_test.cpp
  kernels/spmv/row_patterns_test.cpp
  kernels/spmv/several_vectors_test.cpp
  kernels/spmv/spmv_test.cpp
  matrix/assembly_plan_test.cpp
  matrix/convert_test.cpp
  matrix/generate_test.cpp
  matrix/padded_test.cpp
  matrix/scaled_in_place_test.cpp
  matrix/statistics_test.cpp
  kernels/sweep/gauss_seidel_test.cpp
  kernels/sweep/large_test.cpp
  kernels/sweep/strips_test.cpp
  kernels/sweep/sweep_contract_test.cpp
  kernels/sweep/triangular_solve_test.cpp
  kernels/sweep/waiting_test.cpp
  matrix/sort_rows_test.cpp
  graph/stages_test.cpp
  $<TARGET_OBJECTS:lacuna_plain_tests>)
target_link_libraries(lacuna_unit_tests PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Starting Kokkos on a GPU takes a second, so the tests share one process. Three threads split work unevenly,
# which two of the types are enough to show.
add_test(NAME unit COMMAND lacuna_unit_tests)
add_test(NAME unit_on_three_threads COMMAND lacuna_unit_tests --gtest_filter=-*PublicFiles*:*_double_64.*:*_float_32.*)
set_tests_properties(unit_on_three_threads PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")

add_test(NAME unit_on_more_threads_than_cores COMMAND lacuna_unit_tests "--gtest_filter=*Wait*double_32*:Sweeps*double_32.*Family*:Sweeps*double_32.AFull*")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR threads "${cores} + 14")
set_tests_properties(unit_on_more_threads_than_cores PROPERTIES TIMEOUT 900
                     ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_WAIT_POLICY=passive")

# One test asks for more memory than there is, at which AddressSanitizer would otherwise stop.
set_property(TEST unit unit_on_three_threads APPEND PROPERTY ENVIRONMENT "ASAN_OPTIONS=allocator_may_return_null=1")

if(LACUNA_BUILD_CLI)
  list(JOIN LACUNA_TYPES "," types)
  set(program "LACUNA_PROGRAM=$<TARGET_FILE:lacuna_cli>" "LACUNA_TYPES=${types}")
  lacuna_add_python_test(command_line apps/test_cli.py ${program})
  lacuna_add_python_test(command_line_config apps/test_config.py ${program})
  lacuna_add_python_test(command_line_files apps/test_files.py ${program})
  lacuna_add_python_test(command_line_hard_solves apps/test_hard_solves.py ${program})
  lacuna_add_python_test(command_line_overflow apps/test_overflow.py ${program})
  lacuna_add_python_test(command_line_resources apps/test_resources.py ${program} "LACUNA_FEATURES=${features}")
  lacuna_add_python_test(command_line_solve apps/test_solve.py ${program})
  lacuna_add_python_test(command_line_spgemm apps/test_spgemm.py ${program})
  lacuna_add_python_test(command_line_sweeps apps/test_sweeps.py ${program})
  lacuna_add_python_test(command_line_threads apps/test_threads.py ${program})
  set_tests_properties(command_line_threads PROPERTIES TIMEOUT 300)
  lacuna_add_python_test(command_line_topology apps/test_topology.py ${program} "LACUNA_FEATURES=${features}")
  foreach(cases Small Reference)
    string(TOLOWER "hpcg_${cases}" name)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/apps/test_hpcg.py" ${cases})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "LACUNA_PROGRAM=$<TARGET_FILE:lacuna_hpcg>")
  endforeach()
endif()
if(LACUNA_BUILD_PERF_TESTS)
  foreach(part IN ITEMS compare growth model program report scaling tables)
    lacuna_add_python_test(benchmark_${part} perf_tests/test_${part}.py "LACUNA_PROGRAM=$<TARGET_FILE:lacuna_perf_tests>")
  endforeach()
  find_package(benchmark REQUIRED)
  add_executable(lacuna_faulty_benchmarks perf_tests/faulty_benchmarks.cpp ../perf_tests/supervisor.cpp)
  lacuna_configure_target(lacuna_faulty_benchmarks)
  target_include_directories(lacuna_faulty_benchmarks PRIVATE ../perf_tests)
  target_link_libraries(lacuna_faulty_benchmarks PRIVATE benchmark::benchmark)
  lacuna_add_python_test(benchmark_faults perf_tests/test_faults.py
                         "LACUNA_PROGRAM=$<TARGET_FILE:lacuna_faulty_benchmarks>")
  # The system's packages serve the system's Python, which need not be the first on the PATH.
  function(lacuna_has_matplotlib result python)
    execute_process(COMMAND "${python}" -c "import matplotlib" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  find_program(LACUNA_PLOTTING_PYTHON python3 VALIDATOR lacuna_has_matplotlib)
  set(python "$<IF:$<BOOL:${LACUNA_PLOTTING_PYTHON}>,${LACUNA_PLOTTING_PYTHON},${Python3_EXECUTABLE}>")
  add_test(NAME benchmark_html COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/perf_tests/test_html.py")
endif()

if(LACUNA_BUILD_EXAMPLES)
  lacuna_add_python_test(example_ell_from_text examples/test_ell_from_text.py
                         "LACUNA_PROGRAM=$<TARGET_FILE:example_ell_from_text>")
  lacuna_add_python_test(example_triangles_of_files examples/test_triangles.py
                         "LACUNA_PROGRAM=$<TARGET_FILE:example_triangles>")
endif()
