# Finds METIS, which ships no CMake package, as Lacuna::metis. METIS_ROOT may name its prefix.

find_path(METIS_INCLUDE_DIR metis.h HINTS ${METIS_ROOT} ENV METIS_ROOT ${Lacuna_METIS_HINT} PATH_SUFFIXES include)
find_library(METIS_LIBRARY metis HINTS ${METIS_ROOT} ENV METIS_ROOT ${Lacuna_METIS_HINT} PATH_SUFFIXES lib lib64)
mark_as_advanced(METIS_INCLUDE_DIR METIS_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  LacunaMetis REQUIRED_VARS METIS_LIBRARY METIS_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Set METIS_ROOT, or build Lacuna with -DLACUNA_ENABLE_METIS=OFF.")

if(LacunaMetis_FOUND AND NOT TARGET Lacuna::metis)
  add_library(Lacuna::metis UNKNOWN IMPORTED)
  set_target_properties(Lacuna::metis PROPERTIES IMPORTED_LOCATION "${METIS_LIBRARY}"
                                                 INTERFACE_INCLUDE_DIRECTORIES "${METIS_INCLUDE_DIR}")
endif()
