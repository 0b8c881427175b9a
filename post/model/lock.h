/* A lock is a mutex or a read-write lock that some thread had to wait for. What each path waited for it, and
 * made others wait, is a *use*, and belongs to the thread's part with that path. The time that others waited
 * is also in the holders' measures, as METRIC_CONTENTION_NS.
 *
 * Texts and arrays belong to the profile's arena. */
#ifndef IFLAME_POST_MODEL_LOCK_H
#define IFLAME_POST_MODEL_LOCK_H

#include <stdbool.h>
#include <stdint.h>

/* For a longest wait that was before the snapshot of --since. It hides any that is known. */
#define LONGEST_WAIT_UNKNOWN UINT64_MAX

/* From the outermost. Of a very deep path, it has only the inner ones. */
struct lock_path {
    const uint32_t *frames;
    uint32_t depth;
};

struct lock {
    uint64_t id;          /* the same for that lock in another run of the program */
    const char *variable; /* "bank_lock", "accounts+0x28"; NULL for a lock that is known by its `origin` */
    const char *home;     /* the variable's source file, or else its module */
    struct lock_path origin;
    uint32_t ordinal; /* among those with the same origin; 0 if it stands for all that are not listed */
    bool was_made;    /* its origin initialized it; otherwise that is where a thread first found it taken */
    bool is_read_write;
};

struct lock_figures {
    uint64_t waits, open_waits; /* the first includes the second, which had not ended */
    uint64_t waited_ns, longest_ns;
    uint64_t caused_ns; /* what others waited while this path held the lock, summed over them */
};

struct lock_use {
    const struct lock_use *next;
    const struct lock *lock;
    struct lock_path path;
    struct lock_figures figures;
};

/* On a timeline: a wait for a lock, or the part of a hold in which others waited. Brief ones are left out. */
struct lock_span {
    uint64_t start_ns, duration_ns;
    const struct lock *lock;
    uint32_t path; /* of the timeline, or 0 */
    bool is_hold;
};

#endif
