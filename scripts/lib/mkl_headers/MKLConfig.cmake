# Stands in for MKL's package where only its headers are installed, so that the linter sees that peer. Nothing links.
add_library(MKL::MKL INTERFACE IMPORTED)
target_include_directories(MKL::MKL INTERFACE "${MKL_HEADERS}")
