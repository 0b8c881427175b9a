program driver
  use kernels
#ifdef IFLAME_ENABLED
  call sweep()
#endif
end program
