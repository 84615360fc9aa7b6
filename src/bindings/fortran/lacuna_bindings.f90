! The functions of <lacuna/lacuna.h>, with c_ in place of lacuna_ where Fortran needs a wrapper.
module lacuna_bindings
  use, intrinsic :: iso_c_binding
  use lacuna_types
  implicit none

  type, bind(c) :: c_complex
    real(c_double) :: real, imaginary
  end type

  ! The signatures that several functions have.
  abstract interface
    type(c_ptr) function library_text() bind(c)
      import
    end function
    type(c_ptr) function solver_text(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function
    integer(c_int) function with_values(matrix, values) bind(c)
      import
      type(c_ptr), value :: matrix
      type(lacuna_array), value :: values
    end function
    integer(c_int) function with_two_arrays(handle, first, second) bind(c)
      import
      type(c_ptr), value :: handle
      type(lacuna_array), value :: first, second
    end function
    integer(c_int) function from_config(a, config, options, handle) bind(c)
      import
      type(c_ptr), value :: a
      character(kind=c_char), intent(in) :: config(*)
      type(lacuna_solver_options), intent(in) :: options
      type(c_ptr), intent(inout) :: handle
    end function
    subroutine destructor(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface

  procedure(library_text), bind(c, name='lacuna_error_message') :: c_error_message
  procedure(library_text), bind(c, name='lacuna_version_string') :: c_version_string
  procedure(solver_text), bind(c, name='lacuna_solver_config') :: c_solver_config
  procedure(solver_text), bind(c, name='lacuna_solver_explanation') :: c_solver_explanation
  procedure(with_values), bind(c, name='lacuna_matrix_update_values') :: c_matrix_update_values
  procedure(with_values), bind(c, name='lacuna_matrix_get_values') :: c_matrix_get_values
  procedure(with_two_arrays), bind(c, name='lacuna_matrix_get_pattern') :: c_matrix_get_pattern
  procedure(with_two_arrays), bind(c, name='lacuna_gauss_seidel_plan_sweep') :: c_gauss_seidel_plan_sweep
  procedure(with_two_arrays), bind(c, name='lacuna_triangular_plan_apply') :: c_triangular_plan_apply
  procedure(with_two_arrays), bind(c, name='lacuna_preconditioner_plan_apply') :: c_preconditioner_plan_apply
  procedure(from_config), bind(c, name='lacuna_solver_create_from_config') :: c_solver_create_from_config
  procedure(from_config), bind(c, name='lacuna_preconditioner_plan_create') :: c_preconditioner_plan_create
  procedure(destructor), bind(c, name='lacuna_preconditioner_plan_destroy') :: c_preconditioner_plan_destroy
  procedure(destructor), bind(c, name='lacuna_matrix_destroy') :: c_matrix_destroy
  procedure(destructor), bind(c, name='lacuna_spmv_plan_destroy') :: c_spmv_plan_destroy
  procedure(destructor), bind(c, name='lacuna_gauss_seidel_plan_destroy') :: c_gauss_seidel_plan_destroy
  procedure(destructor), bind(c, name='lacuna_triangular_plan_destroy') :: c_triangular_plan_destroy
  procedure(destructor), bind(c, name='lacuna_spgemm_plan_destroy') :: c_spgemm_plan_destroy
  procedure(destructor), bind(c, name='lacuna_solver_destroy') :: c_solver_destroy

  interface
    integer(c_int64_t) function lacuna_error_row() bind(c, name='lacuna_error_row')
      import
    end function
    integer(c_int) function lacuna_version_number() bind(c, name='lacuna_version_number')
      import
    end function
    integer(c_int) function c_initialize(settings) bind(c, name='lacuna_initialize')
      import
      type(lacuna_settings), intent(in) :: settings
    end function
    integer(c_int) function lacuna_finalize() bind(c, name='lacuna_finalize')
      import
    end function
    integer(c_int) function lacuna_release_pool() bind(c, name='lacuna_release_pool')
      import
    end function
    integer(c_int) function lacuna_set_pool_limit(bytes) bind(c, name='lacuna_set_pool_limit')
      import
      integer(c_int64_t), value :: bytes
    end function
    integer(c_int) function c_matrix_create(rows, cols, base, offsets, columns, values, space, matrix) &
        bind(c, name='lacuna_matrix_create')
      import
      integer(c_int64_t), value :: rows, cols
      integer(c_int), value :: base, space
      type(lacuna_array), value :: offsets, columns, values
      type(c_ptr), intent(inout) :: matrix
    end function
    integer(c_int) function c_matrix_wrap(rows, cols, base, offsets, columns, values, matrix) &
        bind(c, name='lacuna_matrix_wrap')
      import
      integer(c_int64_t), value :: rows, cols
      integer(c_int), value :: base
      type(lacuna_array), value :: offsets, columns, values
      type(c_ptr), intent(inout) :: matrix
    end function
    integer(c_int) function c_matrix_get_info(matrix, info) bind(c, name='lacuna_matrix_get_info')
      import
      type(c_ptr), value :: matrix
      type(lacuna_matrix_info), intent(inout) :: info
    end function
    integer(c_int) function c_spmv_plan_create(a, options, plan) bind(c, name='lacuna_spmv_plan_create')
      import
      type(c_ptr), value :: a
      type(lacuna_spmv_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_spmv_plan_apply(plan, alpha, x, beta, y) bind(c, name='lacuna_spmv_plan_apply')
      import
      type(c_ptr), value :: plan
      real(c_double), value :: alpha, beta
      type(lacuna_array), value :: x, y
    end function
    integer(c_int) function c_spmv_plan_apply_complex(plan, alpha, x, beta, y) &
        bind(c, name='lacuna_spmv_plan_apply_complex')
      import
      type(c_ptr), value :: plan
      type(c_complex), value :: alpha, beta
      type(lacuna_array), value :: x, y
    end function
    integer(c_int) function c_gauss_seidel_plan_create(a, options, plan) bind(c, name='lacuna_gauss_seidel_plan_create')
      import
      type(c_ptr), value :: a
      type(lacuna_gauss_seidel_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_triangular_plan_create(a, triangle, options, plan) &
        bind(c, name='lacuna_triangular_plan_create')
      import
      type(c_ptr), value :: a
      integer(c_int), value :: triangle
      type(lacuna_triangular_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_spgemm(a, b, options, c) bind(c, name='lacuna_spgemm')
      import
      type(c_ptr), value :: a, b
      type(lacuna_spgemm_options), intent(in) :: options
      type(c_ptr), intent(inout) :: c
    end function
    integer(c_int) function c_spgemm_plan_create(a, b, options, c, plan) bind(c, name='lacuna_spgemm_plan_create')
      import
      type(c_ptr), value :: a, b
      type(lacuna_spgemm_options), intent(in) :: options
      type(c_ptr), intent(inout) :: c, plan
    end function
    integer(c_int) function c_spgemm_plan_update_values(plan) bind(c, name='lacuna_spgemm_plan_update_values')
      import
      type(c_ptr), value :: plan
    end function
    integer(c_int) function c_solver_create(a, method, preconditioner, options, solver) &
        bind(c, name='lacuna_solver_create')
      import
      type(c_ptr), value :: a
      integer(c_int), value :: method, preconditioner
      type(lacuna_solver_options), intent(in) :: options
      type(c_ptr), intent(inout) :: solver
    end function
    integer(c_int) function c_solver_create_matrix_free(a, p, config, options, solver) &
        bind(c, name='lacuna_solver_create_matrix_free')
      import
      type(lacuna_operator), intent(in) :: a
      type(c_ptr), value :: p
      character(kind=c_char), intent(in) :: config(*)
      type(lacuna_solver_options), intent(in) :: options
      type(c_ptr), intent(inout) :: solver
    end function
    integer(c_int) function c_solver_solve(solver, b, x, result) bind(c, name='lacuna_solver_solve')
      import
      type(c_ptr), value :: solver
      type(lacuna_array), value :: b, x
      type(lacuna_solve_result), intent(inout) :: result
    end function
    integer(c_int) function c_solver_solve_several(solver, count, b, x, results) bind(c, name='lacuna_solver_solve_several')
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: count
      type(lacuna_array), value :: b, x
      type(lacuna_solve_result), intent(inout) :: results(*)
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! An integer of either width. Anything else becomes a size that is refused.
  integer(c_int64_t) function widened(number)
    class(*), intent(in) :: number
    widened = -1
    select type (number)
    type is (integer(c_int32_t))
      widened = number
    type is (integer(c_int64_t))
      widened = number
    end select
  end function

  integer(c_int) function given_or(given, default)
    integer(c_int), intent(in), optional :: given
    integer(c_int), intent(in) :: default
    given_or = default
    if (present(given)) given_or = given
  end function

  ! The address by which C knows an array, or null if it has gaps. IS_CONTIGUOUS can miss those between components.
  type(c_ptr) function start_of(first, last, count, bits)
    type(c_ptr), intent(in) :: first, last
    integer(c_int64_t), intent(in) :: count
    integer, intent(in) :: bits
    start_of = c_null_ptr
    if (transfer(last, 0_c_intptr_t) - transfer(first, 0_c_intptr_t) == (count - 1)*(bits/8)) start_of = first
  end function
end module lacuna_bindings
