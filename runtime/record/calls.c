#include "runtime/record/calls.h"

#include "runtime/record/holding.h"
#include "runtime/record/paths.h"
#include "runtime/record/timing.h"
#include "runtime/settings/settings.h"
#include "runtime/timeline/events.h"
#include "runtime/timeline/journal.h"
#include "runtime/trace/records.h"

static struct frame *extend_stack(struct thread *thread)
{
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    if (!iflame_slot_above(iflame_local.top) && !iflame_stack_extend(thread->stack))
        iflame_records_note_out_of_memory();
    iflame_unlock();
    iflame_bookkeeping_end(&work);
    return iflame_slot_above(iflame_local.top);
}

void iflame_count_truncated_entry(struct function *function)
{
    SHARED_ADD(function ? &function->record->truncated_entries : &iflame_header->lost_calls, 1);
}

void iflame_frame_fill(struct thread *thread, struct frame *frame, struct frame *caller, struct node *child,
                       uintptr_t site)
{
    if (!child) {
        frame->node = &iflame_no_node;
        frame->function =
            frame->address == UNCOUNTED_ADDRESS ? NULL : iflame_path_function(frame->address, site);
        bool first = caller->node != &iflame_no_node && iflame_truncated_calls_are_timed();
        if (first)
            frame->since = 0;
        else
            frame->last_with_path = caller->kind == FRAME_TRUNCATED ? caller->last_with_path : caller;
        iflame_frame_set_kind(frame, first ? FRAME_FIRST_TRUNCATED : FRAME_TRUNCATED);
        if (!iflame_frame_is_loose(frame))
            iflame_frame_clock_start(thread, frame);
    } else if (!child->details) {
        frame->anchor = iflame_clocks_stop(thread, caller, child->fold_target);
        frame->node = child->fold_target;
        frame->outer_calls = (uint32_t)iflame_open_calls(frame->node);
        frame->is_counted = false;
        iflame_frame_set_kind(frame, FRAME_FOLDED);
    } else {
        frame->node = child;
    }
}

void iflame_calls_push(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site,
                       struct frame *caller, struct node *child)
{
    struct thread *thread = iflame_local.thread;
    /* The interrupted hook would write over a count that was added to its node now. */
    if (child && !child->details && iflame_open_calls(child->fold_target) <= 0)
        child = NULL;
    struct frame *frame = iflame_slot_above(iflame_local.top);
    if (!frame && !(frame = extend_stack(thread))) {
        iflame_count_truncated_entry(iflame_path_function(address, site));
        return;
    }
    iflame_frame_claim(frame, address, call_site);
    iflame_frame_fill(thread, frame, caller, child, site);
    iflame_frame_publish(frame, base);

    if (!child) {
        iflame_count_truncated_entry(frame->function);
    } else if (!child->details) {
        SIGNAL_SAFE_INCREMENT(&frame->node->shared.entries);
        SIGNAL_SAFE_INCREMENT(&frame->node->details->shared.folded);
        SIGNAL_FENCE();
        frame->is_counted = true;
    } else if (iflame_count_entry(child)) {
        iflame_timing_begin(frame);
    }
}

struct frame *iflame_calls_push_unrecorded(struct thread *thread, uintptr_t address, uintptr_t call_site,
                                           uintptr_t base)
{
    struct frame *frame = iflame_slot_above(iflame_local.top);
    if (!frame && !(frame = extend_stack(thread)))
        return NULL;
    iflame_frame_claim(frame, address, call_site);
    frame->kind = FRAME_UNRECORDED;
    frame->node = &iflame_no_node;
    frame->stack_mark = (uintptr_t)__builtin_frame_address(0);
    iflame_frame_publish(frame, base);
    return frame;
}

/* Outside every call, it lies above all machine frames. */
static uintptr_t base_or_callers(uintptr_t base, const struct frame *caller)
{
    return base ? base : iflame_frame_is_root(caller) ? UINTPTR_MAX - 1 : caller->base;
}

struct frame *iflame_calls_push_loose(struct thread *thread, uintptr_t address, uintptr_t site,
                                      struct node *child, uintptr_t base)
{
    struct frame *caller = iflame_top_frame();
    struct frame *frame = iflame_slot_above(iflame_local.top);
    if (!frame && !(frame = extend_stack(thread)))
        return NULL;
    iflame_frame_claim(frame, address, INLINE_FRAME | INLINE_LOOSE | INLINE_PINNED);
    iflame_frame_fill(thread, frame, caller, child, site);
    frame->stack_mark = (uintptr_t)__builtin_frame_address(0);
    iflame_frame_publish(frame, base_or_callers(base, caller));
    return frame;
}

struct frame *iflame_calls_push_loose_unrecorded(struct thread *thread, uintptr_t address, uintptr_t base)
{
    return iflame_calls_push_unrecorded(thread, address, INLINE_FRAME | INLINE_LOOSE | INLINE_PINNED,
                                        base_or_callers(base, iflame_top_frame()));
}

/* Returns false if a signal handler has adopted the frame, as it can until the frame looks free. */
static bool pop_unrecorded(struct frame *frame)
{
    frame->base = FRAME_FREE;
    SIGNAL_FENCE();
    if (frame->kind != FRAME_UNRECORDED)
        return false;
    iflame_frame_pop(frame);
    return true;
}

/* A signal handler may have jumped out of the hook that was counting its entry or its exit. */
static bool is_counted_as_open(const struct frame *frame)
{
    if (frame->kind != FRAME_FOLDED)
        return iflame_open_calls(frame->node) > 0;
    return frame->is_counted || iflame_open_calls(frame->node) > frame->outer_calls;
}

static void count_end(struct frame *frame, bool by_jump)
{
    struct node *node = frame->node;
    if (node == &iflame_no_node) {
        struct trace_function *record = frame->function ? frame->function->record : NULL;
        if (record)
            SHARED_ADD(by_jump ? &record->truncated_jumps : &record->truncated_exits, 1);
        return;
    }
    if (by_jump && !is_counted_as_open(frame))
        return;
    if (frame->kind == FRAME_FOLDED)
        frame->is_counted = false;
    SIGNAL_FENCE();
    SIGNAL_SAFE_INCREMENT(by_jump ? &node->details->shared.jumps : &node->shared.exits);
}

void iflame_calls_leave(struct thread *thread, struct frame *frame, bool by_jump)
{
    if (iflame_frame_is_inline(frame))
        iflame_frame_release(thread, frame);
    if (frame->kind == FRAME_UNRECORDED && pop_unrecorded(frame))
        return;
    iflame_inherited_replace(frame);
    enum frame_kind kind = frame->kind;
    if (kind == FRAME_TIMED)
        iflame_timing_end(thread, frame, iflame_hook_ticks());
    else if (kind == FRAME_FOLDED)
        iflame_clocks_start(thread, iflame_open_frame(frame - 1), frame->node);
    else if (kind == FRAME_FIRST_TRUNCATED)
        iflame_frame_clock_stop(thread, frame);

    if (!iflame_frame_is_uncounted(frame))
        count_end(frame, by_jump || frame->unwinding);
    iflame_frame_pop(frame);
}

/* Returns whether one of the frames stood for calls that are in no count. */
static bool leave_frames_above(struct thread *thread, const struct frame *keep)
{
    const struct frame *root = iflame_stack_root(thread->stack);
    struct frame *frame = iflame_local.top;
    bool hides_calls = false;
    SIGNAL_FENCE();
    if (keep->base == FRAME_FREE &&
        iflame_stack_depth(thread->stack, frame) < iflame_stack_depth(thread->stack, keep))
        return false; /* it was loose, and a signal handler has dropped it */
    for (; frame != keep && frame != root; frame = iflame_slot_below(frame)) {
        iflame_timeline_abandon(thread, frame);
        iflame_journal_abandon(thread, frame);
        if (frame->base == FRAME_FREE)
            continue;
        hides_calls |= iflame_frame_is_loose(frame) && iflame_frame_shares_path(frame);
        iflame_calls_leave(thread, frame, true);
    }
    iflame_local.top = frame;
    return hides_calls;
}

void iflame_calls_abandon_above(struct thread *thread, const struct frame *keep)
{
    if (leave_frames_above(thread, keep))
        thread->record->flags |= TRACE_THREAD_LOST_TRACK;
}

void iflame_calls_end_above(struct thread *thread, const struct frame *keep)
{
    if (keep != iflame_top_frame())
        iflame_calls_abandon_above(thread, keep);
}

/* Counts the zones that a call or zone leaves open as it ends. */
static void note_unended_zones(const struct frame *ending)
{
    for (struct frame *frame = iflame_top_frame(); frame != ending && iflame_frame_is_zone(frame);
         frame = iflame_open_frame(frame - 1))
        if (!frame->unwinding)
            iflame_misuse(TRACE_MISUSE_ZONE_NOT_ENDED);
}

void iflame_calls_return(struct thread *thread, struct frame *frame)
{
    if (frame != iflame_local.top) {
        note_unended_zones(frame);
        leave_frames_above(thread, frame); /* loose ones outlast calls that have returned */
    }
    iflame_calls_leave(thread, frame, false);
}
