#include "runtime/record/holding.h"

#include "runtime/record/countdowns.h"
#include "runtime/record/timing.h"

#define ARMED (UINT64_C(1) << 63)

void iflame_timer_take_exit_back(const struct timer *timer)
{
    if (timer->frame == 0)
        timer->owner->frame_address = 0;
    __atomic_fetch_sub(&timer->words->exits, 1, __ATOMIC_RELAXED);
}

void iflame_timer_pass_exit(struct timer *timer)
{
    timer->taken--;
}

void iflame_timer_count_jumps(struct timer *timer, uint32_t calls)
{
    timer->taken += calls;
    if (iflame_timer_counts_on_node(timer)) {
        timer->node->details->shared.jumps += calls;
        timer->node->details->held_calls += calls;
    }
}

/* It takes the timer's outer open calls too, so that the exit which leaves none is the frame's. `own` is 1 if
 * the frame's call is among those that the timer has counted. */
static void take(struct timer *timer, struct frame *frame, int32_t own)
{
    int32_t open = iflame_timer_open_calls(timer);
    uint32_t outer = open > own ? (uint32_t)(open - own) : 0;
    timer->taken += (uint32_t)open;
    if (outer && !iflame_timer_is_reentrant(timer) &&
        timer->owner->tree->record->flags & TRACE_THREAD_LOST_TRACK) {
        timer->taken -= outer;
        iflame_timer_count_jumps(timer, outer);
        outer = 0;
    }
    if (frame->kind != FRAME_TIMED)
        frame->outer_inline_calls = outer;
    timer->holders++;
    __atomic_fetch_or(&timer->words->exits, ARMED, __ATOMIC_RELAXED);
    SIGNAL_FENCE();
    frame->call_site = (frame->call_site & (INLINE_FRAME | INLINE_MOVED)) | (uintptr_t)timer;
}

/* The call ends where its frame is, which may not be where its timer has counted it. */
static void count_as_open(const struct thread *thread, const struct frame *frame, const struct timer *timer)
{
    struct details *details = frame->node->details;
    bool is_own = timer->owner->tree == thread->tree;
    struct node *counted = is_own && iflame_timer_counts_on_node(timer) ? timer->node : NULL;
    if (counted && iflame_timer_open_calls(timer) > 0) {
        counted->details->held_calls++;
        if (counted == frame->node)
            return;
        SHARED_ADD(&counted->details->shared.adopted, -1);
    } else if (counted == frame->node && details->shared.jumps > 0) {
        details->shared.jumps--; /* it was only away, on a stack that nobody declared */
        return;
    }
    bool was_truncated = is_own && !timer->child && timer->owner->key.kind != BLOCK_UNRECORDED;
    if (details) {
        SHARED_ADD(&details->shared.adopted, 1);
        if (was_truncated)
            SHARED_ADD(&details->function->record->truncated_adopted, -1);
    } else if (!was_truncated && frame->kind != FRAME_UNRECORDED && frame->function) {
        SHARED_ADD(&frame->function->record->truncated_adopted, 1);
    }
}

void iflame_frame_hold(struct thread *thread, struct frame *frame)
{
    struct timer *timer = iflame_frame_timer(frame);
    if (timer->address != UNCOUNTED_ADDRESS)
        count_as_open(thread, frame, timer);
    if (frame->kind == FRAME_FOLDED)
        frame->is_counted = true;
    if (timer->owner->tree != thread->tree) {
        frame->outer_inline_calls = 0;
        frame->call_site &= ~(INLINE_LOOSE | INLINE_PINNED);
        return;
    }
    iflame_timer_tell_node(timer);
    take(timer, frame, 1);
}

static void disarm_if_free(const struct timer *timer)
{
    if (iflame_timer_holders(timer) <= 0)
        __atomic_fetch_and(&timer->words->exits, ~ARMED, __ATOMIC_RELAXED);
}

void iflame_frame_release(const struct thread *thread, struct frame *frame)
{
    struct timer *timer = iflame_frame_timer(frame);
    if (iflame_frame_is_loose(frame))
        return;
    if (timer->owner->tree != thread->tree) {
        SHARED_ADD(&timer->released_elsewhere, iflame_timer_holders(timer) > 0);
        return;
    }
    timer->taken -= frame->kind == FRAME_TIMED ? 0 : frame->outer_inline_calls;
    timer->holders--;
    disarm_if_free(timer);
}

void iflame_frame_loosen(struct thread *thread, struct frame *frame)
{
    struct timer *timer = iflame_frame_timer(frame);
    /* This may be a signal handler, which has come while the call was being ended. */
    if (iflame_timer_holders(timer) <= 0 || iflame_timer_open_calls(timer) < 0)
        return;
    if (frame->kind == FRAME_TIMED) {
        iflame_timing_end(thread, frame, iflame_hook_ticks());
        /* The call goes on, so its path is not one whose whole time the clock has seen. */
        frame->node->details->shared.timed_calls -= frame->node->details->shared.timed_calls > 0;
        iflame_frame_set_kind(frame, FRAME_COUNTED);
        frame->outer_inline_calls = 0;
    }
    /* A call that has moved is not the timer's own. One under such a call would look like a later one. */
    if (iflame_frame_has_moved(frame) || timer->node != frame->node || iflame_timer_holders(timer) > 1)
        return;
    iflame_frame_release(thread, frame);
    timer->taken--;
    frame->node->details->held_calls -= iflame_timer_counts_on_node(timer);
    frame->settled_from = 0;
    frame->stack_mark = (uintptr_t)__builtin_frame_address(0);
    frame->call_site |= INLINE_LOOSE | INLINE_PINNED;
}

void iflame_frame_move(struct thread *thread, struct frame *frame, struct timer *timer)
{
    /* This comes first, or a signal handler that finds a fold could loosen the frame on the way. */
    frame->call_site |= INLINE_MOVED;
    SIGNAL_FENCE();
    if (iflame_frame_is_loose(frame))
        iflame_frame_hold(thread, frame);
    iflame_frame_release(thread, frame);
    take(timer, frame, 0);
    iflame_timer_reschedule(thread, timer);
}

bool iflame_timer_ends_held_call(struct timer *timer)
{
    disarm_if_free(timer);
    return iflame_timer_holders(timer) > 0 && iflame_timer_open_calls(timer) < 0;
}
