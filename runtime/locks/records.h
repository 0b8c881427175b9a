/* Makes and finds the records of runtime/trace_locks.h. Their number is bounded: past the first locks, those
 * from one path share a record, and past the first accounts, a lock's own tally serves all paths. */
#ifndef IFLAME_LOCKS_RECORDS_H
#define IFLAME_LOCKS_RECORDS_H

#include "runtime/locks/places.h"
#include "runtime/trace_locks.h"

/* The private side of either kind of record. It stays valid for good, even in a forked child. */
struct lock_entry {
    struct trace_lock_tally *tally;
    struct trace_lock *lock; /* NULL for an account */
    trace_ref ref;
    uint64_t key;
    struct lock_entry *next; /* of those with its hash */
};

/* For a new trace, with the process lock. Returns the entry of the locks without room, or NULL. */
const struct lock_entry *iflame_lock_records_start(void);

/* The entry for a lock that has been found taken. `flags` are the first two of enum trace_lock_flag, and tell
 * what `origin` is. With the process lock. */
const struct lock_entry *iflame_lock_record(uintptr_t address, uint32_t flags, struct lock_place origin);

/* The account of a place's `path`, or else `lock` itself. Without the process lock. */
const struct lock_entry *iflame_lock_account(const struct lock_entry *lock, uint64_t path);

static inline uint64_t iflame_lock_hash(uint64_t key)
{
    return key * HASH_FACTOR >> 32;
}

#endif
