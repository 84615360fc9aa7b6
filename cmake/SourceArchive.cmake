# The target package_source, which writes lacuna-VERSION.tar.gz into the build folder.

block()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME "lacuna-${PROJECT_VERSION}")
  set(CPACK_VERBATIM_VARIABLES ON)

  # The folders are named, since a checkout may also hold builds and data under any name.
  set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")
  foreach(folder IN ITEMS .ci cmake docs examples include perf_tests scripts spack src unit_tests)
    list(APPEND CPACK_SOURCE_INSTALLED_DIRECTORIES "${PROJECT_SOURCE_DIR}/${folder}" "/${folder}")
  endforeach()
  set(CPACK_SOURCE_IGNORE_FILES "/__pycache__/" "/\\.spack-env/" "/spack\\.lock$")

  set(files .clang-format .clang-tidy .gitignore CHANGELOG.md CITATION.cff CMakeLists.txt CMakePresets.json LICENSE README.md
            pyproject.toml)
  foreach(file IN LISTS files)
    # A copy of the sources may lack those that a build does not need.
    if(EXISTS "${PROJECT_SOURCE_DIR}/${file}")
      configure_file("${PROJECT_SOURCE_DIR}/${file}" "${PROJECT_BINARY_DIR}/archive_top/${file}" COPYONLY)
    endif()
  endforeach()
  list(APPEND CPACK_SOURCE_INSTALLED_DIRECTORIES "${PROJECT_BINARY_DIR}/archive_top" "/")
  include(CPack)
endblock()
