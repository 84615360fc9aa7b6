# For a cluster of CPU nodes. Add the site's compilers and external packages as usual.
spack:
  repos:
    lacuna: ../../spack_repo/lacuna
  specs:
    - lacuna +openmp +kokkos-kernels +fortran +perf_tests
  concretizer:
    unify: true
  view: true
