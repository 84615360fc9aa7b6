! Solves -u'' = f on a line over the ranks of MPI. Each rank gives its own rows, with global columns that count from 1.
!
!   mpirun -n 4 distributed
program distributed
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use lacuna_mpi
  implicit none

  integer, parameter :: n = 9999
  integer :: provided, rank, ranks, first, own, row, column, k
  integer, allocatable :: offsets(:), columns(:)
  real(real64), allocatable :: values(:), b(:), x(:), exact(:)
  type(lacuna_matrix) :: a
  type(lacuna_solver) :: solver
  type(lacuna_solve_result) :: result

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call check(lacuna_initialize(lacuna_settings(threads=1)))

  first = n*rank/ranks
  own = n*(rank + 1)/ranks - first
  allocate (offsets(own + 1), columns(3*own), values(3*own), b(own), x(own))
  k = 0
  do row = first + 1, first + own
    offsets(row - first) = k + 1
    do column = max(1, row - 1), min(n, row + 1)
      k = k + 1
      columns(k) = column
      values(k) = merge(2d0, -1d0, column == row)
    end do
  end do
  offsets(own + 1) = k + 1
  b = 2
  x = 0

  ! With the module mpi or with mpif.h, the communicator is an integer, which the same call takes.
  call check(lacuna_matrix_create_distributed(MPI_COMM_WORLD, own, own, offsets, columns(:k), values(:k), a))
  call check(lacuna_solver_create(a, LACUNA_CG, LACUNA_MULTIGRID, solver))
  call check(lacuna_solver_solve(solver, b, x, result))
  if (rank == 0) print '(i0, a)', result%iterations, ' iterations'
  exact = [(real(row, real64)*(n + 1 - row), row=first + 1, first + own)]
  if (.not. all(abs(x/exact - 1) < 1d-6)) error stop 'the solution is wrong'

  call lacuna_destroy(solver)
  call lacuna_destroy(a)
  call check(lacuna_finalize())
  call MPI_Finalize()

contains

  ! All ranks get the same status, so they end together.
  subroutine check(status)
    integer, intent(in) :: status
    if (status == LACUNA_SUCCESS) return
    print '(a)', lacuna_error_message()
    call MPI_Finalize()
    stop 1
  end subroutine
end program distributed
