/* What a tree needs to write its timeline. It starts zeroed, and only the tree's thread changes it. */
#ifndef IFLAME_STATE_TIMELINE_H
#define IFLAME_STATE_TIMELINE_H

#include "runtime/trace_format.h"

#include <stdbool.h>

struct frame;
struct node;

/* A TRACE_RECORD_EVENTS. Its events follow, and then the copy of its sequence number. */
struct chunk {
    struct trace_events shared;
    struct chunk *next; /* the one that was closed after it */
};

/* Where events are being written. */
struct lane {
    struct chunk *chunk;
    uint32_t room; /* an event fits if fewer bytes than this are in use */
    /* The next event is told by how it differs from these. */
    uint32_t node;
    uint64_t ticks;
};

struct ring {
    struct lane usual;
    /* The top of the shadow stack while a hook is writing to `usual`, or NULL. A signal handler that comes
     * in between writes to `spare`, with signals blocked. */
    struct frame *volatile writer;
    struct lane spare;
    struct chunk *oldest, *newest; /* of the closed chunks */
    uint64_t size;                 /* of all its chunks */
    uint64_t sequence;
    struct trace_losses losses;
    uint64_t paused_until; /* the end of the latest pause that it has */
    bool is_off;           /* it has no chunk, and will not ask for one */
};

enum { WATCHED_CALLS = 64 };

/* An untimed call that the sampler has found open. */
struct sighting {
    const struct node *node;
    uint64_t calls; /* that had ended on the node, without folded ones */
    uint64_t since;
};

struct sightings {
    uint64_t void_until;                     /* earlier ones are of calls that have been suspended since */
    struct sighting by_depth[WATCHED_CALLS]; /* modulo their number */
};

#endif
