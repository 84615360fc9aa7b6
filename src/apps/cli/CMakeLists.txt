lacuna_add_plain_objects(lacuna_cli_plain arguments.cpp sequential_solve.cpp)
target_link_libraries(lacuna_cli_plain PRIVATE CLI11::CLI11)

add_executable(lacuna_cli $<TARGET_OBJECTS:lacuna_cli_plain> $<TARGET_OBJECTS:lacuna_report> convert.cpp info.cpp
                          main.cpp options.cpp solve.cpp spgemm.cpp spmv.cpp sweeps.cpp topology.cpp)
lacuna_compile_together(lacuna_cli)
lacuna_install_program(lacuna_cli)
target_link_libraries(lacuna_cli PRIVATE lacuna_session)
set_target_properties(lacuna_cli PROPERTIES OUTPUT_NAME lacuna)
