/* A timeline says when things happened on one thread. It has the latest events, and the slowest calls of all.
 *
 * Times are nanoseconds since the run's start. Adding the run's `start_monotonic_ns` gives
 * CLOCK_MONOTONIC, which all runs on one machine share. They are wall time as it was measured, with
 * the profiler's own cost left in. Arrays and texts belong to the profile's arena. */
#ifndef IFLAME_POST_MODEL_TIMELINE_H
#define IFLAME_POST_MODEL_TIMELINE_H

#include "post/model/breakdown.h"
#include "post/model/lock.h"
#include "post/model/paths/labels.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A node of the thread's call tree as it was recorded. The timeline has its own, since the thread's
 * tree is reshaped and given away. Path 0 is the root, and a parent comes before its children. */
struct timeline_path {
    uint32_t parent;
    uint32_t frame;
    uint32_t depth; /* 1 for an outermost call */
    uint64_t calls;
    uint64_t untimed_calls;         /* only counted, or folded into a recursion: these have no event */
    const struct label_set *labels; /* those of the thread's part that it is in */
};

enum event_kind {
    EVENT_CALL,      /* `subject` is a path */
    EVENT_BLOCKED,   /* `subject` is the path that waited, or 0 */
    EVENT_PREEMPTED, /* likewise */
    EVENT_MARK,      /* `subject` is an index into `mark_names`; it has no duration */
    EVENT_PAUSED,    /* recording was paused */
    EVENT_KIND_COUNT,
};

enum event_flag {
    EVENT_OPEN = 1 << 0, /* had not ended when the process ended or was read */
    /* A slow call that was not timed lasted at least this long; a wait or pause lay about here. */
    EVENT_ESTIMATED = 1 << 1,
    /* A call that goes on in a later event: its fiber was switched out, or a recursion folded. */
    EVENT_SUSPENDED = 1 << 2,
};

/* Calls nest: two either lie apart, or the one on the deeper path lies within the other. A caller that
 * was only counted has no event, so draw a call at its path's depth. */
struct event {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint32_t subject;
    uint8_t kind;  /* enum event_kind */
    uint8_t flags; /* enum event_flag */
};

struct slow_call {
    uint64_t start_ns;
    uint64_t duration_ns; /* without the time in which it was suspended */
    uint64_t ordinal;     /* 1 for its thread's first call on the path where it began; 0 if unknown */
    uint32_t path;
    uint8_t flags;                     /* EVENT_OPEN, EVENT_ESTIMATED */
    uint8_t role;                      /* enum call_role */
    const struct breakdown *breakdown; /* NULL if it is unknown */
};

struct timeline {
    struct timeline_path *paths;
    uint32_t path_count;

    struct event *events; /* by start; of two that start together, the outer one first */
    size_t event_count;
    const char **mark_names;
    uint32_t mark_name_count;
    struct lock_span *lock_spans; /* in no order; loaded with `events` */
    size_t lock_span_count;

    uint64_t start_ns, end_ns; /* the thread's first and last signs of life */
    bool recorded;             /* false if it kept no events, as with IFLAME_TIMELINE=off */
    /* Every event that ended after this is here, but for the dropped ones. It is later than `start_ns`
     * if the ring has moved on. */
    uint64_t complete_from_ns;
    uint64_t overwritten_events; /* that ended before then */
    uint64_t dropped_events;     /* lost at other times */
    uint64_t untimed_calls;      /* the sum over the paths; the run's truncated calls have no events either */

    struct slow_call *slowest; /* the longest first */
    size_t slowest_count;
    /* For each path, the longest that one of its timed calls can have lasted and not be in `slowest`. */
    uint64_t *unlisted_ns;
    /* For each path, the greatest figures that one of its timed calls can have and lack a breakdown. */
    struct figures *unexplained; /* NULL if no call has one */
};

/* How much of the timelines a reader is to load. */
enum timeline_detail {
    TIMELINE_NONE,
    TIMELINE_SLOWEST, /* everything but `events`, which is NULL though they are counted */
    TIMELINE_EVENTS,
};

#endif
