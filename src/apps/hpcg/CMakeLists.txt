lacuna_add_plain_objects(lacuna_hpcg_plain arguments.cpp)
target_link_libraries(lacuna_hpcg_plain PRIVATE CLI11::CLI11)

add_executable(lacuna_hpcg $<TARGET_OBJECTS:lacuna_hpcg_plain> $<TARGET_OBJECTS:lacuna_report> main.cpp)
lacuna_install_program(lacuna_hpcg)
target_link_libraries(lacuna_hpcg PRIVATE lacuna_session)
