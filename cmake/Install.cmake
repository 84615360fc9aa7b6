# Installs the headers and the CMake package. Each library and program installs itself, through Targets.cmake.

include(CMakePackageConfigHelpers)
set(lacuna_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Lacuna")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)
install(EXPORT LacunaTargets NAMESPACE Lacuna:: DESTINATION "${lacuna_package_dir}")
install(FILES "${PROJECT_SOURCE_DIR}/CHANGELOG.md" "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)

get_target_property(lacuna_library_type lacuna TYPE)
# A Kokkos that shares the prefix moves with it.
set(lacuna_kokkos_hint "\${PACKAGE_PREFIX_DIR}\" \"${Kokkos_DIR}")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/LacunaConfig.cmake.in"
                              "${PROJECT_BINARY_DIR}/LacunaConfig.cmake" INSTALL_DESTINATION "${lacuna_package_dir}"
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/LacunaConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/LacunaConfig.cmake" "${PROJECT_BINARY_DIR}/LacunaConfigVersion.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/modules/FindLacunaHwloc.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/modules/FindLacunaMetis.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/modules/FindLacunaSuperLU.cmake" DESTINATION "${lacuna_package_dir}")
