! Calls procedures from each kind of OpenMP construct, on three threads.
module kernels
  implicit none
contains
  integer function in_loop(i)
    integer, intent(in) :: i
    in_loop = i
  end function

  subroutine in_task(total)
    integer, intent(inout) :: total
    !$omp atomic
    total = total + 1
  end subroutine

  elemental real function in_workshare(x)
    real, intent(in) :: x
    in_workshare = x + 1
  end function

  real function in_simd(x)
    !$omp declare simd
    real, value :: x
    in_simd = x + 1
  end function
end module

program parallel
  use kernels
  implicit none
  integer :: i, total
  real :: row(999)

  total = 0
  row = 0
  !$omp parallel do num_threads(3) reduction(+:total)
  do i = 1, 1000
    total = total + in_loop(i)
  end do
  call spawn()
  !$omp parallel workshare num_threads(3)
  row = in_workshare(row)
  !$omp end parallel workshare
  !$omp simd
  do i = 1, 501
    row(i) = in_simd(row(i))
  end do
  print '(i0, 1x, f0.0)', total, sum(row)

contains

  subroutine spawn()
    integer :: k
    !$omp parallel num_threads(3)
    !$omp single
    do k = 1, 20
      !$omp task
      call in_task(total)
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel
  end subroutine
end program
