/* A made-up function with a block of its own, for measuring what counting and timing a call cost. */
#ifndef IFLAME_REHEARSAL_H
#define IFLAME_REHEARSAL_H

#include "runtime/state/thread.h"

/* Has its calls count on `node`, a child of the root of a scratch thread that the caller has put in place. */
void iflame_rehearsal_start(struct thread *thread, struct node *node);

/* Does in C what the code of a pass does around a call of a function that has a timer. */
void iflame_rehearse_call(void);

#endif
