lacuna_add_plain_objects(lacuna_plain
  text/body_parser.cpp
  text/generator_name.cpp
  text/header_parser.cpp
  text/input_file.cpp
  text/line_parser.cpp
  text/numbers.cpp
  text/output_file.cpp
  topology/topology.cpp
  tuning/spmv_rules.cpp)
target_include_directories(lacuna_plain PRIVATE .)

add_library(lacuna
  $<TARGET_OBJECTS:lacuna_plain>
  core/arguments.cpp
  core/memory.cpp
  core/scan.cpp
  formats/validate.cpp
  structure/assembly.cpp
  structure/convert.cpp
  structure/generate.cpp
  structure/sort_rows.cpp
  structure/statistics.cpp
  io/read.cpp
  io/write.cpp
  spmv/one_shot.cpp
  spmv/partition.cpp
  spmv/plan.cpp)
add_library(Lacuna::lacuna ALIAS lacuna)
lacuna_configure_target(lacuna)
set_target_properties(lacuna PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(lacuna
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE .)
target_link_libraries(lacuna PUBLIC Kokkos::kokkos)

foreach(target IN ITEMS lacuna_plain lacuna)
  target_link_libraries(${target} PRIVATE ZLIB::ZLIB)
  if(LACUNA_ENABLE_HWLOC)
    target_link_libraries(${target} PRIVATE Lacuna::hwloc)
  endif()
endforeach()

if(LACUNA_BUILD_CLI)
  add_subdirectory(cli)
endif()
