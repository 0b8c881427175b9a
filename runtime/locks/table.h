/* What the runtime keeps of the program's locks, by their addresses. It never writes to a lock itself.
 *
 * A lock is *contended* from when a thread first finds it taken until it is destroyed, or until its place in
 * the table is needed for another. All other locks pass the runtime by. So does one that has long been
 * quiet, until it is found taken again; it is then not *watched*. Safe in a signal handler. */
#ifndef IFLAME_LOCKS_TABLE_H
#define IFLAME_LOCKS_TABLE_H

#include "runtime/locks/records.h"

/* blame.h explains the fields. */
struct contended_lock {
    _Alignas(CACHE_LINE) uint64_t debt;
    const struct lock_entry *entry;
    uint64_t last_holder; /* the `path` of a place */
    uint64_t waited_for_since_ns, taken_ns;
    uint64_t reader_share_ns, reader_debt_ns;
    uint32_t releases;       /* of those that someone waited for */
    bool has_unseen_holders; /* another process may hold it, or a thread may die with it */
    bool is_watched;         /* it is in iflame_contended_counts */
    uint16_t quiet_takes;    /* since the last wait */
};

/* How many watched locks there are for each value of an address's low 16 bits. Those are the offset of the
 * count, which takes the fewest instructions, and is as well aligned as the lock. */
enum { CONTENDED_COUNTS = UINT16_MAX / sizeof(uint32_t) + 2 };
extern HIDDEN uint32_t iflame_contended_counts[CONTENDED_COUNTS];

static inline uint32_t *iflame_contended_count(uintptr_t address)
{
    return (uint32_t *)((uintptr_t)iflame_contended_counts + (uint16_t)address);
}

/* For a new trace, with the process lock. Returns false if there is no room. */
bool iflame_lock_table_start(void);

/* NULL unless it is contended. */
struct contended_lock *iflame_contended_find(uintptr_t address);

/* Never NULL: the locks for which there is no room share one. `flags` is 0 or TRACE_LOCK_READ_WRITE. */
struct contended_lock *iflame_contended_add(uintptr_t address, uint32_t flags, bool has_unseen_holders);

/* For a thread that is about to wait, before and after it adds to the debt. */
void iflame_contended_watch(struct contended_lock *lock, uintptr_t address);

/* For one that has taken it without a wait. */
void iflame_contended_note_quiet(struct contended_lock *lock, uintptr_t address);

/* The calling thread initializes or destroys a lock. Either ends what was at that address. */
void iflame_lock_table_note_birth(uintptr_t address);
void iflame_lock_table_note_death(uintptr_t address);

#endif
