! The arguments of the calls that create a matrix over MPI.
module lacuna_mpi_arguments
  use, intrinsic :: iso_c_binding
  use lacuna
  use lacuna_bindings, only: widened, given_or
  implicit none
  private
  public :: described, widened, given_or

  ! The MPI standard fixes this definition, and Fortran takes two such types with BIND(C) for the same. So this module
  ! needs none of MPI's, which each compiler would have to have its own of.
  type, bind(c), public :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

contains

  ! An array of any other type, or one with gaps, gives a description that the call refuses.
  type(lacuna_array) function described(elements) result(array)
    class(*), intent(in), target :: elements(:)
    array = lacuna_array()
    select type (elements)
    type is (integer(c_int32_t))
      array = lacuna_host_array(elements)
    type is (integer(c_int64_t))
      array = lacuna_host_array(elements)
    type is (real(c_float))
      array = lacuna_host_array(elements)
    type is (real(c_double))
      array = lacuna_host_array(elements)
    type is (complex(c_float_complex))
      array = lacuna_host_array(elements)
    type is (complex(c_double_complex))
      array = lacuna_host_array(elements)
    end select
  end function
end module lacuna_mpi_arguments
