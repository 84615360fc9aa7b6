# For a cluster of H100 nodes; an A100 is cuda_arch=80. Add the site's compilers, MPI and CUDA as usual.
spack:
  repos:
    lacuna: ../../spack_repo/lacuna
  specs:
    # Each type is compiled for the GPU and for the host, so leave out those that are not needed.
    - lacuna +cuda cuda_arch=90 +openmp ~complex +kokkos-kernels +mpi +fortran +perf_tests +plots
  concretizer:
    unify: true
  view: true
