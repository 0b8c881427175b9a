! Rank 0 calls work once, and rank 1 three times. BINDINGS is the module to use.
program ranks
  use BINDINGS
  implicit none
  integer :: rank, error, i
  real(8) :: x = 1

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 1 + 2 * rank
    call work()
  end do
  call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
contains
  subroutine work()
    x = x + 1
  end subroutine
end program
