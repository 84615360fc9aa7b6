! Solves -u'' + c u = f on a line by multigrid CG, for three values of c. The arrays are the host's and count from 1,
! and the work runs on the GPU if there is one.
program solve
  use, intrinsic :: iso_fortran_env, only: real64
  use lacuna
  implicit none

  integer, parameter :: n = 2000, nnz = 3*n - 2
  integer :: offsets(n + 1), columns(nnz), step
  real(real64) :: values(nnz), b(n), x(n)
  type(lacuna_matrix) :: a
  type(lacuna_solver) :: solver
  type(lacuna_solver_options) :: options
  type(lacuna_solve_result) :: result

  call check(lacuna_initialize())
  call assemble(0d0)
  call check(lacuna_matrix_create(n, n, offsets, columns, values, a))
  options%relative_tolerance = 1d-12
  call check(lacuna_solver_create(a, LACUNA_CG, LACUNA_MULTIGRID, solver, options))

  do step = 0, 2
    call assemble(0.001d0*step)
    call check(lacuna_matrix_update_values(a, values))
    x = 0
    call check(lacuna_solver_solve(solver, b, x, result))
    print '(a, i0, a, i0, a, f8.6)', 'step ', step, ': ', result%iterations, ' iterations, u in the middle ', x(n/2)
    if (.not. all(abs(x - 1) < 1d-6)) error stop 'the solution is wrong'
  end do

  call lacuna_destroy(solver)
  call lacuna_destroy(a)
  call check(lacuna_finalize())

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == LACUNA_SUCCESS) return
    print '(a)', lacuna_error_message()
    error stop 1
  end subroutine

  ! b is the sum of each row, so the solution is all ones.
  subroutine assemble(c)
    real(real64), intent(in) :: c
    integer :: row, column, k
    k = 1
    do row = 1, n
      offsets(row) = k
      do column = max(1, row - 1), min(n, row + 1)
        columns(k) = column
        values(k) = merge(2 + c, -1d0, column == row)
        k = k + 1
      end do
      b(row) = sum(values(offsets(row):k - 1))
    end do
    offsets(n + 1) = k
  end subroutine
end program solve
