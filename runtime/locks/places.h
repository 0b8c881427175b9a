/* Finds the calling thread's path from within a call of libc's, and leaves the thread's position as it was.
 * A wait that follows is then still put down to that call. Safe in a signal handler. */
#ifndef IFLAME_LOCKS_PLACES_H
#define IFLAME_LOCKS_PLACES_H

#include "runtime/state/thread.h"

struct lock_place {
    /* A record's `thread` in the high half, and its `node` in the low one. It is 0 if the thread is not being
     * recorded. In one word, other threads can read it at any time. */
    uint64_t path;
    const struct node *node; /* or NULL */
};

struct lock_place iflame_lock_place(void);

/* Bookkeeping that ends with the position put back. */
struct lock_work {
    struct pass_slot *position;
    const struct frame *pinned_top;
    struct bookkeeping bookkeeping;
};

/* Returns what iflame_thread_ready does. */
struct thread *iflame_lock_work_begin(struct lock_work *work);
void iflame_lock_work_end(const struct lock_work *work);

#endif
