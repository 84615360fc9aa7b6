# For a cluster of CPU nodes. Add the site's compilers, MPI and other external packages as usual.
spack:
  repos:
    lacuna: ../../spack_repo/lacuna
  specs:
    - lacuna +openmp +kokkos-kernels +mpi +fortran +perf_tests +plots
  concretizer:
    unify: true
  view: true
