# What the backend of Kokkos settles: the width of a warp, and the flags that hold the kernels to it.

foreach(backend IN ITEMS CUDA HIP SYCL OPENMP)
  set(LACUNA_ENABLE_${backend} ${Kokkos_ENABLE_${backend}})
endforeach()
foreach(backend IN ITEMS OPENACC OPENMPTARGET)
  if(Kokkos_ENABLE_${backend})
    message(FATAL_ERROR "Lacuna runs on a GPU through CUDA, HIP or SYCL, but ${Kokkos_DIR} has ${Kokkos_DEVICES}.")
  endif()
endforeach()

block(PROPAGATE lacuna_kernel_options)
  # The first is the default. A CPU only lays its work out for a width, so it can test each.
  set(widths 32 16 64)
  if(Kokkos_ENABLE_CUDA OR (Kokkos_ENABLE_HIP AND "${Kokkos_ARCH}" MATCHES "GFX1[0-9][0-9][0-9]|NAVI"))
    set(widths 32)
  elseif(Kokkos_ENABLE_HIP)
    set(widths 64)
  elseif(Kokkos_ENABLE_SYCL)
    # Every Intel GPU has sub-groups of 16, in which a lane has twice the registers that it has in those of 32.
    set(widths 16 32 64)
  endif()
  list(GET widths 0 usual)
  set(LACUNA_WARP_LANES ${usual} CACHE STRING "The lanes of a warp, a wavefront or a sub-group")
  mark_as_advanced(LACUNA_WARP_LANES)
  if(NOT LACUNA_WARP_LANES IN_LIST widths)
    list(JOIN widths " or " widths)
    message(FATAL_ERROR "LACUNA_WARP_LANES is '${LACUNA_WARP_LANES}', but with this Kokkos it must be ${widths}.")
  endif()

  set(lacuna_kernel_options "")
  if(Kokkos_ENABLE_SYCL)
    # Kokkos leaves the size of a sub-group to the compiler, kernel by kernel.
    set(lacuna_kernel_options "-fsycl-default-sub-group-size=${LACUNA_WARP_LANES}" -Wno-unused-command-line-argument)
  endif()
endblock()
