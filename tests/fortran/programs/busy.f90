! Spends some time in each kind of procedure.
module work
  implicit none
  private
  public :: step
contains
  subroutine step(x)
    real(8), intent(inout) :: x
    call inner()
    call hidden(x)
  contains
    subroutine inner()
      integer :: i
      do i = 1, 300000
        x = sqrt(x + i)
      end do
    end subroutine
  end subroutine

  subroutine hidden(x)
    real(8), intent(inout) :: x
    integer :: i
    do i = 1, 300000
      x = sqrt(x + 2 * i)
    end do
  end subroutine
end module

subroutine outer(x)
  real(8) :: x
  !$omp parallel num_threads(1)
  do i = 1, 300000
    x = sqrt(x + 3 * i)
  end do
  !$omp end parallel
end

program busy
  use work
  real(8) :: x = 1
  do k = 1, 20
    call step(x)
    call outer(x)
    !$omp parallel num_threads(1)
    do i = 1, 300000
      x = sqrt(x + 4 * i)
    end do
    !$omp end parallel
  end do
  print *, x
end
