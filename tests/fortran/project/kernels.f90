module kernels
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    integer(c_int) function from_c(i) bind(C)
      import
      integer(c_int), value :: i
    end function
  end interface
contains
  integer function cell(i)
    integer, intent(in) :: i
    cell = from_c(i)
  end function

  subroutine sweep() bind(C)
    integer :: i, total
    total = 0
    !$omp parallel do num_threads(2) reduction(+:total)
    do i = 1, 10
      total = total + cell(i)
    end do
    print '(i0)', total
  end subroutine
end module
