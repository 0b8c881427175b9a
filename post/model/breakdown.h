/* A breakdown says where the time of one slow call went: how long it ran and waited, and in which callees. */
#ifndef IFLAME_POST_MODEL_BREAKDOWN_H
#define IFLAME_POST_MODEL_BREAKDOWN_H

#include "post/support/numbers.h"

enum figure { FIGURE_RUNNING, FIGURE_BLOCKED, FIGURE_PREEMPTED, FIGURE_WHOLE, FIGURE_COUNT };

struct figures {
    uint64_t ns[FIGURE_COUNT];
};

/* Adds to one of the parts, and so to the whole. */
static inline void figures_add(struct figures *figures, int part, uint64_t ns)
{
    saturating_add_to(&figures->ns[part], ns);
    saturating_add_to(&figures->ns[FIGURE_WHOLE], ns);
}

/* The time of all calls that the slow call made to one function, with their own callees. */
struct callee_time {
    uint32_t frame;       /* the root's for the slow call's own time */
    uint32_t inner_frame; /* a function further down, or the root's for none */
    uint64_t inner_ns;    /* at least this much of the whole was in that function */
    struct figures figures;
};

/* What the callees leave of the figures was spent in a place that is not known. */
struct breakdown {
    struct figures figures;
    uint64_t sampled_ns;     /* the running time that samples have divided among the callees */
    bool is_split_estimated; /* as under the timer sampler, where a short wait can pass for running time */
    uint32_t callee_count;
    struct callee_time *callees; /* in no order */
};

/* Some calls are long without being slow. Saved traces hold these values. */
enum call_role {
    CALL_ORDINARY,
    CALL_ENCLOSING, /* it is made once and holds its thread's work, as main does */
    CALL_IDLE,      /* it waits for work */
    CALL_ROLE_COUNT,
};

#endif
