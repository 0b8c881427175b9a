/* Each block has a word for the latest of its calls that may wait; see runtime/pass_abi.h. These are safe in
 * a signal handler. */
#ifndef IFLAME_SAMPLE_LAST_CALL_H
#define IFLAME_SAMPLE_LAST_CALL_H

#include "runtime/state/thread.h"

/* For a position at which the thread has been found running. Unless it is within its block's last call, that
 * call is over, and must not be blamed if the thread is later found to stand still. */
void iflame_last_call_review(const struct thread *thread, const struct pass_slot *position);

/* Where the call leads that a position is for, if it is through a pointer. Else 0. */
uintptr_t iflame_last_call_target(const struct thread *thread, const struct pass_slot *position);

#endif
