# A parent that has no C++ of its own, so that the C compiler does the link.
cmake_minimum_required(VERSION 3.25)
project(ApplicationInC LANGUAGES C)

# Those of the folder above, so that ccache knows Lacuna's files again.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wconversion;-Wsign-conversion;-Wfloat-equal;-Werror;-ffast-math>")
add_subdirectory("${lacuna_source}" _deps/lacuna-build)

add_executable(solve "${lacuna_source}/examples/c/solve.c")
target_link_libraries(solve PRIVATE Lacuna::c)
enable_testing()
add_test(NAME solve COMMAND solve)
