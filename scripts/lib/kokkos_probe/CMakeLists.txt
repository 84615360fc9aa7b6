# The set-up scripts build this to learn whether a Kokkos is new enough, links and starts.
cmake_minimum_required(VERSION 3.25)
project(KokkosProbe LANGUAGES CXX)

find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.7)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} is too old")
endif()
add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE Kokkos::kokkos)
