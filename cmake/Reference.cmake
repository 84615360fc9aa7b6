# The target lacuna_docs, which has Doxygen write the reference of the public headers to docs/html in the build folder.

find_package(Doxygen QUIET)
if(NOT DOXYGEN_FOUND)
  add_custom_target(lacuna_docs
                    COMMAND "${CMAKE_COMMAND}" -E echo "lacuna_docs needs Doxygen; install it and configure again"
                    COMMAND "${CMAKE_COMMAND}" -E false VERBATIM)
  return()
endif()

block()
  set(DOXYGEN_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/docs")
  set(DOXYGEN_STRIP_FROM_PATH "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
  set(DOXYGEN_STRIP_FROM_INC_PATH ${DOXYGEN_STRIP_FROM_PATH})
  set(DOXYGEN_EXCLUDE_PATTERNS "*/lacuna/detail/*" "*/lacuna/config.hpp")
  set(DOXYGEN_EXCLUDE_SYMBOLS lacuna::detail "LACUNA_DETAIL_*")
  set(DOXYGEN_EXTRACT_ALL YES)
  set(DOXYGEN_MACRO_EXPANSION YES)
  set(DOXYGEN_PREDEFINED KOKKOS_FUNCTION= KOKKOS_FORCEINLINE_FUNCTION= LACUNA_ENABLE_KOKKOS_KERNELS
                         LACUNA_ENABLE_MPI)
  set(DOXYGEN_INPUT_FILTER "sed -f '${CMAKE_CURRENT_LIST_DIR}/doxygen_filter.sed'")
  set(DOXYGEN_HAVE_DOT NO)
  set(DOXYGEN_QUIET YES)
  if(LACUNA_WARNINGS_AS_ERRORS)
    set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
  endif()
  doxygen_add_docs(lacuna_docs "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include"
                   COMMENT "Writing ${DOXYGEN_OUTPUT_DIRECTORY}/html/index.html")
endblock()
