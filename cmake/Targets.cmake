# Settings that every target of this project shares and that no consumer inherits.

function(lacuna_configure_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${lacuna_kernel_options}>")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    if(PROJECT_IS_TOP_LEVEL OR LACUNA_WARNINGS_AS_ERRORS)
      target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${LACUNA_WARNINGS_AS_ERRORS}>:-Werror>)
    else()
      # The warnings that a parent project turns on are meant for its own code.
      target_compile_options(${target} PRIVATE -w)
    endif()
  endif()
  # GCC cannot follow the reference count of a Kokkos::Serial instance, and warns wherever one is copied.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12
     AND "${Kokkos_DEVICES}" STREQUAL "SERIAL")
    target_compile_options(${target} PRIVATE -Wno-use-after-free)
  endif()
endfunction()

# Sources that do not include Kokkos. A target that links Kokkos is compiled by the device compiler, which is several
# times slower, so these get a target of their own.
function(lacuna_add_plain_objects target)
  add_library(${target} OBJECT ${ARGN})
  lacuna_configure_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# Installs a target into `folder` so that it finds Lacuna's libraries wherever the prefix moves, and its other libraries
# where they are now. The remaining arguments go to install().
function(lacuna_install target folder)
  if(NOT LACUNA_INSTALL)
    return()
  endif()
  file(RELATIVE_PATH to_libraries "${folder}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  get_target_property(paths ${target} INSTALL_RPATH)
  if(NOT paths)
    set(paths "")
  endif()
  list(PREPEND paths "$ORIGIN/${to_libraries}")
  # CMake leaves out the folders inside the checkout, where the scripts may have put Kokkos.
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${Kokkos_DIR}" NORMALIZE kokkos_is_inside)
  if(kokkos_is_inside)
    cmake_path(SET kokkos_libraries NORMALIZE "${Kokkos_DIR}/../..")
    list(APPEND paths "${kokkos_libraries}")
  endif()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${paths}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN})
endfunction()

function(lacuna_install_program target)
  lacuna_configure_target(${target})
  target_link_libraries(${target} PRIVATE Lacuna::lacuna)
  lacuna_install(${target} "${CMAKE_INSTALL_FULL_BINDIR}")
endfunction()

# Makes a library known to its users as Lacuna::NAME, with the build-tree include folders that follow.
function(lacuna_publish_library target name)
  add_library(Lacuna::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  list(TRANSFORM ARGN REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  target_include_directories(${target} PUBLIC ${ARGN})
  if(NOT PROJECT_IS_TOP_LEVEL)
    # As with an installed library, its headers raise no warnings in the parent's files.
    set_target_properties(${target} PROPERTIES SYSTEM ON)
  endif()
  lacuna_install(${target} "${CMAKE_INSTALL_FULL_LIBDIR}" EXPORT LacunaTargets
                 INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

# Compiles several of a target's files at a time, since Kokkos's headers take longer than most of the files do. The
# remaining arguments are the macros that its files define for themselves.
function(lacuna_compile_together target)
  if(NOT LACUNA_UNITY_BUILD)
    return()
  endif()
  if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 4)
  endif()
  list(TRANSFORM ARGN PREPEND "#undef ")
  list(JOIN ARGN "\n" undefine)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${CMAKE_UNITY_BUILD_BATCH_SIZE}
                                             UNITY_BUILD_CODE_AFTER_INCLUDE "${undefine}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC takes a source that is compiled that way for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
endfunction()

# Turns a switch whose value is AUTO off if the package that it needs is missing.
function(lacuna_resolve_auto switch package)
  if(${switch} STREQUAL "AUTO")
    find_package(${package} QUIET)
    if(NOT ${package}_FOUND)
      message(STATUS "Lacuna: ${package} was not found, so ${switch} is off")
      set(${switch} OFF PARENT_SCOPE)
    endif()
  endif()
endfunction()
