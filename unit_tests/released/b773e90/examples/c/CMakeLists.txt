cmake_minimum_required(VERSION 3.25)
project(LacunaFromC LANGUAGES C)

find_package(Lacuna REQUIRED)
add_executable(solve solve.c)
target_link_libraries(solve PRIVATE Lacuna::c)

enable_testing()
add_test(NAME solve COMMAND solve)
