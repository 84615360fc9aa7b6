! Lacuna for Fortran 2008: the C API of <lacuna/lacuna.h>, under the same names, with Fortran's arrays and optional
! arguments. A program uses this module alone.
module lacuna
  use lacuna_types
  use lacuna_calls
  use lacuna_float_calls
  use lacuna_double_calls
  use lacuna_complex_float_calls
  use lacuna_complex_double_calls
  implicit none
  private :: lacuna_object
end module lacuna
