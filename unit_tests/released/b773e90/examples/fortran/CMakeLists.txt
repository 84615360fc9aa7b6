cmake_minimum_required(VERSION 3.25)
project(LacunaFromFortran LANGUAGES Fortran)

find_package(Lacuna REQUIRED COMPONENTS fortran)
add_executable(solve solve.f90)
target_link_libraries(solve PRIVATE Lacuna::fortran)

enable_testing()
add_test(NAME solve COMMAND solve)
