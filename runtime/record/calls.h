/* Entering and leaving calls in all the cases that the hooks' fast paths do not cover.
 * Everything here is safe in a hook or a signal handler. */
#ifndef IFLAME_CALLS_H
#define IFLAME_CALLS_H

#include "runtime/record/thread.h"

/* `base` is the function's frame pointer, and `site` the entry hook's return address. */
void iflame_calls_enter(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site);
void iflame_calls_exit(uintptr_t address);

/* The last steps of those two, for a hook that has done the rest. `caller` is the open frame at the top,
 * and `child` a node, a fold, or NULL for no path. `frame` is open, and no open frame is above it. */
void iflame_calls_push(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site,
                       struct frame *caller, struct node *child);
void iflame_calls_leave(struct thread *thread, struct frame *frame, bool by_jump);

/* Ends every call above the slot `keep`, as left by a jump, and makes that slot the top. So a signal
 * handler must keep the free frame of a hook that it will return to. */
void iflame_calls_abandon_above(struct thread *thread, const struct frame *keep);

/* Moves the open calls of the thread's stack into the thread's tree, after a fork or when a fiber
 * comes from another thread, and starts their clocks. With signals blocked. */
void iflame_calls_adopt(struct thread *thread);

/* The same for the open calls that were entered while the thread was suspended. They are in no count,
 * unless `count_entries` says so. */
void iflame_calls_adopt_unrecorded(struct thread *thread, bool count_entries);

/* False for the node of an open frame only if a signal has come between its push and the count of
 * its entry, or between the count of its exit and its pop. */
static inline bool iflame_counts_an_open_call(const struct node *node)
{
    const struct trace_node_details *details = &node->details->shared;
    return (int64_t)(node->shared.entries - node->shared.exits - details->jumps) + details->adopted > 0;
}

static inline void iflame_count_folded_entry(struct node *node)
{
    SIGNAL_SAFE_INCREMENT(&node->shared.entries);
    SIGNAL_SAFE_INCREMENT(&node->details->shared.folded);
}

/* The start and end of a push, as stack.h describes them. The node comes between the two. */
static inline void iflame_frame_claim(struct frame *frame, uintptr_t address, uintptr_t call_site)
{
    iflame_local.top = frame;
    SIGNAL_FENCE();
    frame->key = address;
    frame->call_site = call_site;
}

static inline void iflame_frame_publish(struct frame *frame, uintptr_t base)
{
    SIGNAL_FENCE();
    frame->base = base;
    SIGNAL_FENCE();
}

static inline void iflame_frame_pop(struct frame *frame)
{
    SIGNAL_FENCE();
    frame->base = FRAME_FREE;
    SIGNAL_FENCE();
    iflame_local.top = frame - 1;
}

#endif
