/* Writes a thread's timeline. Times are by the trace's clock. Nothing here may have the process lock. */
#ifndef IFLAME_EVENTS_H
#define IFLAME_EVENTS_H

#include "runtime/state/thread.h"

/* These two are for hooks, while the frame that they push or pop is the top. Each notes a stretch of a timed
 * call: its last, or one after which it is suspended. */
void iflame_timeline_call(struct thread *thread, const struct node *node, uint64_t start, uint64_t end);
void iflame_timeline_suspended(struct thread *thread, const struct node *node, uint64_t start, uint64_t end);

/* These three need signals blocked. `kind` is one of the kinds of wait. A pause is noted as far as it has
 * come when the thread finds it, and the rest when the thread goes on. */
void iflame_timeline_waited(struct thread *thread, const struct frame *frame, enum trace_event_kind kind,
                            uint64_t start, uint64_t end);
void iflame_timeline_paused(struct thread *thread, uint64_t start, uint64_t end);
void iflame_timeline_resumed(struct thread *thread, uint64_t ticks);

/* A wait for a lock, or a hold of one. It needs signals blocked too. */
void iflame_timeline_lock(struct thread *thread, enum trace_event_kind kind, trace_ref account,
                          uint64_t start, uint64_t end);

/* iflame_mark(), which is safe in a signal handler. */
void iflame_timeline_mark(const char *name);

void iflame_timeline_recover(struct thread *thread);

/* For each slot of the shadow stack that a jump leaves. Its hook may have been writing an event. */
static inline void iflame_timeline_abandon(struct thread *thread, const struct frame *slot)
{
    if (UNLIKELY(thread->tree->ring.writer == slot))
        iflame_timeline_recover(thread);
}

#endif
