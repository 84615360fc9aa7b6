# Installs the library and the package that exports Lacuna::lacuna.

include(CMakePackageConfigHelpers)
set(lacuna_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Lacuna")

install(TARGETS lacuna EXPORT LacunaTargets)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)
install(EXPORT LacunaTargets NAMESPACE Lacuna:: DESTINATION "${lacuna_package_dir}")

configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/LacunaConfig.cmake.in"
                              "${PROJECT_BINARY_DIR}/LacunaConfig.cmake" INSTALL_DESTINATION "${lacuna_package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/LacunaConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/LacunaConfig.cmake" "${PROJECT_BINARY_DIR}/LacunaConfigVersion.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/modules/FindLacunaHwloc.cmake" DESTINATION "${lacuna_package_dir}")
