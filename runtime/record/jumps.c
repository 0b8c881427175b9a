#include "runtime/record/jumps.h"

#include "runtime/record/calls.h"
#include "runtime/record/holding.h"
#include "runtime/record/relabelling.h"
#include "runtime/state/position.h"
#include "runtime/state/signal_room.h"

#include <setjmp.h>

/* Frame pointers further apart than this are not on one stack, or one of them is no frame pointer. */
#define LARGEST_STACK ((uintptr_t)1 << 30)

enum { SMALLEST_PAGE = 4096 };

void iflame_jumps_note_old_zone(const struct thread *thread, struct frame *caller)
{
    struct frame *frame = iflame_below_loose_frames(caller);
    if (!iflame_frame_is_zone(frame))
        return;
    while (iflame_frame_is_held_zone(frame))
        frame = iflame_frame_below_zones(thread, frame);
    if (iflame_frame_is_loose(frame))
        frame->settled_from = 1; /* no slot is at an odd address */
}

uint32_t iflame_jumps_mark(void)
{
    struct thread *thread = iflame_thread_if_started();
    if (!thread)
        return OWN_STACK_SALT;
    return iflame_stack_depth(thread->stack, iflame_local.top) ^ thread->stack->salt;
}

void iflame_jumps_restore(uint32_t mark)
{
    struct thread *thread = iflame_thread_if_started();
    if (!thread)
        return;
    iflame_labels_finish_change(thread);
    struct frame *keep = iflame_local.top;
    while (iflame_stack_depth(thread->stack, keep) > (mark ^ thread->stack->salt))
        keep = iflame_slot_below(keep);
    iflame_calls_abandon_above(thread, keep);
}

#if ARCH_HAS_FRAME_CHAIN
/* The mark goes in the padding after glibc's flag for a saved signal mask. It survives a copy of the
 * buffer, and is within the shorter buffer that pthread_cleanup_push passes. */
#define MARK_OFFSET (offsetof(struct __jmp_buf_tag, __mask_was_saved) + sizeof(int))
_Static_assert(offsetof(struct __jmp_buf_tag, __saved_mask) >= MARK_OFFSET + sizeof(uint32_t), "no padding");

/* Added to the depth of a mark whose caller checks the position when it is jumped to. */
#define CHECKS_POSITION (UINT32_C(1) << 31)

/* Added to the depth of a mark that leaves out the loose frames at the top. Later calls may drop those and
 * take their places, so their depth would not tell what the jump leaves. */
#define UNDER_LOOSE_FRAMES (UINT32_C(1) << 30)

static bool caller_checks_position(void)
{
    const struct pass_slot *slot = iflame_position;
    const struct block_state *state = iflame_block_state(slot->owner);
    const struct pass_site *site = state ? pass_site_of(slot, state->key.descriptor) : NULL;
    return site && site->callee == PASS_RETURNS_TWICE;
}

static uint32_t mark_for_setjmp(void)
{
    bool checks_position = iflame_gate_is_open() && caller_checks_position();
    const struct thread *thread = iflame_thread_has_no_news() ? iflame_local.thread : NULL;
    if (thread && checks_position)
        return (iflame_stack_depth(thread->stack, iflame_local.top) | CHECKS_POSITION) ^ thread->stack->salt;
    thread = checks_position ? NULL : iflame_thread_if_started();
    if (!thread || !iflame_frame_is_loose(iflame_local.top))
        return iflame_jumps_mark();
    iflame_jumps_note_old_zone(thread, iflame_top_frame());
    uint32_t depth = iflame_stack_depth(thread->stack, iflame_below_loose_frames(iflame_top_frame()));
    return (depth | UNDER_LOOSE_FRAMES) ^ thread->stack->salt;
}

void iflame_jumps_before_setjmp(void *buffer)
{
    *(uint32_t *)((char *)buffer + MARK_OFFSET) = mark_for_setjmp();
}

/* The loose frames that the mark has left out, or those that have taken their places, end at a pinned one. */
static uint32_t depth_with_loose_frames(const struct thread *thread, uint32_t marked)
{
    uint32_t keep = marked, depth;
    for (struct frame *frame = iflame_thread_top(thread);
         (depth = iflame_stack_depth(thread->stack, frame)) > marked; frame = iflame_open_frame(frame - 1)) {
        if (!iflame_frame_is_loose(frame))
            keep = depth - 1;
        else if (frame->call_site & INLINE_PINNED)
            keep = depth;
    }
    return keep;
}

/* Such a mark was taken unsettled, so only the hooks' frames and the zones above it have surely ended.
 * Returns the depth below the first of them, or UINT32_MAX if there is none. */
static uint32_t depth_to_keep(const struct thread *thread, uint32_t marked)
{
    uint32_t keep = UINT32_MAX, depth;
    for (struct frame *frame = iflame_thread_top(thread);
         (depth = iflame_stack_depth(thread->stack, frame)) > marked; frame = iflame_open_frame(frame - 1))
        keep = iflame_frame_is_inline(frame) ? keep : depth - 1;
    return keep;
}

void iflame_jumps_before_longjmp(const void *buffer)
{
    uint32_t mark = *(const uint32_t *)((const char *)buffer + MARK_OFFSET);
    const struct thread *thread = iflame_thread_recording();
    uint32_t depth = thread ? mark ^ thread->stack->salt : 0;
    if (depth & CHECKS_POSITION) {
        depth = depth_to_keep(thread, depth & ~CHECKS_POSITION);
        if (depth == UINT32_MAX && !thread->labels.changing)
            return;
        mark = depth ^ thread->stack->salt;
    } else if (depth & UNDER_LOOSE_FRAMES) {
        mark = depth_with_loose_frames(thread, depth & ~UNDER_LOOSE_FRAMES) ^ thread->stack->salt;
    }
    iflame_jumps_restore(mark);
}
#endif

static bool is_below(uintptr_t base, uintptr_t limit)
{
    return ARCH_HAS_FRAME_CHAIN && base < limit && limit - base < LARGEST_STACK;
}

/* An alternate signal stack may lie above the function that a handler has jumped to. */
static bool is_on_other_stack(uintptr_t address, uintptr_t stack_mark)
{
    const stack_t *stack = &iflame_local.signal_stack;
    return iflame_stack_holds(stack, address) && !iflame_stack_holds(stack, stack_mark);
}

/* Whether a place on the machine stack belongs to a caller of the function with this stack mark, or to code
 * that it has interrupted as a handler. */
static bool lies_outside(uintptr_t place, uintptr_t stack_mark)
{
    return is_on_other_stack(stack_mark, place) ||
           (is_below(stack_mark, place) && !is_on_other_stack(place, stack_mark));
}

bool iflame_frame_is_around(const struct frame *frame, uintptr_t stack_mark)
{
    if (iflame_frame_is_loose(frame))
        return false;
    uintptr_t place =
        iflame_frame_is_inline(frame) || iflame_frame_is_zone(frame) ? frame->stack_mark : frame->base;
    return lies_outside(place, stack_mark);
}

bool iflame_frame_was_settled_outside(const struct frame *frame, uintptr_t stack_mark)
{
    return lies_outside(frame->stack_mark, stack_mark);
}

/* The innermost frame that has moved, unless it lies under one that is surely open. */
static struct frame *innermost_moved_call(const struct thread *thread, uintptr_t stack_mark,
                                          bool spares_new_zone)
{
    if (!thread->has_stack_marks)
        return NULL;
    for (struct frame *frame = iflame_top_frame(), *next;
         !iflame_frame_is_root(frame) && !iflame_frame_is_around(frame, stack_mark); frame = next) {
        if (iflame_frame_has_moved(frame) && !is_on_other_stack(frame->stack_mark, stack_mark))
            return frame;
        next = iflame_frame_below_zones(thread, frame);
        if (spares_new_zone && iflame_frame_is_held_zone(frame) && iflame_frame_is_unmarked(next))
            break;
    }
    return NULL;
}

void iflame_jumps_end_moved_calls(struct thread *thread, uintptr_t stack_mark, bool by_jump)
{
    struct frame *frame = innermost_moved_call(thread, stack_mark, !by_jump);
    if (!frame || !is_below(frame->stack_mark, stack_mark) || iflame_is_between_fibers(thread, stack_mark))
        return;
    uintptr_t lowest = iflame_signal_stack_in_use();
    while (frame && frame->stack_mark >= lowest && is_below(frame->stack_mark, stack_mark)) {
        if (iflame_frame_shares_path(frame))
            thread->record->flags |= TRACE_THREAD_LOST_TRACK;
        iflame_calls_end_above(thread, iflame_open_frame(frame - 1));
        frame = innermost_moved_call(thread, stack_mark, !by_jump);
    }
}

void iflame_jumps_note_exit(struct timer *timer, uintptr_t stack_mark)
{
    const struct thread *thread = iflame_local.thread;
    int32_t later_calls = iflame_timer_open_calls(timer) + 1;
    if (later_calls <= 0 || !thread || timer->owner->tree != thread->tree)
        return;
    const struct frame *frame = innermost_moved_call(thread, stack_mark, false);
    if (frame && iflame_frame_timer(frame) == timer && frame->stack_mark == stack_mark)
        iflame_timer_count_jumps(timer, (uint32_t)later_calls);
}

/* A handler on an alternate stack leaves none of the calls that it has interrupted by catching. */
static bool is_left_for(const struct frame *frame, uintptr_t stack_pointer)
{
    return is_below(frame->base, stack_pointer) && !is_on_other_stack(stack_pointer, frame->base);
}

/* Their exit hooks will run in landing pads, and must not count as returns. */
static void mark_unwinding(struct frame *frame, uintptr_t catcher)
{
    for (; !iflame_frame_is_root(frame) && (catcher == UINTPTR_MAX || is_left_for(frame, catcher));
         frame = iflame_open_frame(frame - 1)) {
        if (frame->unwinding)
            return; /* and so is the rest, since an earlier landing */
        frame->unwinding = true;
    }
}

/* The zone of the function with this stack pointer, if only calls without a base of their own lie on it. Else
 * `top`. What is inlined into that function is on an anchored block, and may still be open. */
static struct frame *own_zone_under(struct frame *top, uintptr_t stack_pointer)
{
    struct frame *frame = top;
    for (; iflame_frame_is_unmarked(frame); frame = iflame_open_frame(frame - 1)) {
        const struct timer *timer = iflame_frame_timer(frame);
        if (timer && timer->owner->key.anchor != PASS_NONE)
            return top;
    }
    bool is_own =
        iflame_frame_is_zone(frame) && frame->stack_mark == stack_pointer && frame->base == top->base;
    return is_own ? frame : top;
}

void iflame_jumps_exception_landing(uintptr_t stack_pointer, uintptr_t catcher)
{
    struct thread *thread = iflame_thread_if_started();
    if (!thread)
        return;
    iflame_jumps_end_moved_calls(thread, stack_pointer, true);
    struct frame *keep = iflame_top_frame();
    /* A loose frame has no base of its own. If its function is the one to land in, it gets another. */
    if (iflame_frame_is_loose(keep) && iflame_frame_shares_path(keep))
        keep = iflame_open_frame(keep - 1);
    while (!iflame_frame_is_root(keep) && is_left_for(keep, stack_pointer))
        keep = iflame_open_frame(keep - 1);
    keep = own_zone_under(keep, stack_pointer);
    iflame_calls_end_above(thread, keep);
    if (thread->has_stack_marks)
        iflame_jumps_note_old_zone(thread, keep);
    mark_unwinding(keep, catcher);
    thread->cleanup_stack_pointer = stack_pointer != catcher ? stack_pointer : 0;
}

static bool has_ended(const struct frame *frame, uintptr_t base, uintptr_t call_site)
{
    if (iflame_frame_is_root(frame))
        return false;
    if (frame->base == base)
        return frame->call_site != call_site;
    return is_below(frame->base, base) || is_below(frame->base, arch_caller_of_frame(base));
}

/* A function that was built without a frame pointer has its caller's, or any other value. A true one
 * has the return address next to it, whose upper half may hold a signature. */
static bool is_own_frame(uintptr_t base, uintptr_t call_site)
{
    const uintptr_t *return_address = (const uintptr_t *)base + 1;
    bool on_this_page =
        (uintptr_t)return_address / SMALLEST_PAGE == (uintptr_t)__builtin_frame_address(0) / SMALLEST_PAGE;
    return base % sizeof base == 0 && (on_this_page || iflame_word_is_readable(return_address)) &&
           (uint32_t)*return_address == (uint32_t)call_site;
}

/* Stands in for a frame pointer: below the caller's, and above that of any callee. */
static uintptr_t base_within(const struct frame *caller)
{
    return caller->base > FRAME_FIBER_ROOT + 1 ? caller->base - 1 : UINTPTR_MAX - 1;
}

/* A signal can arrive after a switch of fibers was announced and before it happens. */
bool iflame_is_between_fibers(const struct thread *thread, uintptr_t base)
{
    const struct stack *stack = thread->stack;
    if (stack->high)
        return base < stack->low || base >= stack->high;
    return base >= thread->left_low && base < thread->left_high;
}

uintptr_t iflame_jumps_repair(struct thread *thread, uintptr_t base, uintptr_t call_site)
{
    struct frame *keep = iflame_top_frame();
    if (!is_below((uintptr_t)__builtin_frame_address(0), base))
        return base_within(keep);
    if (!has_ended(keep, base, call_site) || iflame_is_between_fibers(thread, base))
        return base;
    if (!is_own_frame(base, call_site))
        return base_within(keep);

    /* An alternate signal stack may lie above the calls that its handler interrupted. */
    uintptr_t lowest = iflame_signal_stack_in_use();
    while (keep->base >= lowest && has_ended(keep, base, call_site))
        keep = iflame_open_frame(keep - 1);
    iflame_calls_end_above(thread, keep);
    return base;
}

bool iflame_jumps_repair_inline(struct thread *thread, uintptr_t frame_address)
{
    struct frame *top = iflame_top_frame(), *keep = top;
    uintptr_t limit = frame_address - 2 * sizeof limit + 1;
    if (iflame_frame_is_root(top) || !is_below(top->base, limit) ||
        iflame_is_between_fibers(thread, frame_address))
        return false;
    uintptr_t lowest = iflame_signal_stack_in_use();
    while (!iflame_frame_is_root(keep) && keep->base >= lowest && is_below(keep->base, limit))
        keep = iflame_open_frame(keep - 1);
    iflame_calls_end_above(thread, keep);
    return keep != top;
}
