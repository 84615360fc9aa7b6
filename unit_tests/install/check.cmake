# Installs the build, moves the prefix, and builds and runs the examples against it as a project of their own.

set(work "${BUILD_DIR}/install_test")
file(REMOVE_RECURSE "${work}")

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run("${CMAKE_COMMAND}" --install "${BUILD_DIR}" --prefix "${work}/first")
file(RENAME "${work}/first" "${work}/prefix")
run("${CMAKE_COMMAND}" -S "${SOURCE_DIR}/examples" -B "${work}/build" -G "${GENERATOR}" "-DLacuna_ROOT=${work}/prefix"
    "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_TOOLCHAIN_FILE=${TOOLCHAIN}")
run("${CMAKE_COMMAND}" --build "${work}/build")
run("${CMAKE_CTEST_COMMAND}" --test-dir "${work}/build" --output-on-failure --no-tests=error)
