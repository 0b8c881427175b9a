/* A call path as the runtime sees it: the trace's fields, followed by private ones. */
#ifndef IFLAME_NODE_H
#define IFLAME_NODE_H

#include "runtime/system/memory.h"
#include "runtime/trace_format.h"

struct function;

struct details {
    struct trace_node_details shared;
    struct function *function;
    trace_ref ref;
    uint32_t depth;
    uint32_t child_count;
    uint32_t misses_left; /* until the child table is laid out anew */
    /* The adaptive clock; see timing.c. */
    int64_t credit;
    uint64_t last_timed_call;
    uint64_t last_timed_end;
};

/* One cache line, with all that a call needs unless it is timed.
 *
 * A child table may also hold a fold: a private node with no details, which stands for a call that
 * goes back to an ancestor. Its address is complemented, so the fast path never takes it. */
struct node {
    _Alignas(CACHE_LINE) struct trace_node shared;
    uintptr_t address; /* 0 once its library has been replaced */
    union {
        struct node **children; /* open addressing; a free slot holds &iflame_no_node */
        struct node *fold_target;
    };
    uint32_t multiplier, mask; /* of the child table's hash */
    uint64_t next_timed;       /* a call is timed once `entries` has reached this */
    struct details *details;
};

_Static_assert(sizeof(struct node) == CACHE_LINE, "a node is one cache line");

#endif
