# Finds HWLOC, which ships no CMake package, as Lacuna::hwloc. HWLOC_ROOT may name its prefix.

find_path(HWLOC_INCLUDE_DIR hwloc.h HINTS ${HWLOC_ROOT} ENV HWLOC_ROOT ${Lacuna_HWLOC_HINT} PATH_SUFFIXES include)
find_library(HWLOC_LIBRARY hwloc HINTS ${HWLOC_ROOT} ENV HWLOC_ROOT ${Lacuna_HWLOC_HINT} PATH_SUFFIXES lib lib64)
mark_as_advanced(HWLOC_INCLUDE_DIR HWLOC_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  LacunaHwloc REQUIRED_VARS HWLOC_LIBRARY HWLOC_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Set HWLOC_ROOT, or build Lacuna with -DLACUNA_ENABLE_HWLOC=OFF.")

if(LacunaHwloc_FOUND AND NOT TARGET Lacuna::hwloc)
  add_library(Lacuna::hwloc UNKNOWN IMPORTED)
  set_target_properties(Lacuna::hwloc PROPERTIES IMPORTED_LOCATION "${HWLOC_LIBRARY}"
                                                 INTERFACE_INCLUDE_DIRECTORIES "${HWLOC_INCLUDE_DIR}")
endif()
