/* Pushes and pops the frames of the shadow stack, and counts their calls.
 * Everything here is safe in a hook or a signal handler. */
#ifndef IFLAME_CALLS_H
#define IFLAME_CALLS_H

#include "runtime/state/thread.h"

/* `base` is the function's frame pointer, and `site` the entry hook's return address. `caller` is the open
 * frame at the top, and `child` a node, a fold, or NULL for no path. `frame` is open, and no open frame is
 * above it. */
void iflame_calls_push(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site,
                       struct frame *caller, struct node *child);
void iflame_calls_leave(struct thread *thread, struct frame *frame, bool by_jump);

/* For a call that begins while the thread is suspended. Returns NULL if memory has run out. */
struct frame *iflame_calls_push_unrecorded(struct thread *thread, uintptr_t address, uintptr_t call_site,
                                           uintptr_t base);

/* Ends a call as returned, and any that it has left open as left by a jump. */
void iflame_calls_return(struct thread *thread, struct frame *frame);

/* Push a loose frame, pinned; see record/holding.h. `child` is as for iflame_calls_push, and a `base` of 0 is
 * that of the frame below. They return NULL if memory has run out. */
struct frame *iflame_calls_push_loose(struct thread *thread, uintptr_t address, uintptr_t site,
                                      struct node *child, uintptr_t base);
struct frame *iflame_calls_push_loose_unrecorded(struct thread *thread, uintptr_t address, uintptr_t base);

/* Ends every call above the slot `keep`, as left by a jump, and makes that slot the top. So a signal
 * handler must keep the free frame of a hook that it will return to. */
void iflame_calls_abandon_above(struct thread *thread, const struct frame *keep);

/* The same for an open frame, but it leaves the top alone if no call has ended. */
void iflame_calls_end_above(struct thread *thread, const struct frame *keep);

/* Gives a claimed frame its node and kind. `child` is as for iflame_calls_push. */
void iflame_frame_fill(struct thread *thread, struct frame *frame, struct frame *caller, struct node *child,
                       uintptr_t site);

/* `function` may be NULL, and the call is then lost. */
void iflame_count_truncated_entry(struct function *function);

/* Whether a frame's call is in no count. */
static inline bool iflame_frame_is_uncounted(const struct frame *frame)
{
    return iflame_frame_is_loose(frame) || frame->address == UNCOUNTED_ADDRESS;
}

/* Returns whether the call is to be timed. */
static inline bool iflame_count_entry(struct node *node)
{
    SIGNAL_SAFE_INCREMENT(&node->shared.entries);
    return node->shared.entries >= node->next_timed;
}

/* By its counters. They miss an open frame if a signal has come between its push and the count of
 * its entry, or between the count of its exit and its pop. */
static inline int64_t iflame_open_calls(const struct node *node)
{
    const struct trace_node_details *details = &node->details->shared;
    return (int64_t)(node->shared.entries + node->details->held_calls - node->shared.exits - details->jumps) +
           details->adopted;
}

/* Whether the clock of a frame that has a node could be started. Nothing would stop it while a recursion
 * passes through that node again, if a block counts its calls. */
static inline bool iflame_frame_may_be_timed(const struct frame *frame)
{
    return frame->kind == FRAME_COUNTED && !iflame_frame_is_loose(frame) &&
           !(iflame_frame_is_inline(frame) &&
             (frame->node->details->is_passed_over || frame->outer_inline_calls));
}

static inline void iflame_frame_clear_kind(struct frame *frame)
{
    frame->kind = FRAME_COUNTED;
    frame->unwinding = false;
}

/* The start and end of a push, as state/stack.h describes them. The node comes between the two. */
static inline void iflame_frame_claim(struct frame *frame, uintptr_t address, uintptr_t call_site)
{
    iflame_local.top = frame;
    SIGNAL_FENCE();
    frame->address = address;
    frame->call_site = call_site;
    iflame_frame_clear_kind(frame);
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
