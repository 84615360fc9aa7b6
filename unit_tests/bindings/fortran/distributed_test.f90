! Assembly and a solve through the integer handle of a communicator that leaves one rank out.
program distributed_test
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi
  use lacuna_mpi
  implicit none
  integer :: error, provided, world_rank, comm

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, merge(1, 0, world_rank == 0), 0, comm, error)
  call expect(lacuna_initialize(lacuna_settings(threads=1)), LACUNA_SUCCESS)
  if (world_rank > 0) call solve(world_rank)
  call expect(lacuna_finalize(), LACUNA_SUCCESS)
  call MPI_Finalize(error)

contains

  ! Each of two ranks owns the row of its number. Both add to both rows, which makes [4 -2; -2 4].
  subroutine solve(row)
    integer, intent(in) :: row
    integer(int64) :: rows(5), columns(5)
    real(real64) :: values(5), x(1)
    type(lacuna_matrix) :: a
    type(lacuna_solver) :: solver

    rows = [1, 1, 2, 2, -1]
    columns = [1, 2, 1, 2, 1]
    values = [2, -1, -1, 2, 99]
    call expect(lacuna_matrix_assemble_distributed(comm, 1, 1, rows, columns, values, a), LACUNA_SUCCESS)
    call expect(lacuna_solver_create_from_config(a, '', solver), LACUNA_SUCCESS)
    x = 0
    call expect(lacuna_solver_solve(solver, [6d0*(row - 1)], x), LACUNA_SUCCESS)
    if (.not. abs(x(1) - row) < 1d-7) error stop 'the solution is wrong'

    call expect(lacuna_matrix_update_values(a, 2*values), LACUNA_SUCCESS)
    call expect(lacuna_solver_solve(solver, [6d0*(row - 1)], x), LACUNA_SUCCESS)
    if (.not. abs(2*x(1) - row) < 1d-7) error stop 'the new values were not taken'
    call lacuna_destroy(solver)

    values(4) = 0
    call expect(lacuna_matrix_update_values(a, values), LACUNA_SUCCESS)
    call expect(lacuna_solver_create(a, LACUNA_CG, LACUNA_MULTIGRID, solver), LACUNA_ERROR_PIVOT)
    if (index(lacuna_error_message(), 'whose row 1 is row 2 of') == 0) error stop 'the row does not count from 1'
    call lacuna_destroy(a)

    if (row == 2) rows(1) = 3
    call expect(lacuna_matrix_assemble_distributed(comm, 1, 1, rows, columns, values, a), LACUNA_ERROR_STRUCTURE)
  end subroutine

  subroutine expect(status, expected)
    integer, intent(in) :: status, expected
    if (status == expected) return
    print '(i0, 1x, a)', status, lacuna_error_message()
    error stop 'an unexpected status'
  end subroutine
end program distributed_test
