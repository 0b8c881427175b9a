#include "runtime/inline/rebinding.h"

#include "runtime/inline/blocks.h"
#include "runtime/inline/settling.h"
#include "runtime/record/calls.h"
#include "runtime/record/holding.h"
#include "runtime/record/jumps.h"
#include "runtime/sites/chains.h"
#include "runtime/state/sinks.h"

static struct frame *below(struct frame *frame)
{
    return iflame_open_frame(frame - 1);
}

/* Whether a frame has moved with the call of a function that is running on this block. */
static bool has_moved_with(const struct frame *frame, const struct block_state *state, uintptr_t stack_mark)
{
    return iflame_frame_has_moved(frame) && frame->stack_mark == stack_mark &&
           iflame_frame_timer(frame)->owner == state;
}

/* The innermost frame that the machine stack shows to be open, for a function that runs in this timer's
 * frame.
 */
static struct frame *last_sure_frame(const struct thread *thread, const struct timer *timer,
                                     uintptr_t stack_mark)
{
    if (!thread->has_stack_marks)
        return iflame_stack_root(thread->stack);
    struct frame *frame = iflame_top_frame();
    for (; !iflame_frame_is_root(frame) && !iflame_frame_is_around(frame, stack_mark);
         frame = iflame_frame_below_zones(thread, frame)) {
        const struct timer *own = iflame_frame_timer(frame);
        if (has_moved_with(frame, timer->owner, stack_mark) && own->frame <= timer->frame &&
            timer->frame < iflame_timer_frame(own)->end)
            break;
    }
    return frame;
}

/* Whether a loose frame right under a zone may be that of the running function, whose callee has then begun
 * the zone. If not, it is that of an outer call, which is still in a callee without hooks. A loose frame
 * over the zone is that of a tail call, which the running function has made within the zone. */
static bool has_just_begun_zone(const struct frame *frame, const struct comeback *comeback)
{
    return !comeback->by_jump && !iflame_frame_is_loose(iflame_top_frame()) &&
           (!frame->settled_from ||
            (frame->settled_from & ~SETTLED_FROM_JUMP) == (uint32_t)(uintptr_t)comeback->slot);
}

/* By the timer's counts, and only above `sure`. A loose frame under calls that are held is that of an outer
 * call. */
static struct frame *frame_of(const struct thread *thread, const struct comeback *comeback,
                              const struct frame *sure)
{
    const struct timer *timer = comeback->timer;
    bool may_be_held = timer->owner->tree != thread->tree || iflame_timer_is_held(timer);
    bool may_be_loose = true, is_under_zone = false;
    for (struct frame *frame = iflame_top_frame();
         frame != sure && !iflame_frame_is_root(frame) && (may_be_held || may_be_loose);
         frame = iflame_frame_below_zones(thread, frame)) {
        if (iflame_frame_is_held_zone(frame)) {
            is_under_zone = true;
            continue;
        }
        bool is_loose = iflame_frame_is_loose(frame);
        may_be_loose &= is_loose && (!is_under_zone || has_just_begun_zone(frame, comeback));
        if (iflame_frame_timer(frame) == timer && (is_loose ? may_be_loose : may_be_held))
            return frame;
        may_be_loose &= !is_under_zone;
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

/* Paths are only a guess, which is not enough to end a zone. */
static struct frame *last_frame_around(const struct timer *timer, const struct frame *sure)
{
    struct frame *frame = iflame_top_frame();
    while (timer->node && frame != sure && !iflame_frame_is_held_zone(frame) && !may_be_around(frame, timer))
        frame = below(frame);
    return frame;
}

/* A zone that lies on stray frames is kept if it has this stack mark, or if a wrapper may just have begun it.
 */
static struct frame *last_zone_over(const struct thread *thread, struct frame *frame,
                                    const struct comeback *comeback)
{
    if (!thread->has_stack_marks)
        return frame;
    struct frame *run = NULL, *own = NULL; /* the top of the latest zones in a row, and the highest to keep */
    for (struct frame *next = iflame_top_frame(); next != frame && !iflame_frame_is_root(next);
         next = iflame_frame_below_zones(thread, next)) {
        if (iflame_frame_is_held_zone(next)) {
            run = run ? run : next;
            if (!own && (!comeback->by_jump || next->stack_mark == comeback->stack_mark))
                own = run;
        } else {
            run = NULL;
            own = iflame_frame_is_unmarked(next) ? own : NULL;
        }
    }
    return own ? own : run ? run : frame;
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

/* Whether the timer's counts leave no doubt which frame is that of its running call. */
static bool has_one_call(const struct thread *thread, const struct timer *timer)
{
    return timer->owner->tree == thread->tree && !iflame_timer_is_reentrant(timer) &&
           iflame_timer_is_held(timer) && iflame_timer_holders(timer) == 1;
}

/* Counts mislead once a jump has left calls on a shared path, and so do paths after a change of labels. The
 * machine stack is therefore asked first, and they only decide about the frames above those that it knows. */
void iflame_come_back_to(struct thread *thread, const struct comeback *comeback)
{
    struct timer *timer = comeback->timer;
    const uintptr_t stack_mark = comeback->stack_mark;
    struct frame *sure = iflame_stack_root(thread->stack);
    if (!has_one_call(thread, timer)) {
        iflame_jumps_end_moved_calls(thread, stack_mark, comeback->by_jump);
        sure = last_sure_frame(thread, timer, stack_mark);
    }
    bool is_known = has_moved_with(sure, timer->owner, stack_mark) && iflame_frame_timer(sure) == timer;
    struct frame *frame = is_known ? sure : frame_of(thread, comeback, sure), *top = iflame_top_frame();
    struct frame *keep = last_zone_over(thread, frame ? frame : sure, comeback);
    if (!frame)
        keep = last_frame_around(timer, keep);
    bool is_gap = keep != top && (!frame || iflame_frame_is_loose(top));
    if (((comeback->by_jump || is_gap) && spans_shared_paths(top, keep)) ||
        (comeback->by_jump && iflame_timer_is_reentrant(timer)))
        thread->record->flags |= TRACE_THREAD_LOST_TRACK;
    iflame_calls_end_above(thread, keep);
    if (frame)
        return;
    /* The innermost calls that were left may look as if they were around it, since they share its path. */
    if (keep == top && (comeback->by_jump || !iflame_frame_was_settled_outside(top, stack_mark)))
        iflame_drop_last_settling(thread);
    iflame_settle_at(thread, timer);
}

/* The frames of the function at the top. *Stray* frames may lie among them: those of calls that a jump has
 * left unseen, and loose ones that settling has pushed for calls which have moved, as the left calls hide
 * them in the counts. They stay only as long as something lies on them. */
struct activation {
    struct frame *first, *last;
    struct frame *zone;        /* the innermost one that it has begun, or NULL */
    uint32_t anchor;           /* the frame that began it */
    const struct timer *moved; /* of its innermost call that has moved, or NULL */
};

static const struct timer *innermost_moved_timer(const struct thread *thread, const struct block_state *state,
                                                 uintptr_t stack_mark)
{
    if (state->tree == thread->tree && iflame_timer_holders(state->timers) <= 0)
        return NULL;
    struct frame *frame = iflame_top_frame();
    while (iflame_frame_is_unmarked(frame) || iflame_frame_is_zone(frame)) {
        if (iflame_frame_is_around(frame, stack_mark) ||
            (iflame_frame_timer(frame) == state->timers && !iflame_frame_is_loose(frame)))
            return NULL;
        frame = iflame_frame_below_zones(thread, frame);
    }
    return has_moved_with(frame, state, stack_mark) ? iflame_frame_timer(frame) : NULL;
}

static bool is_frame_for(const struct activation *calls, const struct frame *frame, const struct timer *timer)
{
    return iflame_frame_timer(frame) == timer &&
           iflame_frame_has_moved(frame) == (calls->moved && timer->frame <= calls->moved->frame);
}

static bool find_activation(const struct thread *thread, const struct timer *timer, uintptr_t stack_mark,
                            struct activation *found)
{
    *found = (struct activation){.last = iflame_top_frame(),
                                 .anchor = PASS_NONE,
                                 .moved = innermost_moved_timer(thread, timer->owner, stack_mark)};
    for (struct frame *frame = found->last; timer; frame = iflame_frame_below_zones(thread, frame)) {
        if (is_frame_for(found, frame, timer)) {
            if (found->zone && found->anchor == PASS_NONE)
                found->anchor = timer->frame;
            found->first = frame;
            timer = iflame_timer_parent(timer);
        } else if (iflame_frame_is_held_zone(frame)) {
            found->zone = found->zone ? found->zone : frame;
        } else if (!iflame_frame_is_unmarked(frame) || !(found->zone || found->moved)) {
            return false;
        }
    }
    return true;
}

/* A shared block may have given the frame the base of a later call, which a jump has left. */
static void give_mark(struct frame *frame, uintptr_t stack_mark)
{
    frame->stack_mark = stack_mark;
    if (frame->base != FRAME_FREE && frame->base < stack_mark)
        frame->base = stack_mark;
}

static void move(struct thread *thread, struct frame *frame, struct block_state *to, uintptr_t stack_mark)
{
    struct timer *twin = iflame_timer_of(to, iflame_frame_timer(frame)->frame);
    if (to->key.anchor == PASS_NONE || twin->frame >= to->key.anchor)
        iflame_timer_link(thread, twin);
    iflame_timer_mark_if_deep(twin);
    give_mark(frame, stack_mark);
    thread->has_stack_marks = true;
    iflame_chain_move(iflame_frame_timer(frame), twin);
    iflame_frame_move(thread, frame, twin);
}

/* Those that its clean-up ends are left by the exception all the same. */
static void mark_zones_as_unwinding(const struct activation *calls)
{
    for (struct frame *frame = calls->last; frame != calls->first; frame = below(frame)) {
        if (iflame_frame_is_zone(frame))
            frame->unwinding = true;
    }
}

struct pass_block *iflame_rebind(struct thread *thread, const struct timer *timer, uintptr_t stack_mark)
{
    const struct block_state *state = timer->owner;
    struct pass_block *block = state->block;
    struct activation calls;
    if (!find_activation(thread, timer, stack_mark, &calls))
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
    if (wanted != block && !calls.moved)
        iflame_jumps_note_old_zone(thread, below(calls.first));
    if (calls.zone)
        give_mark(calls.zone, stack_mark);
    /* A signal handler may have dropped the loose ones meanwhile. */
    for (struct frame *frame = iflame_skip_zones(thread, calls.last);; frame = iflame_slot_below(frame)) {
        if (frame->base != FRAME_FREE && is_frame_for(&calls, frame, timer)) {
            if (wanted != block)
                move(thread, frame, iflame_block_state(wanted), stack_mark);
            else if (iflame_frame_is_loose(frame) && !iflame_timer_is_reentrant(timer))
                iflame_frame_hold(thread, frame);
            timer = iflame_timer_parent(timer);
        }
        if (frame == calls.first || !timer)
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
