find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

lacuna_add_plain_objects(lacuna_cli_plain arguments.cpp progress.cpp report.cpp)
target_link_libraries(lacuna_cli_plain PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(lacuna_cli $<TARGET_OBJECTS:lacuna_cli_plain> convert.cpp info.cpp main.cpp spgemm.cpp spmv.cpp
                          sweeps.cpp)
lacuna_compile_together(lacuna_cli)
lacuna_configure_target(lacuna_cli)
target_link_libraries(lacuna_cli PRIVATE Lacuna::lacuna)
set_target_properties(lacuna_cli PROPERTIES OUTPUT_NAME lacuna INSTALL_RPATH_USE_LINK_PATH ON
                                            INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS lacuna_cli)
