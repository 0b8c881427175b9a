/* A thread's *journal* has the pieces of time that its open calls have spent so far, from the oldest: their
 * samples, their waits, and the long timed calls that have ended within them.
 *
 * It stays small in two ways. When a long call ends, one piece takes the place of all those within it. And
 * when the journal is full, the pieces between the starts of two open calls are added up by callee.
 *
 * Nothing here may have the process lock. */
#ifndef IFLAME_JOURNAL_H
#define IFLAME_JOURNAL_H

#include "runtime/state/thread.h"
#include "runtime/timeline/pieces.h"

/* A call on the stack in use, as far as it has come. */
struct span_of_call {
    const struct node *node;
    uint64_t start, end; /* by the trace's clock */
    uint64_t ticks[TRACE_FIGURES];
};

/* Within bookkeeping: notes a sample or wait that has just been added to one of the thread's sites. */
void iflame_journal_add(const struct trace_site *site, trace_ref ref, uint64_t ns);

/* These two are for hooks. Between them, signal handlers leave the journal alone. The first returns false if
 * the hook is itself in such a handler. */
bool iflame_journal_enter(struct breakdowns *breakdowns);
void iflame_journal_leave(struct breakdowns *breakdowns);

/* For each slot of the shadow stack that a jump leaves. Its hook may have been changing the journal. */
void iflame_journal_recover(struct breakdowns *breakdowns);
static inline void iflame_journal_abandon(struct thread *thread, const struct frame *slot)
{
    if (UNLIKELY(thread->tree->breakdowns.writer == slot))
        iflame_journal_recover(&thread->tree->breakdowns);
}

/* The rest need the journal entered. */

bool iflame_journal_has_room(const struct breakdowns *breakdowns);
/* Within bookkeeping. Returns false if the trace has no room for a journal. */
bool iflame_journal_make_room(const struct thread *thread);

/* Fills in the call's other figures from its whole time. Returns false if the journal lacks a part of it. */
bool iflame_journal_split(const struct thread *thread, struct span_of_call *call);

/* Adds up the call's pieces. The result lasts until the journal is next used. There must be a journal. */
struct digest iflame_journal_digest(const struct thread *thread, const struct span_of_call *call);

/* Replaces the pieces of a call that has ended, and has been split, by one. There must be room. */
void iflame_journal_close(const struct thread *thread, const struct span_of_call *call);

/* Around a change to a record. The process may be killed or read in between. */
void iflame_breakdown_begin_change(struct trace_breakdown *record);
void iflame_breakdown_end_change(struct trace_breakdown *record);

#endif
