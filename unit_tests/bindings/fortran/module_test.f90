! Every call of the Fortran module, with results that can be worked out by hand, and every member of its structs.
module checks
  use, intrinsic :: iso_c_binding
  use lacuna
  implicit none

  ! 2 1 .
  ! . 2 1   Each row has its diagonal last, as the caller's order.
  ! . . 2
  integer, parameter :: offsets(4) = [1, 3, 5, 6], columns(5) = [2, 1, 3, 2, 3]
  real(c_double), parameter :: values(5) = [1, 2, 1, 2, 2], b(3) = [3, 3, 2]
  integer :: failures = 0

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(4a)', what, ' fails; the latest message is: ', lacuna_error_message()
    failures = failures + 1
  end subroutine

  subroutine must(status)
    integer, intent(in) :: status
    call expect(status == LACUNA_SUCCESS, 'a call')
  end subroutine

  subroutine refused(status, expected, words)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: words
    character(:), allocatable :: message
    message = lacuna_error_message()
    call expect(status == expected .and. index(message, words) > 0, words)
  end subroutine

  subroutine expect_near(found, expected, what)
    real(c_double), intent(in) :: found(:)
    real, intent(in) :: expected(:)
    character(*), intent(in) :: what
    call expect(all(abs(found - expected) < 1e-6), what)
  end subroutine

  ! The matrix above, without its entries.
  integer(c_int) function multiply_freely(context, x, y) bind(c)
    type(c_ptr), value :: context
    type(lacuna_array), value :: x, y
    real(c_double), pointer :: from(:), to(:), diagonal
    call c_f_pointer(context, diagonal)
    call c_f_pointer(x%data, from, [x%size])
    call c_f_pointer(y%data, to, [y%size])
    to = diagonal*from + eoshift(from, 1)
    multiply_freely = 0
  end function

  subroutine check_own_parts()
    integer, target :: starts(4) = offsets, ascending(5) = [1, 2, 2, 3, 3]
    real(c_double), target :: entries(5) = [2, 1, 2, 1, 2], diagonal = 2
    real(c_double) :: x(3)
    type(lacuna_matrix) :: a, none
    type(lacuna_preconditioner_plan) :: plan
    type(lacuna_solver) :: solver
    call must(lacuna_matrix_wrap(3, 3, lacuna_host_array(starts), lacuna_host_array(ascending), lacuna_host_array(entries), a))
    call must(lacuna_preconditioner_plan_create(a, 'jacobi', plan))
    entries = 2*entries
    call must(lacuna_preconditioner_plan_apply(plan, b, x))
    call expect_near(x, [0.75, 0.75, 0.5], 'a preconditioner of a wrapped matrix')
    call must(lacuna_solver_create_matrix_free(lacuna_operator(3, LACUNA_DOUBLE, LACUNA_HOST, c_funloc(multiply_freely), &
                                                               c_loc(diagonal)), none, '', solver))
    call must(lacuna_solver_solve(solver, b, x))
    call expect_near(x, [1.0, 1.0, 1.0], 'a matrix-free solve')
    call lacuna_destroy(solver)
    call lacuna_destroy(plan)
    call lacuna_destroy(a)
  end subroutine

  subroutine count_calls(context, iteration, residual) bind(c)
    type(c_ptr), value :: context
    integer(c_int64_t), value :: iteration
    real(c_double), value :: residual
    integer, pointer :: calls
    call c_f_pointer(context, calls)
    if (iteration == calls .and. residual <= 1) calls = calls + 1
  end subroutine

  subroutine check_vectors(a)
    type(lacuna_matrix), intent(in) :: a
    type(lacuna_spmv_plan) :: spmv
    type(lacuna_gauss_seidel_plan) :: sweep
    type(lacuna_triangular_plan) :: upper
    type :: cell
      real(c_double) :: p = 0, q = 0
    end type
    type(cell), target :: cells(3)
    real(c_double), target :: x(3), table(2, 3), shifted(-1:1)
    real(c_float) :: single(3) = 0, result(3)

    call must(lacuna_spmv_plan_create(a, spmv, lacuna_spmv_options(LACUNA_TRANSPOSE, expected_products=5)))
    table = 1
    call must(lacuna_spmv_plan_apply(spmv, 2d0, b, -1d0, table(2, :)))
    call expect_near(reshape(table, [6]), [1., 11., 1., 17., 1., 13.], 'a product into a row of an array')
    call refused(lacuna_spmv_plan_apply(spmv, 1d0, lacuna_host_array(table(1, :)), 0d0, lacuna_host_array(x)), &
                 LACUNA_ERROR_ARGUMENT, 'x has 3 elements but a null pointer')
    call must(lacuna_spmv_plan_apply(spmv, 1d0, b, 0d0, cells%q))
    call expect_near(cells%q + cells%p, [6., 9., 7.], 'a product into a component')
    call refused(lacuna_spmv_plan_apply(spmv, 1d0, lacuna_host_array(x), 0d0, lacuna_host_array(cells%q)), &
                 LACUNA_ERROR_ARGUMENT, 'array with gaps')
    x = b
    call must(lacuna_spmv_plan_apply(spmv, 1d0, lacuna_host_array(x), 0d0, lacuna_host_array(shifted)))
    call expect_near(shifted, [6., 9., 7.], 'a product into an array with other bounds')
    call refused(lacuna_spmv_plan_apply(spmv, 1d0, b(:2), 0d0, x), LACUNA_ERROR_SHAPE, 'x has 2 elements but needs 3')
    call refused(lacuna_spmv_plan_apply(spmv, 1., single, 0., result), LACUNA_ERROR_ARGUMENT, 'LACUNA_FLOAT')

    call must(lacuna_gauss_seidel_plan_create(a, sweep, &
                                              lacuna_gauss_seidel_options(LACUNA_NATURAL, LACUNA_FORWARD_SWEEP, 2, 0.5d0)))
    x = 0
    call must(lacuna_gauss_seidel_plan_sweep(sweep, b, x))
    call expect_near(x, [0.9375, 1., 0.75], 'two relaxed forward sweeps')

    call must(lacuna_triangular_plan_create(a, LACUNA_UPPER, upper, &
                                            lacuna_triangular_options(LACUNA_UNIT_DIAGONAL, LACUNA_TRANSPOSE)))
    call must(lacuna_triangular_plan_apply(upper, b, x))
    call expect_near(x, [3., 0., 2.], 'a transposed solve with a unit diagonal')

    call lacuna_destroy(upper)
    call lacuna_destroy(sweep)
    call lacuna_destroy(spmv)
    call lacuna_destroy(spmv)
    call refused(lacuna_spmv_plan_apply(spmv, 1d0, b, 0d0, x), LACUNA_ERROR_ARGUMENT, 'plan is null')
  end subroutine

  subroutine check_products(a)
    type(lacuna_matrix), intent(in) :: a
    type(lacuna_matrix) :: c
    type(lacuna_spgemm_plan) :: plan
    type(lacuna_matrix_info) :: info
    integer(c_int64_t) :: wide_offsets(4), wide_columns(6)
    integer :: c_offsets(4), c_columns(7)
    real(c_double) :: c_values(7)

    call must(lacuna_spgemm(a, a, c))
    call must(lacuna_matrix_get_pattern(c, wide_offsets, wide_columns))
    call expect(all(wide_offsets == [1, 4, 6, 7]) .and. all(wide_columns == [1, 2, 3, 2, 3, 3]), 'the pattern of A A')
    call lacuna_destroy(c)

    call must(lacuna_spgemm_plan_create(a, a, c, plan, lacuna_spgemm_options(operation_b=LACUNA_TRANSPOSE)))
    call must(lacuna_matrix_get_info(c, info))
    call expect(all([info%rows, info%cols, info%nnz] == [3, 3, 7]) .and. &
                all([info%base, info%type, info%space] == [1, LACUNA_DOUBLE, LACUNA_DEVICE]), 'the info of A A^T')
    call must(lacuna_matrix_get_pattern(c, c_offsets, c_columns))
    call must(lacuna_matrix_get_pattern(c, wide_offsets, c_columns))
    call expect(all(c_offsets == wide_offsets) .and. all(c_columns == [1, 2, 1, 2, 3, 2, 3]), 'the pattern of A A^T')
    call must(lacuna_matrix_update_values(a, 2*values))
    call must(lacuna_spgemm_plan_update_values(plan))
    call must(lacuna_matrix_get_values(c, c_values))
    call expect_near(c_values, 4*[5., 2., 2., 5., 2., 2., 4.], 'the new values of A A^T')
    call must(lacuna_matrix_update_values(a, values))
    call lacuna_destroy(plan)
    call lacuna_destroy(c)
  end subroutine

  subroutine check_solver(a)
    type(lacuna_matrix), intent(in) :: a
    type(lacuna_solver) :: solver
    type(lacuna_solve_result) :: result
    type(lacuna_solver_options) :: options
    type(lacuna_solve_result) :: results(2)
    real(c_double), target :: x(3), both(3, 2)
    integer, target, volatile :: calls

    calls = 0
    options = lacuna_solver_options(monitor=c_funloc(count_calls), monitor_context=c_loc(calls))
    call must(lacuna_solver_create(a, LACUNA_GMRES, LACUNA_JACOBI, solver, options))
    x = 0
    call must(lacuna_solver_solve(solver, b, x, result))
    call expect_near(x, [1., 1., 1.], 'a solve')
    call expect(all([result%stop_reason, int(result%iterations), calls] == [LACUNA_STOP_CONVERGED, 3, 4]), 'its result')
    both = 0
    call must(lacuna_solver_solve_several(solver, reshape([0*b, 2*b], [3, 2]), both, results))
    call expect_near(both(:, 2), [2., 2., 2.], 'the second of two solves')
    call expect(all(results%iterations == [0, 3]), 'their results')
    call refused(lacuna_solver_solve_several(solver, reshape(b, [3, 1]), both), LACUNA_ERROR_SHAPE, 'count times')
    call must(lacuna_matrix_update_values(a, [1d0, 2d0, 1d0, 0d0, 2d0]))
    call refused(lacuna_solver_solve(solver, b, x), LACUNA_ERROR_PIVOT, 'row 2 ')
    call expect(lacuna_error_row() == 2, 'the row of a bad pivot')
    ! The first row in other units hides the others from the plain residual.
    call must(lacuna_matrix_update_values(a, values*[1d20, 1d20, 1d0, 1d0, 1d0]))
    x = 0
    call must(lacuna_solver_solve(solver, b*[1d20, 1d0, 1d0], x, result))
    call expect_near(x, [1., 1., 1.], 'a solve in other units')
    x = 0.5d0
    call lacuna_destroy(solver)
    call must(lacuna_solver_create(a, LACUNA_GMRES, LACUNA_JACOBI, solver, lacuna_solver_options(0.9d0)))
    call must(lacuna_solver_solve(solver, b*[1d20, 1d0, 1d0], x, result))
    call expect(abs(result%scaled_residual - 0.5d0) < 1d-12, 'the scaled residual')
    call must(lacuna_matrix_update_values(a, values))
    call lacuna_destroy(solver)

    ! A member that the two languages place differently would be named wrongly, or not at all.
    call bad(LACUNA_ILU, lacuna_solver_options(relative_tolerance=-1), 'relative_tolerance is -1')
    call bad(LACUNA_ILU, lacuna_solver_options(absolute_tolerance=-1), 'absolute_tolerance is -1')
    call bad(LACUNA_ILU, lacuna_solver_options(max_iterations=-1), 'max_iterations is -1')
    call bad(LACUNA_ILU, lacuna_solver_options(restart=-1), 'restart is -1')
    call bad(LACUNA_ILU, lacuna_solver_options(fill_level=-1), 'fill_level is -1')
    call bad(LACUNA_GAUSS_SEIDEL, lacuna_solver_options(sweeps=-1), 'sweeps is -1')
    call bad(LACUNA_GAUSS_SEIDEL, lacuna_solver_options(order=-1), 'order is -1')
    call bad(LACUNA_MULTIGRID, lacuna_solver_options(smoother=-1), 'smoother is -1')
    call bad(LACUNA_MULTIGRID, lacuna_solver_options(unknowns_per_node=-1), 'unknowns_per_node is -1')
    options = lacuna_solver_options(near_null_space=lacuna_device_array(LACUNA_FLOAT, c_loc(x), 3))
    call bad(LACUNA_MULTIGRID, options, 'near_null_space has the type LACUNA_FLOAT')
    options = lacuna_solver_options(null_space=lacuna_device_array(LACUNA_FLOAT, c_loc(x), 3))
    call bad(LACUNA_JACOBI, options, ' null_space has the type LACUNA_FLOAT')
    options = lacuna_solver_options(shift=-4, relative_shift=1)
    call refused(lacuna_solver_create(a, LACUNA_CG, LACUNA_ILU, solver, options), LACUNA_ERROR_PIVOT, 'zero pivot')

  contains

    subroutine bad(preconditioner, given, words)
      integer, intent(in) :: preconditioner
      type(lacuna_solver_options), intent(in) :: given
      character(*), intent(in) :: words
      call refused(lacuna_solver_create(a, LACUNA_GMRES, preconditioner, solver, given), LACUNA_ERROR_ARGUMENT, words)
    end subroutine
  end subroutine

  ! A build may lack any of these types, and must then say so.
  subroutine check_other_types()
    type(lacuna_matrix) :: a
    type(lacuna_spmv_plan) :: plan
    complex(c_double_complex), parameter :: i = (0, 1)
    complex(c_double_complex) :: z(3)
    complex(c_float_complex) :: c(3)
    real(c_float) :: s(3)

    if (planned(lacuna_matrix_create(3, 3, offsets - 1, columns - 1, real(values), a, base=0, space=LACUNA_HOST))) then
      call must(lacuna_spmv_plan_apply(plan, 1., real(b), 0., s))
      call expect_near(real(s, c_double), [9., 8., 4.], 'a product in single precision')
    end if
    if (planned(lacuna_matrix_create(3, 3, int(offsets, c_int64_t), columns, cmplx(0, values), a))) then
      call must(lacuna_spmv_plan_apply(plan, (0., 1.), cmplx(b), (0., 0.), c))
      call expect(all(abs(c + [9, 8, 4]) < 1e-6), 'a complex product in single precision')
    end if
    if (planned(lacuna_matrix_create(3, 3, int(offsets, c_int64_t), int(columns, c_int64_t), i*values, a))) then
      z = 1
      call must(lacuna_spmv_plan_apply(plan, i, i*b, 2*i, z))
      call expect(all(abs(z + i*[7, 6, 2]) < 1e-6), 'a complex product')
    end if
    call lacuna_destroy(plan)

  contains

    logical function planned(status)
      integer, intent(in) :: status
      planned = status == LACUNA_SUCCESS
      if (planned) then
        call lacuna_destroy(plan)
        call must(lacuna_spmv_plan_create(a, plan))
        call lacuna_destroy(a)
      else
        call refused(status, LACUNA_ERROR_NOT_BUILT, 'LACUNA_TYPES')
      end if
    end function
  end subroutine
end module checks

program module_test
  use checks
  implicit none
  type(lacuna_matrix) :: a
  character(16) :: text
  integer :: number

  number = lacuna_version_number()
  write (text, '(i0, 2(".", i0))') number/10000, mod(number/100, 100), mod(number, 100)
  call expect(lacuna_version_string() == trim(text), 'the version')
  call refused(lacuna_initialize(lacuna_settings(choose_device=1, device=-2)), LACUNA_ERROR_ARGUMENT, 'device is -2')
  call must(lacuna_initialize(lacuna_settings(threads=2)))

  call refused(lacuna_matrix_create(3, 3, offsets - 1, columns - 1, values, a), LACUNA_ERROR_STRUCTURE, 'base be 0')
  call must(lacuna_matrix_create(3_c_int64_t, 3, offsets, columns, values, a))
  call check_vectors(a)
  call check_products(a)
  call check_solver(a)
  call lacuna_destroy(a)
  call check_own_parts()
  call check_other_types()
  call must(lacuna_set_pool_limit(2_c_int64_t**32))
  call must(lacuna_release_pool())
  call must(lacuna_finalize())
  if (failures > 0) error stop 1
end program module_test
