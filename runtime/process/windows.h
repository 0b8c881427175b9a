/* When, and on which threads, calls are recorded.
 *
 * The process and each thread have a switch in the trace, which iflame-ctl can reach too. A thread that
 * finds either off is *suspended*: its clock stands still, and its hooks only keep the shadow stack, with
 * frames that have no node. Those that are still open when it goes on are adopted, so that paths are true. */
#ifndef IFLAME_WINDOWS_H
#define IFLAME_WINDOWS_H

#include "runtime/state/thread.h"

/* These two are within bookkeeping: for a thread that has just got its tree, and at the start of all
 * bookkeeping, where it also has the sampler collect. */
void iflame_window_start(struct thread *thread);
void iflame_window_update(struct thread *thread);

#endif
