/* A call path as the runtime sees it: the trace's fields, followed by private ones. */
#ifndef IFLAME_STATE_NODE_H
#define IFLAME_STATE_NODE_H

#include "runtime/system/memory.h"
#include "runtime/trace_format.h"

struct function;

struct details {
    _Alignas(TRACE_ALIGNMENT) struct trace_node_details shared;
    struct trace_node_moments moments;
    struct function *function;
    trace_ref ref;
    uint16_t depth;           /* up to its greatest value */
    uint16_t generation : 13; /* the low bits of its tree's */
    bool is_first_path : 1;   /* see record/rations.h */
    bool is_fold_target : 1;
    bool is_passed_over : 1; /* a fold leads from it, or from below it, to above it, or is likely to */
    /* Of the calls that blocks have counted: those that the runtime has heard of, and has had frames for. */
    uint64_t inline_entries, held_calls;
    /* The adaptive clock; see record/timing.c. */
    int64_t credit;
    uint64_t last_timed_call;
    uint64_t last_timed_end;
};

/* Matches no call. 0 would: it is the address of an inline function that the linker left undefined. */
enum { NO_ADDRESS = 1 };

/* All that a call needs unless it is timed. It fills one cache line.
 *
 * A child table may also hold a fold: a private node with no details, which stands for a call that
 * goes back to an ancestor. Its address is complemented, so the entry hook's short path never takes it. */
struct node {
    _Alignas(CACHE_LINE) struct trace_node shared;
    uintptr_t address;   /* NO_ADDRESS once its library has been replaced */
    uint64_t next_timed; /* a call is timed once `entries` has reached this */
    struct details *details;
    struct node *parent; /* NULL for a root */
    union {
        struct children *children;
        struct node *fold_target;
    };
};

static inline uint64_t iflame_node_entries(const struct node *node)
{
    return node->shared.entries + node->details->inline_entries;
}

/* Tells readers that the node's own time may hold that of calls without a path. */
static inline void iflame_node_note_truncation(const struct node *node)
{
    if (!node->details->shared.truncated_ticks)
        node->details->shared.truncated_ticks = TRACE_UNTIMED_TRUNCATION;
}

/* Open addressing. A free slot holds &iflame_no_node. */
struct children {
    uint32_t mask, count;
    struct node *slots[];
};

/* The node itself, if it is not that deep. */
static inline const struct node *iflame_node_ancestor(const struct node *node, uint32_t depth)
{
    while (node->details->depth > depth)
        node = node->parent;
    return node;
}

#endif
