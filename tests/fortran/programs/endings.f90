! Ends in the way that its argument names, two calls deep.
program endings
  character(9) :: how
  call get_command_argument(1, how)
  call finish()
  error stop 'it goes on'
contains
  subroutine finish()
    integer :: row(3)
    if (how == 'stop') stop 3
    if (how == 'error') error stop 4
    if (how == 'abort') call abort()
    row(len_trim(how)) = 1
  end subroutine
end program
