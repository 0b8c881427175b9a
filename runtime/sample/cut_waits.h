/* Keeps the sampler's signal from changing how a wait ends.
 *
 * A CPU-time timer's signal is sent on the way back to user code, where it cannot begin to end a wait. But if
 * a signal of the program's ends one, the kernel may deliver the sampler's first. It then restarts the call
 * by the wrong handler's flags, and takes back the mask that the call had set. And io_uring_enter sends the
 * signal early, and fails with EINTR.
 *
 * All of these are for a signal handler, and take its third argument. */
#ifndef IFLAME_CUT_WAITS_H
#define IFLAME_CUT_WAITS_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

bool iflame_follows_system_call(const ucontext_t *context);

/* Whether the signal has ended a call that waits under a mask of its own, such as ppoll, and that mask. */
bool iflame_mask_of_wait(const ucontext_t *context, uint64_t *mask);

/* For the timer's signal. Makes the system call that it has met, if any, end as it would have without it. */
void iflame_mend_cut_wait(ucontext_t *context, uint64_t signal_bit);

#endif
