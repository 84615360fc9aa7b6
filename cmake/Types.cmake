# Turns LACUNA_TYPES into the macros of <lacuna/config.hpp>.

block()
  set(cxx_float "float")
  set(cxx_double "double")
  set(cxx_complex_float "Kokkos::complex<float>")
  set(cxx_complex_double "Kokkos::complex<double>")

  if(NOT LACUNA_TYPES)
    message(FATAL_ERROR "LACUNA_TYPES is empty; it needs at least one entry, such as double:32.")
  endif()
  foreach(entry IN LISTS LACUNA_TYPES)
    if(NOT entry MATCHES "^(float|double|complex_float|complex_double):(32|64)$")
      message(FATAL_ERROR "LACUNA_TYPES holds '${entry}'. An entry is float, double, complex_float or "
                          "complex_double, a colon, and the offset width 32 or 64.")
    endif()
    set(scalar "${cxx_${CMAKE_MATCH_1}}")
    set(offset "std::int${CMAKE_MATCH_2}_t")
    list(APPEND csr_types "APPLY(${scalar}, Space, std::int32_t, ${offset})")
    list(APPEND coo_types "APPLY(${scalar}, Space, std::int32_t)")
    list(APPEND pattern_types "APPLY(Space, std::int32_t, ${offset})")
  endforeach()
  foreach(types IN ITEMS csr_types coo_types pattern_types)
    list(REMOVE_DUPLICATES ${types})
    list(JOIN ${types} " \\\n  " ${types})
  endforeach()

  configure_file("${CMAKE_CURRENT_LIST_DIR}/config.hpp.in" "${PROJECT_BINARY_DIR}/include/lacuna/config.hpp" @ONLY)
endblock()
