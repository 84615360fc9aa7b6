! See test_same_tree.py.
program same_tree
  use lacuna
  implicit none
  integer, parameter :: side = 40, rows = side*side
  double precision, parameter :: weights(5) = [-0.25d0, -1d0, 2.5d0, -1d0, -0.25d0]
  integer :: offsets(rows + 1), columns(5*rows), neighbors(5), nnz, i, k
  double precision :: values(5*rows), b(rows), x(rows)
  double precision, target :: modes(2*rows)
  character(1000) :: tree
  type(lacuna_matrix) :: a
  type(lacuna_solver) :: solver
  type(lacuna_solve_result) :: result

  nnz = 0
  offsets(1) = 1
  do i = 1, rows
    neighbors = [i - side, merge(i - 1, 0, mod(i, side) /= 1), i, merge(i + 1, 0, mod(i, side) /= 0), i + side]
    do k = 1, 5
      if (neighbors(k) < 1 .or. neighbors(k) > rows) cycle
      nnz = nnz + 1
      columns(nnz) = neighbors(k)
      values(nnz) = weights(k)
    end do
    offsets(i + 1) = nnz + 1
    modes([i, rows + i]) = [1, mod(i - 1, side)]
  end do
  b = 1
  x = 0

  call get_command_argument(1, tree)
  call check(lacuna_initialize())
  call check(lacuna_matrix_create(rows, rows, offsets, columns(:nnz), values(:nnz), a))
  call check(lacuna_solver_create_from_config(a, tree, solver, &
                                              lacuna_solver_options(near_null_space=lacuna_host_array(modes))))
  call check(lacuna_solver_solve(solver, b, x, result))
  if (index(lacuna_solver_explanation(solver), ', since ') == 0) error stop 1
  print '(i0, /, a)', result%iterations, lacuna_solver_config(solver)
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
end program
