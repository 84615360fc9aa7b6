! Lacuna over MPI: the module lacuna, with the two calls of <lacuna/lacuna_mpi.h>. Each takes the communicator of the
! module mpi_f08, or the integer handle of the module mpi and of mpif.h. Its arrays are Fortran's or of type lacuna_array.
module lacuna_mpi
  use lacuna
  use lacuna_create_distributed
  use lacuna_assemble_distributed
  implicit none
end module lacuna_mpi
