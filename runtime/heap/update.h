/* Marks a thread that is amid an update of the heaps' records.
 *
 * A signal handler may fork there, and return in the child. The child then finishes the update with what it
 * has read so far, all of which is its parent's. So that must stay valid, and must not be shared any more. */
#ifndef IFLAME_HEAP_UPDATE_H
#define IFLAME_HEAP_UPDATE_H

#include "runtime/system/lock.h"

extern HIDDEN _Thread_local bool iflame_heap_updating __attribute__((tls_model(IFLAME_TLS_MODEL)));

static inline void iflame_heap_update_end(const bool *was_updating)
{
    SIGNAL_FENCE();
    iflame_heap_updating = *was_updating;
}

/* An update that begins in this scope lasts to its end. */
#define HEAP_UPDATE_SCOPE                                                                                    \
    const bool was_updating __attribute__((cleanup(iflame_heap_update_end), unused)) = iflame_heap_updating

/* Call before reading any heap. Returns false if the heaps are not this process's own: a forked child's gate
 * is shut while they are still its parent's. */
static inline bool iflame_heap_update_begin(void)
{
    bool was_updating = iflame_heap_updating;
    iflame_heap_updating = true;
    SIGNAL_FENCE();
    if (LIKELY(iflame_gate_is_open()))
        return true;
    iflame_heap_updating = was_updating;
    return false;
}

#endif
