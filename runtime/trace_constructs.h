/* The part of the trace format that tells which path has handed work to another thread. See trace_format.h
 * for its rules.
 *
 * A *construct* is an OpenMP region, the tasks of one function, or the start of a thread, together with its
 * *origin*: the path that opened, made or started it. A node of a construct lies wherever its thread happened
 * to run it, which is where its clock nests. A reader moves it below its origin. */
#ifndef IFLAME_TRACE_CONSTRUCTS_H
#define IFLAME_TRACE_CONSTRUCTS_H

#include "runtime/trace_format.h"

enum trace_construct_kind {
    TRACE_CONSTRUCT_REGION,
    TRACE_CONSTRUCT_LEAGUE, /* a region that `teams` has opened */
    TRACE_CONSTRUCT_TASK,
    TRACE_CONSTRUCT_TASK_START, /* a task may run in parts, of which only this first is a call */
    TRACE_CONSTRUCT_TASK_REST,
    TRACE_CONSTRUCT_THREAD,  /* it has no nodes; see `creator` in a trace_thread */
    TRACE_CONSTRUCT_BARRIER, /* it has no origin, and stays where it is */
    TRACE_CONSTRUCT_KINDS,
};

enum trace_construct_flag {
    TRACE_ORIGIN_TRUNCATED = 1 << 0, /* more calls followed its steps */
};

/* Bounds on an origin. */
enum { TRACE_MOST_STEPS = 1024, TRACE_DEEPEST_CONSTRUCTS = 64 };

struct trace_step {
    trace_ref function;
    trace_ref call; /* an ambiguous trace_call by which it was entered, or 0; see trace_chains.h */
};

/* Makes a FUNCTION record that of a construct. Its origin is its parent's, then its parent, then its steps.
 */
struct trace_construct {
    struct trace_record record;
    trace_ref function;
    uint32_t kind;    /* enum trace_construct_kind */
    trace_ref parent; /* the FUNCTION of an earlier construct, or 0 */
    trace_ref labels; /* those of its origin, or 0 */
    uint32_t step_count;
    uint32_t steps_at; /* an array of trace_step, outermost first, from the start of the record */
    uint64_t address;  /* of the code that a region runs, without its module's bias */
    trace_ref module;
    trace_ref opener; /* the innermost FUNCTION that was open, even if it had no path; or 0 */
    uint32_t line;    /* of a region's directive, if that is in the opener; else 0 */
    trace_ref file;   /* a FILE record, or 0 for the opener's */
    uint32_t flags;   /* enum trace_construct_flag */
    uint32_t unused;
};

static inline bool trace_construct_is_region(uint32_t kind)
{
    return kind <= TRACE_CONSTRUCT_LEAGUE;
}

static inline bool trace_construct_is_task(uint32_t kind)
{
    return kind >= TRACE_CONSTRUCT_TASK && kind <= TRACE_CONSTRUCT_TASK_REST;
}

_Static_assert(sizeof(struct trace_construct) == 64, "released layout");

#endif
