#include "runtime/record/calls.h"

#include "runtime/inline/holding.h"
#include "runtime/record/fibers.h"
#include "runtime/record/guesses.h"
#include "runtime/record/inherited.h"
#include "runtime/record/jumps.h"
#include "runtime/record/paths.h"
#include "runtime/record/timing.h"
#include "runtime/record/tree.h"
#include "runtime/system/lock.h"
#include "runtime/timeline/events.h"
#include "runtime/trace/functions.h"
#include "runtime/trace/records.h"

static struct frame *extend_stack(struct thread *thread)
{
    struct pause pause;
    iflame_pause_begin(&pause);
    iflame_lock();
    if (!iflame_slot_above(iflame_local.top) && !iflame_stack_extend(thread->stack))
        iflame_records_note_out_of_memory();
    iflame_unlock();
    iflame_pause_end(&pause);
    return iflame_slot_above(iflame_local.top);
}

static void count_truncated_entry(struct function *function)
{
    SHARED_ADD(function ? &function->record->truncated_entries : &iflame_header->lost_calls, 1);
}

/* Gives a claimed frame its node and kind. `child` is a node, a fold, or NULL for no path. */
static inline void fill_frame(struct thread *thread, struct frame *frame, struct frame *caller,
                              struct node *child, uintptr_t site)
{
    if (!child) {
        frame->node = &iflame_no_node;
        frame->function = frame->key == UNCOUNTED_ADDRESS ? NULL : iflame_path_function(frame->key, site);
        frame->since = 0;
        bool first = caller->node != &iflame_no_node && iflame_timing_is_on();
        iflame_frame_set_kind(frame, first ? FRAME_FIRST_TRUNCATED : FRAME_TRUNCATED);
        if (!iflame_frame_is_loose(frame))
            iflame_frame_clock_start(thread, frame);
    } else if (!child->details) {
        iflame_frame_fold(frame, child->fold_target, iflame_clocks_stop(thread, caller, child->fold_target));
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
        count_truncated_entry(iflame_path_function(address, site));
        return;
    }
    iflame_frame_claim(frame, address, call_site);
    fill_frame(thread, frame, caller, child, site);
    iflame_frame_publish(frame, base);

    if (!child) {
        count_truncated_entry(frame->function);
    } else if (!child->details) {
        iflame_count_folded_entry(frame);
    } else if (iflame_count_entry(child)) {
        iflame_timing_begin(frame);
    }
}

static struct frame *push_unrecorded(struct thread *thread, uintptr_t address, uintptr_t call_site,
                                     uintptr_t base)
{
    struct frame *frame = iflame_slot_above(iflame_local.top);
    if (!frame && !(frame = extend_stack(thread)))
        return NULL;
    iflame_frame_claim(frame, KEY_UNRECORDED, call_site);
    frame->address = address;
    frame->node = &iflame_no_node;
    iflame_frame_publish(frame, base);
    return frame;
}

/* Outside every call, it lies above all machine frames. */
static uintptr_t base_or_callers(uintptr_t base, const struct frame *caller)
{
    return base ? base : caller->key == KEY_ROOT ? UINTPTR_MAX - 1 : caller->base;
}

struct frame *iflame_calls_push_loose(struct thread *thread, uintptr_t address, uintptr_t site,
                                      struct node *child, uintptr_t base)
{
    struct frame *caller = iflame_open_frame(iflame_local.top);
    struct frame *frame = iflame_slot_above(iflame_local.top);
    if (!frame && !(frame = extend_stack(thread)))
        return NULL;
    iflame_frame_claim(frame, address, INLINE_FRAME | INLINE_LOOSE | INLINE_PINNED);
    fill_frame(thread, frame, caller, child, site);
    iflame_frame_publish(frame, base_or_callers(base, caller));
    return frame;
}

struct frame *iflame_calls_push_loose_unrecorded(struct thread *thread, uintptr_t address, uintptr_t base)
{
    return push_unrecorded(thread, address, INLINE_FRAME | INLINE_LOOSE | INLINE_PINNED,
                           base_or_callers(base, iflame_open_frame(iflame_local.top)));
}

/* As for iflame_function_add, of a function that may be in no trace yet or only in the parent's. */
static uintptr_t site_of(const struct frame *frame)
{
    const struct timer *timer = iflame_frame_timer(frame);
    if (timer)
        return (uintptr_t)pass_target(&iflame_timer_frame(timer)->function);
    const struct function *function = !iflame_frame_is_inline(frame) ? NULL
                                      : frame->node->details         ? frame->node->details->function
                                                                     : frame->function;
    return function ? (uintptr_t)function->definition : 0;
}

/* Whether a frame's call is in no count. */
static bool is_uncounted(const struct frame *frame)
{
    return iflame_frame_is_loose(frame) || iflame_frame_address(frame) == UNCOUNTED_ADDRESS;
}

/* The node or fold that an open frame belongs on now that its caller has moved. */
static struct node *child_again(struct thread *thread, const struct frame *frame, const struct frame *caller,
                                struct node *fold)
{
    const struct timer *timer = iflame_frame_timer(frame);
    if (iflame_frame_address(frame) == UNCOUNTED_ADDRESS) {
        fold->fold_target =
            timer || iflame_frame_kind(frame) != FRAME_FOLDED ? caller->node : frame->anchor->node;
        return fold->fold_target == &iflame_no_node ? NULL : fold;
    }
    return iflame_path_child(thread, caller->node, iflame_frame_address(frame), site_of(frame));
}

/* Returns false if a signal handler has adopted the frame, as it can until the frame looks free. */
static bool pop_unrecorded(struct frame *frame)
{
    frame->base = FRAME_FREE;
    SIGNAL_FENCE();
    if (iflame_frame_kind(frame) != FRAME_UNRECORDED)
        return false;
    iflame_frame_pop(frame);
    return true;
}

/* Resuming adopts only the stack that is in use, and no frame that is half pushed. */
static void adopt_unrecorded_latecomers(struct thread *thread)
{
    if (iflame_frame_kind(iflame_open_frame(iflame_local.top)) != FRAME_UNRECORDED)
        return;
    struct pause pause;
    iflame_pause_begin(&pause);
    iflame_calls_adopt_unrecorded(thread, false);
    iflame_pause_end(&pause);
}

/* Gives paths to the open calls that began in a shortage, or all that they call would stay truncated. They
 * are neither timed nor folded, so that a hook which a signal has interrupted still finds their functions. */
static void adopt_truncated(struct thread *thread, const struct frame *last)
{
    struct pause pause;
    iflame_pause_begin(&pause);
    thread->tree->may_adopt_truncated = false;
    struct frame *caller = iflame_open_frame(iflame_local.top);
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
        frame->key = frame->address;
        fill_frame(thread, frame, caller, child, 0);
        if (!is_uncounted(frame))
            SHARED_ADD(&child->details->shared.adopted, 1);
        caller = frame;
    }
    iflame_pause_end(&pause);
}

struct frame *iflame_calls_adopt_latecomers(struct thread *thread)
{
    struct frame *top = iflame_open_frame(iflame_local.top);
    iflame_inherited_replace(top);
    if (LIKELY(top->node != &iflame_no_node) || thread->suspended)
        return top;
    adopt_unrecorded_latecomers(thread);
    if (iflame_frame_kind(top) != FRAME_UNRECORDED && top->node == &iflame_no_node &&
        thread->tree->may_adopt_truncated)
        adopt_truncated(thread, top);
    return top;
}

void iflame_calls_enter(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site)
{
    struct thread *thread = iflame_thread_ready(address);
    if (!thread)
        return;
    if (thread->fiber)
        iflame_fiber_note_call(thread, base);
    if (site) /* a zone is within the top call, whatever that is */
        base = iflame_jumps_repair(thread, base, call_site);
    if (iflame_local.misses_left < 0)
        iflame_guesses_grow(&thread->guesses);

    struct frame *caller = iflame_calls_adopt_latecomers(thread);
    if (thread->suspended || iflame_frame_kind(caller) == FRAME_UNRECORDED)
        push_unrecorded(thread, address, call_site, base);
    else
        iflame_calls_push(address, call_site, base, site, caller,
                          iflame_path_child(thread, caller->node, address, site));
}

/* A signal handler may have jumped out of the hook that was counting its entry or its exit. */
static bool is_counted_as_open(const struct frame *frame)
{
    if (iflame_frame_kind(frame) != FRAME_FOLDED)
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
    uint64_t *counter = by_jump ? &node->details->shared.jumps : &node->shared.exits;
    if (iflame_frame_kind(frame) == FRAME_FOLDED)
        iflame_count_folded_end(frame, counter);
    else
        SIGNAL_SAFE_INCREMENT(counter);
}

void iflame_calls_leave(struct thread *thread, struct frame *frame, bool by_jump)
{
    if (iflame_frame_is_inline(frame))
        iflame_frame_release(thread, frame);
    if (iflame_frame_kind(frame) == FRAME_UNRECORDED && pop_unrecorded(frame))
        return;
    iflame_inherited_replace(frame);
    enum frame_kind kind = iflame_frame_kind(frame);
    if (kind == FRAME_TIMED)
        iflame_timing_end(thread, frame, iflame_hook_ticks());
    else if (kind == FRAME_FOLDED)
        iflame_clocks_start(thread, iflame_open_frame(frame - 1), frame->node);
    else if (kind == FRAME_FIRST_TRUNCATED)
        iflame_frame_clock_stop(thread, frame);

    if (!is_uncounted(frame))
        count_end(frame, by_jump || (frame->key == KEY_SPECIAL && frame->unwinding));
    iflame_frame_pop(frame);
}

void iflame_calls_abandon_above(struct thread *thread, const struct frame *keep)
{
    const struct frame *root = iflame_stack_root(thread->stack);
    struct frame *frame = iflame_local.top;
    for (; frame != keep && frame != root; frame = iflame_slot_below(frame)) {
        iflame_timeline_abandon(thread, frame);
        if (frame->base != FRAME_FREE)
            iflame_calls_leave(thread, frame, true);
    }
    iflame_local.top = frame;
}

void iflame_calls_return(struct thread *thread, struct frame *frame)
{
    if (frame != iflame_local.top) {
        iflame_zones_note_unended(frame);
        iflame_calls_abandon_above(thread, frame);
    }
    iflame_calls_leave(thread, frame, false);
}

static struct frame *nearest_call(struct thread *thread, uintptr_t address)
{
    const struct frame *root = iflame_stack_root(thread->stack);
    /* The top may look free and not be: a function without a frame pointer can leave 0 in `base`. */
    struct frame *frame = iflame_local.top;
    while (frame != root && (iflame_frame_address(frame) != address || iflame_frame_is_loose(frame)))
        frame = iflame_open_frame(iflame_slot_below(frame));
    return frame == root ? NULL : frame;
}

void iflame_calls_exit(uintptr_t address)
{
    struct thread *thread = iflame_thread_ready(0);
    if (!thread)
        return;
    struct frame *frame = nearest_call(thread, address);
    if (!frame && thread->fiber) {
        iflame_fiber_note_return(thread);
        frame = nearest_call(thread, address);
    }
    if (!frame) {
        thread->record->unmatched_exits++;
        return;
    }
    iflame_calls_return(thread, frame);
}

static void adopt_frame(struct thread *thread, struct frame *frame, struct frame *caller, bool after_fork)
{
    enum frame_kind old_kind = iflame_frame_kind(frame);
    uint64_t elapsed = old_kind == FRAME_TIMED && !after_fork ? frame->elapsed : 0;
    bool is_counted = !is_uncounted(frame);
    /* After a fork the old nodes are the parent's, and must not be touched. */
    if (is_counted && !after_fork && frame->node != &iflame_no_node)
        SHARED_ADD(&frame->node->details->shared.adopted, -1);
    struct node fold = {0};
    uintptr_t site = site_of(frame);
    struct node *child = child_again(thread, frame, caller, &fold);
    frame->key = iflame_frame_address(frame);
    fill_frame(thread, frame, caller, child, site);
    if (child && is_counted)
        SHARED_ADD(&frame->node->details->shared.adopted, 1);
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
    const struct frame *last = iflame_open_frame(iflame_local.top);
    thread->stack->tree = thread->tree;
    caller->node = iflame_labels_root(thread);
    for (struct frame *frame = caller; frame != last;) {
        frame = iflame_slot_above(frame);
        if (frame->base != FRAME_FREE && iflame_frame_kind(frame) != FRAME_UNRECORDED) {
            adopt_frame(thread, frame, caller, after_fork);
            caller = frame;
        }
    }
}

void iflame_calls_adopt_inherited(struct thread *thread)
{
    struct frame *frame = iflame_thread_top(thread);
    if (frame->key != KEY_ROOT && iflame_node_is_inherited(frame->node))
        adopt_frame(thread, frame, iflame_open_frame(frame - 1), true);
}

static void count_as_entered(struct frame *frame)
{
    enum frame_kind kind = iflame_frame_kind(frame);
    if (frame->node == &iflame_no_node) {
        count_truncated_entry(frame->function);
        return;
    }
    struct trace_node_details *details = &frame->node->details->shared;
    frame->node->shared.entries++;
    details->adopted--;
    details->folded += kind == FRAME_FOLDED;
    details->timed_calls += kind == FRAME_TIMED;
}

void iflame_calls_adopt_unrecorded(struct thread *thread, bool count_entries)
{
    struct frame *last = iflame_thread_top(thread);
    struct frame *caller = last;
    if (thread->suspended)
        return;
    while (iflame_frame_kind(caller) == FRAME_UNRECORDED)
        caller = iflame_open_frame(caller - 1);
    for (struct frame *frame = caller; frame != last;) {
        frame = iflame_slot_above(frame);
        if (frame->base == FRAME_FREE)
            continue;
        adopt_frame(thread, frame, caller, false);
        if (count_entries && !is_uncounted(frame))
            count_as_entered(frame);
        caller = frame;
    }
}
