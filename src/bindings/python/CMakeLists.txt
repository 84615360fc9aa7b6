find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
if(NOT nanobind_DIR AND NOT nanobind_ROOT)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(nanobind CONFIG REQUIRED)

# The package is complete in the build folder too, under python/.
set(package "${PROJECT_BINARY_DIR}/python/lacuna")
file(GLOB files CONFIGURE_DEPENDS lacuna/*.py lacuna/*.pyi lacuna/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  add_custom_command(OUTPUT "${package}/${name}" COMMAND "${CMAKE_COMMAND}" -E copy "${file}" "${package}/${name}"
                     DEPENDS "${file}" VERBATIM)
  list(APPEND copies "${package}/${name}")
endforeach()
add_custom_target(lacuna_python_files DEPENDS ${copies})

nanobind_add_module(lacuna_python NOMINSIZE NB_SUPPRESS_WARNINGS arrays.cpp kernels.cpp matrix.cpp module.cpp runtime.cpp
                    solvers.cpp)
add_dependencies(lacuna_python lacuna_python_files)
lacuna_configure_target(lacuna_python)
lacuna_compile_together(lacuna_python)
set_target_properties(lacuna_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
target_include_directories(lacuna_python PRIVATE ../..)
target_link_libraries(lacuna_python PRIVATE Lacuna::c Lacuna::lacuna)
# Another extension may hold another Kokkos.
target_link_options(lacuna_python PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  set(site .)
else()
  set(site "lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages")
endif()
set(LACUNA_PYTHON_INSTALL_DIR "${site}" CACHE STRING "Where the folder of the Python package goes, from the prefix")
cmake_path(ABSOLUTE_PATH LACUNA_PYTHON_INSTALL_DIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE absolute)
set(destination DESTINATION "${LACUNA_PYTHON_INSTALL_DIR}/lacuna" COMPONENT python)
lacuna_install(lacuna_python "${absolute}/lacuna" LIBRARY ${destination})
if(LACUNA_INSTALL)
  install(FILES ${files} ${destination})
endif()
