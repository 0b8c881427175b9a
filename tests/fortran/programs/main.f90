program Heat
  use solver
  implicit none
  real, external :: half_of
  real :: x, row(100)
  integer :: i, n

  x = 0
  call step(x)
  call relax(x)
  call exported(x)
  call push(x, *10)
  error stop 'no alternate return'
10 call peek(x, *20)
  error stop 'no alternate return'
20 call apply(half_of, x)

  row = x
  row = twice(row)
  do concurrent (i = 1:50)
    row(i) = twice(row(i))
  end do
  ! A plain build calls this pure function once.
  n = 0
  do i = 1, 7
    n = n + square(3)
  end do
  n = n + depth(2)
  call inner()
  print '(f0.1, 1x, i0)', sum(row) + x, n

contains

  subroutine inner()
    class(Grid), allocatable :: first, second
    allocate(first)
    first%cells = [1.0, 2.0]
    allocate(second, source=first)
    x = x + second%total()
  end subroutine
end program
