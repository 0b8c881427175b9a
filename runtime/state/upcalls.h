/* The only calls that go up the runtime's layers. process/ defines them.
 *
 * Any layer may find that it has rare work to do, or that its thread has not been set up. Either needs all
 * the layers: the sampler's news must be stored first, and a forked child must be given its trace. */
#ifndef IFLAME_STATE_UPCALLS_H
#define IFLAME_STATE_UPCALLS_H

#include "runtime/system/kernel.h"

struct thread;

/* Bookkeeping is the runtime's rare work, such as making a node. It is too long to leave open to signal
 * handlers, so it blocks them. Its time goes to no function: the thread's clock stands still meanwhile, and
 * the sampler looks away. It can nest. */
struct bookkeeping {
    struct signal_set mask;
};

void iflame_bookkeeping_begin(struct bookkeeping *work);
void iflame_bookkeeping_end(const struct bookkeeping *work);

/* The start of bookkeeping in two steps, for a caller that must mend the shadow stack between them. */
void iflame_bookkeeping_begin_uncollected(struct bookkeeping *work);
void iflame_bookkeeping_collect(struct thread *thread);

/* The calling thread, settled and ready to record; NULL if its calls are not to be recorded, or cannot be.
 * `first_function` is the one being entered, or 0. Safe in a hook. */
struct thread *iflame_thread_ready(uintptr_t first_function);
/* The same, but NULL for a thread that has made no call yet. */
struct thread *iflame_thread_if_started(void);

/* After a signal's action has changed: if it is the default, has process/fatal_signals.h stand in for it. */
void iflame_fatal_signal_watch(int number);

#endif
