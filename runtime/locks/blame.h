/* Charges the time that threads wait for a lock to the paths that hold it.
 *
 * A contended lock has a *debt*, which grows by one nanosecond for each waiter in each nanosecond. A holder
 * pays it off when it releases the lock, so a wait that spans several holders is divided among them. What
 * grows between a release and the next taking, as a waiter wakes up, is paid by the last holder. Readers that
 * hold a lock together pay in equal parts for the time that they do.
 *
 * Paying takes longer than many a hold does. So a thread pays for a lock at most once in each *beat* of a few
 * microseconds, and only for the beats that have ended. A beat ends in a hold as often as that hold is long,
 * so brief holders pay their share on average, and long ones each time.
 *
 * Nothing here waits for another thread, but to make a record. Safe in a signal handler. */
#ifndef IFLAME_LOCKS_BLAME_H
#define IFLAME_LOCKS_BLAME_H

#include "runtime/locks/table.h"

/* How the calling thread holds a lock. */
struct holding {
    uint32_t readers;    /* with itself; 0 if it holds the lock alone and is no reader */
    bool has_writer_due; /* a writer waits for those readers */
};

/* Before a call that may wait. `holder_tid` is 0 if it is not known. */
void iflame_blame_begin_wait(struct contended_lock *lock, uint32_t holder_tid);

/* After it. The call only counts as a wait if it has `found_taken` the lock, or if the lock has been released
 * meanwhile. It does nothing if the thread's wait has been ended already. */
void iflame_blame_end_wait(bool found_taken);

void iflame_blame_taken(struct contended_lock *lock, struct holding holding, bool has_waited);

/* While the thread still holds it. */
void iflame_blame_release(struct contended_lock *lock, struct holding holding);

#endif
