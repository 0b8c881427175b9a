! Heat spreads along a tube and drives a reaction. Each MPI rank has one stretch of the tube, and its OpenMP
! threads share that stretch's cells. Two things are out of balance:
!
!  - Rank 1 has a finer mesh, and so needs more diffusion steps than the others.
!  - The last third of each stretch is packed with catalyst, where a reaction takes more iterations. A static
!    schedule gives all those cells to one thread.
module solver
  implicit none
  private
  public :: cells, diffuse, react

  integer, parameter :: cells = 600, rings = 2000

contains

  subroutine smooth(rings_of_cell)
    real(8), intent(inout) :: rings_of_cell(rings)
    integer :: ring
    do ring = 2, rings - 1
      rings_of_cell(ring) = 0.5d0 * rings_of_cell(ring) + 0.25d0 * (rings_of_cell(ring - 1) + rings_of_cell(ring + 1))
    end do
  end subroutine

  subroutine diffuse(heat, steps)
    real(8), intent(inout) :: heat(cells)
    integer, intent(in) :: steps
    real(8) :: profile(rings)
    integer :: cell, step
    !$omp parallel do schedule(static) private(profile, step)
    do cell = 1, cells
      profile = heat(cell)
      profile(rings) = 1
      do step = 1, steps
        call smooth(profile)
      end do
      heat(cell) = sum(profile) / rings
    end do
  end subroutine

  function equilibrium(heat, iterations) result(share)
    real(8), intent(in) :: heat
    integer, intent(in) :: iterations
    real(8) :: share
    integer :: iteration
    share = 0.5d0
    do iteration = 1, iterations
      share = 1 / (1 + heat * share)
    end do
  end function

  subroutine react(heat)
    real(8), intent(inout) :: heat(cells)
    integer :: cell
    !$omp parallel do schedule(static)
    do cell = 1, cells
      heat(cell) = heat(cell) + 0.01d0 * equilibrium(heat(cell), merge(10000, 300, cell > 2 * cells / 3))
    end do
  end subroutine

end module

program reactor
  use mpi
  use solver
  implicit none
  real(8) :: heat(cells), total
  integer :: rank, provided, error, round

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  heat = 2
  do round = 1, 10
    call diffuse(heat, merge(8, 1, rank == 1))
    call react(heat)
    call MPI_Allreduce(sum(heat), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print '(a, f0.3)', 'Heat in the tube: ', total
  call MPI_Finalize(error)
end program
