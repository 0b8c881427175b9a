/* The process's list of threads, which each joins at its first call and leaves at its end. */
#ifndef IFLAME_THREADS_H
#define IFLAME_THREADS_H

#include "runtime/state/thread.h"

void iflame_threads_start(void);
/* For a forked child, with the process lock. */
void iflame_threads_restart(void);

/* Gives the calling thread a tree in this process's trace, or returns NULL. `forked` is its state if it came
 * through a fork, and NULL if it is new. Within bookkeeping. */
struct thread *iflame_threads_join(struct thread *forked, uintptr_t first_function);

/* Notes the names and clocks of those that are still running. With the process lock. */
void iflame_threads_finish(void);

#endif
