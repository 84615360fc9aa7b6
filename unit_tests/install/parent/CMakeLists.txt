# An application that builds Lacuna as a part of itself, from the folder lacuna_source or the git URL lacuna_url.
cmake_minimum_required(VERSION 3.25)
project(Application LANGUAGES CXX)
enable_testing()

# Lacuna is not written for these, so neither its sources nor its headers may be held to them.
add_compile_options(-Wconversion -Wsign-conversion -Wfloat-equal -Werror)
# Nor for this, with which the application has its own copies of inline functions, and flushes subnormal numbers.
add_compile_options(-ffast-math)
add_link_options(-ffast-math)

function(describe result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  foreach(name IN ITEMS BUILD_TYPE CXX_FLAGS CXX_FLAGS_RELEASE CXX_STANDARD CXX_EXTENSIONS MODULE_PATH
                        RUNTIME_OUTPUT_DIRECTORY POSITION_INDEPENDENT_CODE)
    list(APPEND settings "${name}=${CMAKE_${name}}")
  endforeach()
  set(${result} "${options} ${definitions} ${settings} ${BUILD_SHARED_LIBS} ${BUILD_TESTING}" PARENT_SCOPE)
endfunction()
describe(before)

if(lacuna_source)
  add_subdirectory("${lacuna_source}" _deps/lacuna-build)
else()
  include(FetchContent)
  FetchContent_Declare(lacuna GIT_REPOSITORY "${lacuna_url}" GIT_TAG main)
  FetchContent_MakeAvailable(lacuna)
endif()

describe(after)
if(NOT before STREQUAL after OR TARGET lacuna_docs OR EXISTS "${PROJECT_BINARY_DIR}/CPackConfig.cmake")
  message(FATAL_ERROR "Lacuna has changed its parent: '${before}' has become '${after}', or there are new targets.")
endif()

add_executable(application solve.cpp)
target_link_libraries(application PRIVATE Lacuna::lacuna)
add_test(NAME application COMMAND application)
install(TARGETS application)

add_executable(without_kokkos version.cpp)
target_link_libraries(without_kokkos PRIVATE Lacuna::c)
add_test(NAME without_kokkos COMMAND without_kokkos)
