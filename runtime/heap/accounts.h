/* What each path has allocated, for each heap and type name. Safe in a signal handler. */
#ifndef IFLAME_ACCOUNTS_H
#define IFLAME_ACCOUNTS_H

#include "runtime/heap/cells.h"
#include "runtime/heap/heap.h"
#include "runtime/state/texts.h"

struct thread;

/* The private side of a TRACE_RECORD_ACCOUNT. It is a cell. */
struct account {
    struct heap *heap;
    struct user_text *type; /* or NULL */
    trace_ref thread, node;
    uint32_t flags;
    uint32_t next; /* of those with its hash */
    struct trace_account *record;
};

/* For a new trace, with the process lock. Returns false if there is no room. */
bool iflame_accounts_start(void);

/* Gives a new heap the account of the paths that get no room for their own. With the process lock. */
bool iflame_account_add_shared(struct heap *heap);

/* The account of the calling thread's current path, or else the shared one. `thread` may be NULL.
 * Without the process lock. */
uint32_t iflame_account_here(struct thread *thread, struct heap *heap, struct user_text *type);

static inline struct account *iflame_account(uint32_t cell)
{
    return iflame_cell(cell);
}

/* Notes a change of its live bytes that came after the heap's peak of that number, and before the next.
 * Threads may get here in any order. */
void iflame_account_change_since_peak(struct trace_account *record, uint64_t peak_number, int64_t bytes);

#endif
