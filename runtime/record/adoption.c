#include "runtime/record/adoption.h"

#include "runtime/record/calls.h"
#include "runtime/record/paths.h"
#include "runtime/record/timing.h"
#include "runtime/settings/settings.h"

/* The node or fold that an open frame belongs on now that its caller has moved. */
static struct node *child_again(struct thread *thread, const struct frame *frame, const struct frame *caller,
                                struct node *fold)
{
    const struct timer *timer = iflame_frame_timer(frame);
    if (frame->address == UNCOUNTED_ADDRESS) {
        fold->fold_target = timer || frame->kind != FRAME_FOLDED ? caller->node : frame->anchor->node;
        return fold->fold_target == &iflame_no_node ? NULL : fold;
    }
    return iflame_path_moved(thread, caller->node, frame, iflame_frame_site(frame));
}

/* For an open call that arrives on its frame's node or among its function's truncated calls, or leaves. */
static void count_move(const struct frame *frame, int64_t change)
{
    if (iflame_frame_is_uncounted(frame) || frame->kind == FRAME_UNRECORDED)
        return;
    if (frame->node != &iflame_no_node)
        SHARED_ADD(&frame->node->details->shared.adopted, change);
    else if (frame->function)
        SHARED_ADD(&frame->function->record->truncated_adopted, change);
}

static void adopt_frame(struct thread *thread, struct frame *frame, struct frame *caller, bool after_fork)
{
    enum frame_kind old_kind = frame->kind;
    uint64_t elapsed = old_kind == FRAME_TIMED && !after_fork ? frame->elapsed : 0;
    /* After a fork the old nodes are the parent's, and must not be touched. */
    if (!after_fork)
        count_move(frame, -1);
    struct node fold = {0};
    uintptr_t site = iflame_frame_site(frame);
    struct node *child = child_again(thread, frame, caller, &fold);
    iflame_frame_clear_kind(frame);
    iflame_frame_fill(thread, frame, caller, child, site);
    count_move(frame, 1);
    if (child && !child->details)
        frame->is_counted = true;
    uint32_t ordinal = frame->ordinal;
    if (old_kind == FRAME_TIMED)
        frame->outer_inline_calls = 0;
    if (child && iflame_frame_may_be_timed(frame) &&
        (after_fork || old_kind == FRAME_UNRECORDED ? iflame_timing_is_on() : old_kind == FRAME_TIMED)) {
        frame->ordinal = ordinal;
        iflame_timing_adopt(thread, frame, elapsed);
    }
}

void iflame_calls_adopt(struct thread *thread)
{
    bool after_fork = !iflame_tree_is_current(thread->stack->tree);
    struct frame *caller = iflame_stack_root(thread->stack);
    const struct frame *last = iflame_top_frame();
    if (!after_fork && thread->stack->tree != thread->tree)
        thread->stack->moved_at = iflame_ticks();
    thread->stack->tree = thread->tree;
    caller->node = iflame_labels_root(thread);
    for (struct frame *frame = caller; frame != last;) {
        frame = iflame_slot_above(frame);
        if (frame->base != FRAME_FREE && frame->kind != FRAME_UNRECORDED) {
            adopt_frame(thread, frame, caller, after_fork);
            caller = frame;
        }
    }
}

void iflame_calls_adopt_inherited(struct thread *thread)
{
    struct frame *frame = iflame_thread_top(thread);
    if (!iflame_frame_is_root(frame) && iflame_node_is_inherited(frame->node))
        adopt_frame(thread, frame, iflame_open_frame(frame - 1), true);
}

static void count_as_entered(struct frame *frame)
{
    enum frame_kind kind = frame->kind;
    count_move(frame, -1);
    if (frame->node == &iflame_no_node) {
        iflame_count_truncated_entry(frame->function);
        return;
    }
    struct trace_node_details *details = &frame->node->details->shared;
    frame->node->shared.entries++;
    details->folded += kind == FRAME_FOLDED;
    details->timed_calls += kind == FRAME_TIMED;
}

void iflame_calls_adopt_unrecorded(struct thread *thread, bool count_entries)
{
    struct frame *last = iflame_thread_top(thread);
    struct frame *caller = last;
    if (thread->suspended)
        return;
    while (caller->kind == FRAME_UNRECORDED)
        caller = iflame_open_frame(caller - 1);
    for (struct frame *frame = caller; frame != last;) {
        frame = iflame_slot_above(frame);
        if (frame->base == FRAME_FREE)
            continue;
        adopt_frame(thread, frame, caller, false);
        if (count_entries && !iflame_frame_is_uncounted(frame))
            count_as_entered(frame);
        caller = frame;
    }
}

/* Resuming adopts only the stack that is in use, and no frame that is half pushed. */
static void adopt_unrecorded_latecomers(struct thread *thread)
{
    if (iflame_top_frame()->kind != FRAME_UNRECORDED)
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_calls_adopt_unrecorded(thread, false);
    iflame_bookkeeping_end(&work);
}

/* Gives paths to the open calls that began in a shortage, or all that they call would stay truncated. They
 * are neither timed nor folded, so that a hook which a signal has interrupted still finds their functions. */
static void adopt_truncated(struct thread *thread, const struct frame *last)
{
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    thread->tree->may_adopt_truncated = false;
    struct frame *caller = iflame_top_frame();
    while (caller->node == &iflame_no_node)
        caller = iflame_open_frame(caller - 1);
    for (struct frame *frame = caller; frame != last;) {
        frame = iflame_slot_above(frame);
        if (frame->base == FRAME_FREE)
            continue;
        struct node fold = {0};
        struct node *child = child_again(thread, frame, caller, &fold);
        if (!child || (!child->details && child != &fold))
            break;
        iflame_frame_clock_stop(thread, frame);
        count_move(frame, -1);
        iflame_frame_clear_kind(frame);
        iflame_frame_fill(thread, frame, caller, child, 0);
        count_move(frame, 1);
        caller = frame;
    }
    iflame_bookkeeping_end(&work);
}

struct frame *iflame_calls_adopt_latecomers(struct thread *thread)
{
    struct frame *top = iflame_top_frame();
    iflame_inherited_replace(top);
    if (LIKELY(top->node != &iflame_no_node) || thread->suspended)
        return top;
    adopt_unrecorded_latecomers(thread);
    if (top->kind != FRAME_UNRECORDED && top->node == &iflame_no_node && thread->tree->may_adopt_truncated)
        adopt_truncated(thread, top);
    return top;
}
