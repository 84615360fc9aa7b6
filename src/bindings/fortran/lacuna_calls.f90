! The calls that do not depend on the scalar type. A function returns a status, unless its name asks for a value.
module lacuna_calls
  use lacuna_bindings
  implicit none
  private

  public :: lacuna_error_message, lacuna_error_row, lacuna_version_number, lacuna_version_string
  public :: lacuna_initialize, lacuna_finalize, lacuna_host_array, lacuna_device_array, lacuna_destroy
  public :: lacuna_release_pool, lacuna_set_pool_limit
  public :: lacuna_matrix_create, lacuna_matrix_wrap, lacuna_matrix_update_values
  public :: lacuna_matrix_get_info, lacuna_matrix_get_pattern, lacuna_matrix_get_values
  public :: lacuna_spmv_plan_create, lacuna_spmv_plan_apply, lacuna_gauss_seidel_plan_create, lacuna_gauss_seidel_plan_sweep
  public :: lacuna_triangular_plan_create, lacuna_triangular_plan_apply
  public :: lacuna_spgemm, lacuna_spgemm_plan_create, lacuna_spgemm_plan_update_values
  public :: lacuna_solver_create, lacuna_solver_create_from_config, lacuna_solver_solve, lacuna_solver_solve_several
  public :: lacuna_solver_create_matrix_free, lacuna_solver_config, lacuna_solver_explanation
  public :: lacuna_preconditioner_plan_create, lacuna_preconditioner_plan_apply

  ! These take a lacuna_array here. The modules of the scalar types add the forms that take Fortran's arrays.
  interface lacuna_host_array
    module procedure host_int32, host_int64
  end interface
  interface lacuna_matrix_create
    module procedure create_matrix
  end interface
  interface lacuna_matrix_update_values
    module procedure set_values
  end interface
  interface lacuna_matrix_get_pattern
    module procedure get_pattern, get_pattern_32, get_pattern_64_32, get_pattern_64
  end interface
  interface lacuna_matrix_get_values
    module procedure get_values
  end interface
  interface lacuna_spmv_plan_apply
    module procedure multiply_real, multiply_complex
  end interface
  interface lacuna_gauss_seidel_plan_sweep
    module procedure sweep
  end interface
  interface lacuna_triangular_plan_apply
    module procedure solve_triangle
  end interface
  interface lacuna_solver_solve
    module procedure solve
  end interface
  interface lacuna_solver_solve_several
    module procedure solve_several
  end interface
  interface lacuna_preconditioner_plan_apply
    module procedure precondition
  end interface

contains

  function lacuna_error_message() result(text)
    character(:), allocatable :: text
    text = text_at(c_error_message())
  end function

  function lacuna_version_string() result(text)
    character(:), allocatable :: text
    text = text_at(c_version_string())
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(address, characters, [c_strlen(address)])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

  integer function lacuna_initialize(settings) result(status)
    type(lacuna_settings), intent(in), optional :: settings
    type(lacuna_settings) :: chosen
    if (present(settings)) chosen = settings
    status = c_initialize(chosen)
  end function

  ! As a pointer, the argument must be a TARGET and is never a temporary copy. One with gaps gives an array that every
  ! call refuses.
  type(lacuna_array) function host_int32(elements) result(array)
    integer(c_int32_t), intent(in), pointer :: elements(:)
    array = lacuna_array(c_null_ptr, size(elements, kind=c_int64_t), LACUNA_INT32, LACUNA_HOST)
    if (array%size > 0) array%data = start_of(c_loc(elements(lbound(elements, 1))), &
                                              c_loc(elements(ubound(elements, 1))), array%size, storage_size(elements))
  end function

  type(lacuna_array) function host_int64(elements) result(array)
    integer(c_int64_t), intent(in), pointer :: elements(:)
    array = lacuna_array(c_null_ptr, size(elements, kind=c_int64_t), LACUNA_INT64, LACUNA_HOST)
    if (array%size > 0) array%data = start_of(c_loc(elements(lbound(elements, 1))), &
                                              c_loc(elements(ubound(elements, 1))), array%size, storage_size(elements))
  end function

  type(lacuna_array) function lacuna_device_array(type, data, size) result(array)
    integer(c_int), intent(in) :: type
    type(c_ptr), intent(in) :: data
    class(*), intent(in) :: size
    array = lacuna_array(data, widened(size), type, LACUNA_DEVICE)
  end function

  ! Unless they are given, the base is 1 and the space is LACUNA_DEVICE.
  integer function create_matrix(rows, cols, offsets, columns, values, matrix, base, space) result(status)
    class(*), intent(in) :: rows, cols
    type(lacuna_array), intent(in) :: offsets, columns, values
    type(lacuna_matrix), intent(inout) :: matrix
    integer(c_int), intent(in), optional :: base, space
    status = c_matrix_create(widened(rows), widened(cols), given_or(base, 1), offsets, columns, values, &
                             given_or(space, LACUNA_DEVICE), matrix%handle)
  end function

  ! It takes no Fortran arrays, of which the compiler might pass a copy.
  integer function lacuna_matrix_wrap(rows, cols, offsets, columns, values, matrix, base) result(status)
    class(*), intent(in) :: rows, cols
    type(lacuna_array), intent(in) :: offsets, columns, values
    type(lacuna_matrix), intent(inout) :: matrix
    integer(c_int), intent(in), optional :: base
    status = c_matrix_wrap(widened(rows), widened(cols), given_or(base, 1), offsets, columns, values, matrix%handle)
  end function

  integer function set_values(matrix, values) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    type(lacuna_array), intent(in) :: values
    status = c_matrix_update_values(matrix%handle, values)
  end function

  integer function lacuna_matrix_get_info(matrix, info) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    type(lacuna_matrix_info), intent(inout) :: info
    status = c_matrix_get_info(matrix%handle, info)
  end function

  integer function get_pattern(matrix, offsets, columns) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    type(lacuna_array), intent(in) :: offsets, columns
    status = c_matrix_get_pattern(matrix%handle, offsets, columns)
  end function

  integer function get_pattern_32(matrix, offsets, columns) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    integer(c_int32_t), intent(inout), target, contiguous :: offsets(:)
    integer(c_int32_t), intent(inout), target, contiguous :: columns(:)
    status = get_pattern(matrix, lacuna_host_array(offsets), lacuna_host_array(columns))
  end function

  integer function get_pattern_64_32(matrix, offsets, columns) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    integer(c_int64_t), intent(inout), target, contiguous :: offsets(:)
    integer(c_int32_t), intent(inout), target, contiguous :: columns(:)
    status = get_pattern(matrix, lacuna_host_array(offsets), lacuna_host_array(columns))
  end function

  integer function get_pattern_64(matrix, offsets, columns) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    integer(c_int64_t), intent(inout), target, contiguous :: offsets(:)
    integer(c_int64_t), intent(inout), target, contiguous :: columns(:)
    status = get_pattern(matrix, lacuna_host_array(offsets), lacuna_host_array(columns))
  end function

  integer function get_values(matrix, values) result(status)
    type(lacuna_matrix), intent(in) :: matrix
    type(lacuna_array), intent(in) :: values
    status = c_matrix_get_values(matrix%handle, values)
  end function

  integer function lacuna_spmv_plan_create(a, plan, options) result(status)
    type(lacuna_matrix), intent(in) :: a
    type(lacuna_spmv_plan), intent(inout) :: plan
    type(lacuna_spmv_options), intent(in), optional :: options
    type(lacuna_spmv_options) :: chosen
    if (present(options)) chosen = options
    status = c_spmv_plan_create(a%handle, chosen, plan%handle)
  end function

  integer function multiply_real(plan, alpha, x, beta, y) result(status)
    type(lacuna_spmv_plan), intent(in) :: plan
    real(c_double), intent(in) :: alpha, beta
    type(lacuna_array), intent(in) :: x, y
    status = c_spmv_plan_apply(plan%handle, alpha, x, beta, y)
  end function

  integer function multiply_complex(plan, alpha, x, beta, y) result(status)
    type(lacuna_spmv_plan), intent(in) :: plan
    complex(c_double_complex), intent(in) :: alpha, beta
    type(lacuna_array), intent(in) :: x, y
    status = c_spmv_plan_apply_complex(plan%handle, c_complex(real(alpha), aimag(alpha)), x, &
                                       c_complex(real(beta), aimag(beta)), y)
  end function

  integer function lacuna_gauss_seidel_plan_create(a, plan, options) result(status)
    type(lacuna_matrix), intent(in) :: a
    type(lacuna_gauss_seidel_plan), intent(inout) :: plan
    type(lacuna_gauss_seidel_options), intent(in), optional :: options
    type(lacuna_gauss_seidel_options) :: chosen
    if (present(options)) chosen = options
    status = c_gauss_seidel_plan_create(a%handle, chosen, plan%handle)
  end function

  integer function sweep(plan, b, x) result(status)
    type(lacuna_gauss_seidel_plan), intent(in) :: plan
    type(lacuna_array), intent(in) :: b, x
    status = c_gauss_seidel_plan_sweep(plan%handle, b, x)
  end function

  integer function lacuna_triangular_plan_create(a, triangle, plan, options) result(status)
    type(lacuna_matrix), intent(in) :: a
    integer(c_int), intent(in) :: triangle
    type(lacuna_triangular_plan), intent(inout) :: plan
    type(lacuna_triangular_options), intent(in), optional :: options
    type(lacuna_triangular_options) :: chosen
    if (present(options)) chosen = options
    status = c_triangular_plan_create(a%handle, triangle, chosen, plan%handle)
  end function

  integer function solve_triangle(plan, b, x) result(status)
    type(lacuna_triangular_plan), intent(in) :: plan
    type(lacuna_array), intent(in) :: b, x
    status = c_triangular_plan_apply(plan%handle, b, x)
  end function

  integer function lacuna_spgemm(a, b, c, options) result(status)
    type(lacuna_matrix), intent(in) :: a, b
    type(lacuna_matrix), intent(inout) :: c
    type(lacuna_spgemm_options), intent(in), optional :: options
    type(lacuna_spgemm_options) :: chosen
    if (present(options)) chosen = options
    status = c_spgemm(a%handle, b%handle, chosen, c%handle)
  end function

  integer function lacuna_spgemm_plan_create(a, b, c, plan, options) result(status)
    type(lacuna_matrix), intent(in) :: a, b
    type(lacuna_matrix), intent(inout) :: c
    type(lacuna_spgemm_plan), intent(inout) :: plan
    type(lacuna_spgemm_options), intent(in), optional :: options
    type(lacuna_spgemm_options) :: chosen
    if (present(options)) chosen = options
    status = c_spgemm_plan_create(a%handle, b%handle, chosen, c%handle, plan%handle)
  end function

  integer function lacuna_spgemm_plan_update_values(plan) result(status)
    type(lacuna_spgemm_plan), intent(in) :: plan
    status = c_spgemm_plan_update_values(plan%handle)
  end function

  integer function lacuna_solver_create(a, method, preconditioner, solver, options) result(status)
    type(lacuna_matrix), intent(in) :: a
    integer(c_int), intent(in) :: method, preconditioner
    type(lacuna_solver), intent(inout) :: solver
    type(lacuna_solver_options), intent(in), optional :: options
    type(lacuna_solver_options) :: chosen
    if (present(options)) chosen = options
    status = c_solver_create(a%handle, method, preconditioner, chosen, solver%handle)
  end function

  integer function lacuna_solver_create_from_config(a, config, solver, options) result(status)
    type(lacuna_matrix), intent(in) :: a
    character(*), intent(in) :: config
    type(lacuna_solver), intent(inout) :: solver
    type(lacuna_solver_options), intent(in), optional :: options
    type(lacuna_solver_options) :: chosen
    if (present(options)) chosen = options
    status = c_solver_create_from_config(a%handle, config // c_null_char, chosen, solver%handle)
  end function

  ! A matrix p that was never created stands for none.
  integer function lacuna_solver_create_matrix_free(a, p, config, solver, options) result(status)
    type(lacuna_operator), intent(in) :: a
    type(lacuna_matrix), intent(in) :: p
    character(*), intent(in) :: config
    type(lacuna_solver), intent(inout) :: solver
    type(lacuna_solver_options), intent(in), optional :: options
    type(lacuna_solver_options) :: chosen
    if (present(options)) chosen = options
    status = c_solver_create_matrix_free(a, p%handle, config // c_null_char, chosen, solver%handle)
  end function

  integer function lacuna_preconditioner_plan_create(a, config, plan, options) result(status)
    type(lacuna_matrix), intent(in) :: a
    character(*), intent(in) :: config
    type(lacuna_preconditioner_plan), intent(inout) :: plan
    type(lacuna_solver_options), intent(in), optional :: options
    type(lacuna_solver_options) :: chosen
    if (present(options)) chosen = options
    status = c_preconditioner_plan_create(a%handle, config // c_null_char, chosen, plan%handle)
  end function

  integer function precondition(plan, b, x) result(status)
    type(lacuna_preconditioner_plan), intent(in) :: plan
    type(lacuna_array), intent(in) :: b, x
    status = c_preconditioner_plan_apply(plan%handle, b, x)
  end function

  function lacuna_solver_config(solver) result(text)
    type(lacuna_solver), intent(in) :: solver
    character(:), allocatable :: text
    text = text_at(c_solver_config(solver%handle))
  end function

  function lacuna_solver_explanation(solver) result(text)
    type(lacuna_solver), intent(in) :: solver
    character(:), allocatable :: text
    text = text_at(c_solver_explanation(solver%handle))
  end function

  integer function solve(solver, b, x, result) result(status)
    type(lacuna_solver), intent(in) :: solver
    type(lacuna_array), intent(in) :: b, x
    type(lacuna_solve_result), intent(inout), optional :: result
    type(lacuna_solve_result) :: found
    if (present(result)) found = result
    status = c_solver_solve(solver%handle, b, x, found)
    if (present(result)) result = found
  end function

  integer function solve_several(solver, count, b, x, results) result(status)
    type(lacuna_solver), intent(in) :: solver
    integer, intent(in) :: count
    type(lacuna_array), intent(in) :: b, x
    type(lacuna_solve_result), intent(inout), optional :: results(count)
    type(lacuna_solve_result) :: found(count)
    if (present(results)) found = results
    status = c_solver_solve_several(solver%handle, count, b, x, found)
    if (present(results)) results = found
  end function

  subroutine lacuna_destroy(object)
    class(lacuna_object), intent(inout) :: object
    select type (object)
    type is (lacuna_matrix)
      call c_matrix_destroy(object%handle)
    type is (lacuna_spmv_plan)
      call c_spmv_plan_destroy(object%handle)
    type is (lacuna_gauss_seidel_plan)
      call c_gauss_seidel_plan_destroy(object%handle)
    type is (lacuna_triangular_plan)
      call c_triangular_plan_destroy(object%handle)
    type is (lacuna_spgemm_plan)
      call c_spgemm_plan_destroy(object%handle)
    type is (lacuna_solver)
      call c_solver_destroy(object%handle)
    type is (lacuna_preconditioner_plan)
      call c_preconditioner_plan_destroy(object%handle)
    end select
    object%handle = c_null_ptr
  end subroutine
end module lacuna_calls
