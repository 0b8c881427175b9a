/* The history says when a process's samples and waits happened. It is a pool of *spells*, each of which
 * puts some of one site's time into a stretch of the run. The spells are in no order.
 *
 * The pool has a bound. To make room, two neighbours in time of one thread and one kind become one spell. It
 * has the time of both, and the site of one, chosen in proportion to their times. So a thread's running,
 * blocked and preempted time stay what they were, and each site's time is right on average. */
#ifndef IFLAME_TRACE_HISTORY_H
#define IFLAME_TRACE_HISTORY_H

#include "runtime/trace_format.h"

struct trace_spell {
    uint64_t start_ticks, end_ticks; /* by the trace's clock */
    uint64_t ticks;                  /* of the site's time; all of the stretch for a single wait */
    trace_ref site;                  /* 0 in a slot that is not in use; set last */
    uint32_t own;                    /* the runtime's */
};

/* Room for `capacity` spells of any threads. The last two fields are kept in a trace's first such record. */
struct trace_history {
    struct trace_record record;
    uint32_t capacity;
    uint32_t spells_at;   /* an array of trace_spell, from the start of the record */
    uint64_t grain_ticks; /* merging has moved no time further than this */
    uint64_t lost_ticks;  /* time for which there was no spell */
};

_Static_assert(sizeof(struct trace_spell) == 32, "released layout");
_Static_assert(sizeof(struct trace_history) == 32, "released layout");

#endif
