! Each kind of procedure that a module can have. main.f90 calls them.
module Solver
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: Grid, step, relax, twice, square, depth, exported

  type :: Grid
    real, allocatable :: cells(:)
  contains
    procedure :: total
    final :: release
  end type

  interface
    module subroutine relax(x)
      real, intent(inout) :: x
    end subroutine
  end interface

contains

  subroutine Step(x)
    real, intent(inout) :: x
    integer :: i
    do i = 1, 3
      call inner()
    end do
  contains
    subroutine inner()
      call hidden(x)
    end subroutine
  end subroutine

  subroutine hidden(x)
    real, intent(inout) :: x
    x = x + 1
  end subroutine

  elemental real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end function

  pure integer function square(n)
    integer, value :: n
    square = n * n
  end function

  recursive integer function depth(n) result(levels)
    integer, intent(in) :: n
    levels = 1
    if (n > 1) levels = depth(n - 1) + 1
  end function

  subroutine exported(x) bind(C, name="Solver_Export")
    real(c_float), intent(inout) :: x
    x = x + 1
  end subroutine

  real function total(self)
    class(Grid), intent(in) :: self
    total = sum(self%cells)
  end function

  subroutine release(self)
    type(Grid), intent(inout) :: self
    if (allocated(self%cells)) deallocate(self%cells)
  end subroutine
end module

submodule (solver) details
contains
  module subroutine relax(x)
    real, intent(inout) :: x
    call left(x)
    call right(x)
    call right(x)
  end subroutine

  subroutine left(x)
    real, intent(inout) :: x
    x = x + 1
  end subroutine

  subroutine right(x)
    real, intent(inout) :: x
    x = x + 2
  end subroutine
end submodule
