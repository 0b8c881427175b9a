/* A CPU-time timer's signal is sent on the way back to user code, where it cannot end a wait. But
 * io_uring_enter does that pending work early, and then fails with EINTR. */
#ifndef IFLAME_CUT_WAITS_H
#define IFLAME_CUT_WAITS_H

#include <stdint.h>
#include <ucontext.h>

/* For the handler of such a signal that has followed a system call. If the signal alone has made it fail, it
 * returns 0 instead, which tells the program to look for completions and wait again. */
void iflame_hide_cut_wait(ucontext_t *context, uint64_t signal_bit);

#endif
