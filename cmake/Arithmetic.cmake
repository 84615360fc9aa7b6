# Keeps IEEE arithmetic in this project's folders, whatever flags a parent project or the environment gives. The sweeps
# wait on a NaN, and the solvers test for one. These variables and properties are the folder's own, so the parent's
# files keep their flags.

function(lacuna_without_fast_math result flags)
  string(REPLACE "-Ofast" "-O3" flags "${flags}")
  string(REGEX REPLACE "-f(fast-math|unsafe-math-optimizations|cx-limited-range)" "-fno-\\1" flags "${flags}")
  string(REGEX REPLACE "fp-model=(fast(=[12])?|aggressive)" "fp-model=precise" flags "${flags}")
  # No later flag of nvcc undoes all of the first of these.
  string(REGEX REPLACE "--?use_fast_math" "" flags "${flags}")
  string(REGEX REPLACE "(-ftz[= ;])true" "\\1false" flags "${flags}")
  string(REGEX REPLACE "(-prec-(div|sqrt)[= ;])false" "\\1true" flags "${flags}")
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# The link matters too: with these flags it adds code that makes the whole process flush subnormal numbers to zero, with
# GCC 12 even to a shared library.
foreach(configuration IN ITEMS "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  foreach(tool IN ITEMS CXX Fortran EXE_LINKER SHARED_LINKER)
    string(TOUPPER "${configuration}" suffix)
    string(JOIN "_" variable CMAKE_${tool}_FLAGS ${suffix})
    if(DEFINED ${variable})
      lacuna_without_fast_math(${variable} "${${variable}}")
    endif()
  endforeach()
endforeach()
foreach(property IN ITEMS COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  lacuna_without_fast_math(options "${options}")
  set_property(DIRECTORY PROPERTY ${property} "${options}")
endforeach()
remove_definitions(-Ofast --use_fast_math -use_fast_math)

# This undoes the parts of fast math that are given one by one, and what a linked target brings. Only the rule can put a
# flag after those.
if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  # Its default is fast math, of which the other flag leaves a GPU's inexact divisions and roots.
  string(REPLACE "<FLAGS>" "<FLAGS> -fp-model=precise" CMAKE_CXX_COMPILE_OBJECT "${CMAKE_CXX_COMPILE_OBJECT}")
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fp-model=precise>)
elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  string(REPLACE "<FLAGS>" "<FLAGS> -fno-fast-math" CMAKE_CXX_COMPILE_OBJECT "${CMAKE_CXX_COMPILE_OBJECT}")
endif()
