#include "runtime/inline/rebinding.h"

#include "runtime/inline/blocks.h"
#include "runtime/inline/settling.h"
#include "runtime/record/calls.h"
#include "runtime/record/holding.h"
#include "runtime/state/sinks.h"

static struct frame *below(struct frame *frame)
{
    return iflame_open_frame(frame - 1);
}

/* A loose frame under calls that are held is that of an outer call. */
static struct frame *frame_of(const struct thread *thread, const struct timer *timer)
{
    bool may_be_held = timer->owner->tree != thread->tree || iflame_timer_is_held(timer);
    bool may_be_loose = true;
    for (struct frame *frame = iflame_skip_zones(thread, iflame_top_frame());
         !iflame_frame_is_root(frame) && (may_be_held || may_be_loose); frame = below(frame)) {
        bool is_loose = iflame_frame_is_loose(frame);
        if (iflame_frame_timer(frame) == timer && (is_loose ? may_be_loose : may_be_held))
            return frame;
        may_be_loose &= is_loose || iflame_frame_is_zone(frame);
    }
    return NULL;
}

/* By its functions, since the two may be under other labels, or one from before a fork. */
static bool is_on_way_to(const struct node *candidate, const struct node *node)
{
    const struct node *ancestor = iflame_node_ancestor(node, candidate->details->depth);
    return ancestor->details->depth == 0 ||
           ancestor->details->function->address == candidate->details->function->address;
}

/* Within a folded recursion, depth does not tell which calls are the inner ones. But a call that has left
 * the recursion, at any depth, is inside all of its calls. */
static bool may_be_around(const struct frame *frame, const struct timer *timer)
{
    const struct details *details = frame->node->details;
    if (!details)
        return false;
    bool is_as_shallow = details->depth <= timer->node->details->depth;
    if (!iflame_timer_is_reentrant(timer))
        return is_as_shallow;
    return details->is_passed_over ||
           (is_as_shallow && (details->is_fold_target || is_on_way_to(frame->node, timer->node)));
}

static struct frame *last_frame_around(const struct timer *timer)
{
    struct frame *frame = iflame_top_frame();
    while (timer->node && !iflame_frame_is_root(frame) && !may_be_around(frame, timer))
        frame = below(frame);
    return frame;
}

static struct frame *last_zone_over(const struct thread *thread, struct frame *frame)
{
    struct frame *top = iflame_top_frame();
    if (iflame_skip_zones(thread, top) == frame)
        return top;
    for (struct frame *next = frame; next != top;) {
        next = iflame_slot_above(next);
        if (next->base == FRAME_FREE)
            continue;
        if (!iflame_frame_is_zone(next) || iflame_frame_is_loose(next))
            break;
        frame = next;
    }
    return frame;
}

/* Whether the frames from `top` down to `keep` have one that stands for many calls. */
static bool spans_shared_paths(struct frame *top, const struct frame *keep)
{
    for (struct frame *frame = top; !iflame_frame_is_root(frame); frame = below(frame)) {
        if (iflame_frame_shares_path(frame))
            return true;
        if (frame == keep)
            break;
    }
    return false;
}

void iflame_come_back_to(struct thread *thread, struct timer *timer, bool by_jump)
{
    struct frame *frame = frame_of(thread, timer), *top = iflame_top_frame();
    struct frame *keep = frame ? last_zone_over(thread, frame) : last_frame_around(timer);
    bool is_gap = keep != top && (!frame || iflame_frame_is_loose(top));
    if (((by_jump || is_gap) && spans_shared_paths(top, keep)) ||
        (by_jump && iflame_timer_is_reentrant(timer)))
        thread->record->flags |= TRACE_THREAD_LOST_TRACK;
    iflame_calls_end_above(thread, keep);
    if (frame)
        return;
    /* The innermost calls that were left may look as if they were around it, since they share its path. */
    if (keep == top)
        iflame_drop_last_settling(thread);
    iflame_settle_at(thread, timer);
}

/* The frames of the function at the top. */
struct activation {
    struct frame *first, *last;
    struct frame *zone; /* the innermost one that it has begun, or NULL */
    uint32_t anchor;    /* the frame that began it */
};

static bool find_activation(const struct thread *thread, const struct block_state *state,
                            struct activation *found)
{
    *found = (struct activation){.last = iflame_top_frame(), .anchor = PASS_NONE};
    struct frame *frame = iflame_skip_zones(thread, found->last);
    found->zone = frame == found->last ? NULL : found->last;
    for (;; frame = below(frame)) {
        const struct timer *timer = iflame_frame_timer(frame);
        if (!timer && iflame_frame_is_zone(frame)) {
            found->zone = found->zone ? found->zone : frame;
            continue;
        }
        if (!timer || timer->owner != state)
            return false;
        if (found->zone && found->anchor == PASS_NONE)
            found->anchor = timer->frame;
        found->first = frame;
        if (timer->frame == 0)
            return true;
    }
}

/* Those that its clean-up ends are left by the exception all the same. */
static void mark_zones_as_unwinding(const struct activation *calls)
{
    for (struct frame *frame = calls->last; frame != calls->first; frame = below(frame)) {
        if (iflame_frame_is_zone(frame))
            frame->unwinding = true;
    }
}

struct pass_block *iflame_rebind(struct thread *thread, struct pass_block *block, uintptr_t stack_mark)
{
    const struct block_state *state = iflame_block_state(block);
    struct activation calls;
    if (!find_activation(thread, state, &calls))
        return block;
    /* A signal handler, which is lower on the stack, may come before the landing. */
    if (thread->cleanup_stack_pointer && stack_mark >= thread->cleanup_stack_pointer) {
        mark_zones_as_unwinding(&calls);
        thread->cleanup_stack_pointer = 0;
    }
    const struct frame *context = calls.zone ? calls.zone : below(calls.first);
    struct block_key key = state->key;
    key.anchor = calls.anchor;
    key.is_running = calls.first->node != &iflame_no_node;
    struct pass_block *wanted = iflame_block_under(thread, context, key);
    if (!wanted)
        return state->tree == thread->tree ? block : iflame_sink(state->key.descriptor);
    for (struct frame *frame = iflame_skip_zones(thread, calls.last);; frame = below(frame)) {
        const struct timer *timer = iflame_frame_timer(frame);
        if (timer && iflame_frame_is_loose(frame) && (wanted != block || !iflame_timer_is_reentrant(timer)))
            iflame_frame_hold(thread, frame);
        if (timer && wanted != block) {
            struct timer *twin = &iflame_block_state(wanted)->timers[timer - state->timers];
            if (calls.anchor == PASS_NONE || twin->frame >= calls.anchor)
                iflame_timer_link(thread, twin);
            frame->stack_mark = stack_mark;
            thread->has_moved_shared_calls |= iflame_frame_shares_path(frame);
            iflame_frame_move(thread, frame, twin);
        }
        if (frame == calls.first)
            return wanted;
    }
}

struct pass_block *iflame_block_before_sink(const struct pass_block *sink)
{
    struct frame *frame = iflame_top_frame();
    while (iflame_frame_is_zone(frame))
        frame = below(frame);
    const struct timer *timer = iflame_frame_timer(frame);
    return timer && timer->owner->key.descriptor == sink->descriptor ? timer->owner->block : NULL;
}
