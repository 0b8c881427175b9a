/* The records of a trace that tell who waited for the program's locks, and who held them meanwhile.
 *
 * A lock gets a record when a thread first finds it taken. Each path that then waits for it, or keeps others
 * waiting, gets an *account*. Times are in nanoseconds of CLOCK_MONOTONIC, minus the time for which the
 * header's `pause_switch` has been off. */
#ifndef IFLAME_TRACE_LOCKS_H
#define IFLAME_TRACE_LOCKS_H

#include "runtime/trace_format.h"

/* A lock's tallies have waited as long as they have caused others to, but for the time that goes to a holder
 * who has yet to release it. */
struct trace_lock_tally {
    uint64_t waits, waited_ns, longest_ns; /* of the waits that have ended */
    uint64_t waiting_since_ns;             /* when a wait began that has not, or 0 */
    uint64_t caused_ns;                    /* what others waited while it held the lock, summed over them */
};

/* Added to a `node` below, for the paths under it that had no room. */
enum { TRACE_LOCK_PATH_TRUNCATED = 1 };

enum trace_lock_flag {
    TRACE_LOCK_READ_WRITE = 1 << 0,
    TRACE_LOCK_MADE = 1 << 1,   /* its path initialized it; without this, its path first found it taken */
    TRACE_LOCK_MERGED = 1 << 2, /* it stands for all further locks with its path */
    /* It stands for the locks that had no room. A trace has one such if and only if locks were observed. */
    TRACE_LOCK_OTHERS = 1 << 3,
};

/* A lock is known by its address if it is a variable of a module, and otherwise by a path. */
struct trace_lock {
    struct trace_record record;
    uint32_t flags;         /* enum trace_lock_flag */
    trace_ref module;       /* or 0 */
    uint64_t address;       /* without the module's bias */
    trace_ref thread, node; /* its path; either may be 0 */
    uint32_t ordinal;       /* among the locks whose paths have the same functions, from 1 */
    uint32_t holder_tid;    /* of the thread that holds it while others wait, or 0 if that is not known */
    struct trace_lock_tally unplaced; /* of waiters and holders whose paths are not known */
};

/* What one path has had to do with one lock. A holder's path is the one on which it released the lock. */
struct trace_lock_account {
    struct trace_record record;
    trace_ref lock, thread;
    trace_ref node; /* of that thread, and maybe the root of a set of labels; 0 outside every call */
    uint32_t unused;
    struct trace_lock_tally tally;
};

/* Shorter waits and holds are not in the timeline. */
enum { TRACE_SHORTEST_LOCK_EVENT_NS = 20000 };

static inline uint64_t trace_lock_clock(const struct trace_header *header, uint64_t monotonic_ns)
{
    return monotonic_ns -
           trace_switch_off_ns(__atomic_load_n(&header->pause_switch, __ATOMIC_RELAXED), monotonic_ns);
}

_Static_assert(sizeof(struct trace_lock) == 80, "released layout");
_Static_assert(sizeof(struct trace_lock_account) == 64, "released layout");

#endif
