/* The records that tell where the time of single calls went. They follow the rules of trace_format.h. */
#ifndef IFLAME_TRACE_BREAKDOWNS_H
#define IFLAME_TRACE_BREAKDOWNS_H

#include "runtime/trace_format.h"

/* What a thread does within a call. A call has a figure for each, and then one for their sum. A piece has its
 * samples in that last place, and only measured time as running. */
enum trace_activity {
    TRACE_RUNNING,
    TRACE_BLOCKED,
    TRACE_PREEMPTED,
    TRACE_WHOLE,
    TRACE_SAMPLED = TRACE_WHOLE,
    TRACE_FIGURES,
};

/* Time that was spent in one place: a sample, a wait, a long timed call, or the sum of several. No two pieces
 * of one record hold the same time. */
struct trace_piece {
    uint64_t at; /* when it was over, by the trace's clock; for a sum, when the first one was */
    uint64_t ticks[TRACE_FIGURES];
    uint64_t inner_ticks; /* at least this much of its measured time was in `inner` */
    trace_ref place;      /* a site, or a node with all that is below it; 0 if there was no room to tell */
    trace_ref inner;      /* likewise, at or below `place` */
};

/* The pieces of one slow call. Running time that is not in them is to be divided by their samples.
 *
 * A record without a node is a *journal*, which has the pieces of its thread's open calls. Those of one call
 * are the pieces that were over after it began. Only a thread's last journal is in use.
 *
 * Records are used again and again. The last 8 bytes repeat `sequence`, and if the two differ, `call` and the
 * pieces were being changed. */
struct trace_breakdown {
    struct trace_record record;
    trace_ref thread, node;
    uint64_t sequence;
    uint32_t count; /* of pieces */
    uint32_t pieces_at, piece_stride;
    uint32_t unused;
    uint64_t lost_until; /* a journal lacks pieces of the calls that began up to this tick */
    struct trace_slow_call call;
    /* These two tell of the node's calls that have no record; the greatest among its records hold. One has
     * the greatest figures of those that were outranked, and the other is the longest of the rest. */
    uint64_t outranked_ticks[TRACE_FIGURES];
    uint64_t unknown_ticks;
};

_Static_assert(sizeof(struct trace_piece) == 56, "released layout");
_Static_assert(sizeof(struct trace_breakdown) == 112, "released layout");

#endif
