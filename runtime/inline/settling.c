#include "runtime/inline/settling.h"

#include "runtime/inline/blocks.h"
#include "runtime/record/calls.h"
#include "runtime/record/holding.h"
#include "runtime/record/jumps.h"
#include "runtime/record/paths.h"
#include "runtime/record/timing.h"
#include "runtime/settings/settings.h"
#include "runtime/sites/chains.h"

/* Calls are found from the innermost, and pushed from the outermost, this many at a time. A signal's stack
 * may be small. */
enum { BATCH = 8, LONGEST_QUICK_JUMP = 32 };

/* For a function with a large frame, which its caller's other callees are not to have below them. */
#define OWN_FRAME __attribute__((noinline))

static bool is_pinned(const struct frame *frame)
{
    return iflame_frame_is_loose(frame) && frame->call_site & INLINE_PINNED;
}

/* Up to `own` of them may be pinned. A signal handler may drop a frame until it is pinned here. */
static void drop_loose_frames(struct thread *thread, uint32_t own)
{
    for (struct frame *top; iflame_frame_is_loose(top = iflame_top_frame()); own -= own > 0) {
        if (is_pinned(top) && own == 0)
            return;
        top->call_site |= INLINE_PINNED;
        SIGNAL_FENCE();
        if (top != iflame_top_frame())
            continue;
        iflame_calls_abandon_above(thread, top);
        iflame_calls_leave(thread, top, false);
    }
}

void iflame_drop_last_settling(struct thread *thread)
{
    drop_loose_frames(thread, 1);
}

/* Only the last frame that a settling has pushed stays pinned. */
static void unpin_all_but_top(const struct frame *first_below)
{
    struct frame *frame = iflame_top_frame();
    while (frame != first_below && !iflame_frame_is_root(frame) &&
           (frame = iflame_open_frame(frame - 1)) != first_below)
        if (iflame_frame_is_loose(frame))
            frame->call_site &= ~INLINE_PINNED;
}

const struct frame *iflame_pinned_top(void)
{
    return !iflame_frame_is_root(iflame_local.top) && is_pinned(iflame_top_frame()) ? iflame_top_frame()
                                                                                    : NULL;
}

/* The block may be from before a fork, or from the thread that a fiber was on. Its counters are then not to
 * be read, and its nodes only stand for a path. */
static bool is_foreign(const struct thread *thread, const struct timer *timer)
{
    return timer->owner->tree != thread->tree;
}

/* The last node on the way to `own` up to which the way to `other` has the same functions. */
static struct node *last_common_node(struct node *own, const struct node *other)
{
    while (own->details->depth > other->details->depth)
        own = own->parent;
    other = iflame_node_ancestor(other, own->details->depth);
    struct node *common = own;
    for (; own != other && own->details->depth > 0; own = own->parent, other = other->parent)
        if (own->details->function->address != other->details->function->address)
            common = own->parent;
    return common;
}

static void push_by_function(struct thread *thread, const struct function *function)
{
    uintptr_t site = (uintptr_t)function->definition;
    iflame_calls_push_loose(thread, function->address, site,
                            iflame_path_child(thread, iflame_top_frame()->node, function->address, site), 0);
}

/* Pushes loose frames until the top has the path of `target`, under the thread's own root. */
OWN_FRAME static void bridge_to(struct thread *thread, const struct node *target)
{
    struct node *from = iflame_top_frame()->node;
    if (from == target || from == &iflame_no_node)
        return;
    struct node *common = last_common_node(from, target);
    if (common != from)
        iflame_calls_push_loose(thread, UNCOUNTED_ADDRESS, 0, &(struct node){.fold_target = common}, 0);
    for (uint32_t depth = common->details->depth; depth < target->details->depth;) {
        const struct function *functions[BATCH];
        uint32_t count = (uint32_t)iflame_smaller(target->details->depth - depth, BATCH);
        const struct node *node = iflame_node_ancestor(target, depth += count);
        for (uint32_t i = 0; i < count; i++, node = node->parent)
            functions[i] = node->details->function;
        while (count > 0)
            push_by_function(thread, functions[--count]);
    }
}

/* A fold has just been found, so the calls between it and its target will be entered again. A signal
 * handler that found another meanwhile would loosen the same frame twice. */
static void loosen_passed_frames(struct thread *thread)
{
    struct signal_set mask;
    iflame_block_signals(&mask);
    struct frame *frame = iflame_top_frame();
    for (; !iflame_frame_is_root(frame); frame = iflame_open_frame(frame - 1)) {
        struct timer *timer = iflame_frame_timer(frame);
        if (!timer || is_foreign(thread, timer) || !iflame_timer_is_reentrant(timer))
            continue;
        iflame_timer_mark_if_deep(timer);
        if (!iflame_frame_is_loose(frame))
            iflame_frame_loosen(thread, frame);
    }
    iflame_restore_signals(&mask);
}

static struct node *child_for(struct thread *thread, const struct timer *timer, struct node *parent,
                              uintptr_t site)
{
    if (timer->owner->key.kind != BLOCK_RECORDED)
        return NULL;
    if (timer->is_linked && (parent == timer->parent || !timer->child))
        return timer->child;
    return iflame_path_child(thread, parent, timer->address, site);
}

OWN_FRAME static void push(struct thread *thread, struct timer *timer)
{
    const struct block_state *state = timer->owner;
    bool is_own = !is_foreign(thread, timer);
    if (is_own && iflame_timer_link(thread, timer))
        loosen_passed_frames(thread);
    bool is_reentrant = iflame_timer_is_reentrant(timer);
    uintptr_t site = (uintptr_t)pass_target(&iflame_timer_frame(timer)->function);
    struct node *parent = iflame_top_frame()->node;
    struct node same_path = {.fold_target = parent};
    struct node *child = timer->address != UNCOUNTED_ADDRESS ? child_for(thread, timer, parent, site)
                         : parent != &iflame_no_node         ? &same_path
                                                             : NULL;
    bool knows_base = timer->frame == 0 && is_own && state->exits_before == (uint32_t)timer->words->exits &&
                      (!is_reentrant || iflame_settings.unwind != TRACE_UNWIND_OFF);
    uintptr_t base = knows_base && state->frame_address ? state->frame_address - 2 * sizeof base : 0;
    struct frame *frame = state->key.kind == BLOCK_UNRECORDED
                              ? iflame_calls_push_loose_unrecorded(thread, timer->address, base)
                              : iflame_calls_push_loose(thread, timer->address, site, child, base);
    if (!frame)
        return;
    frame->settled_from = 0;
    iflame_chain_enter(thread, frame, timer);
    frame->call_site |= (uintptr_t)timer;
    if (!iflame_local.only_looks && is_own && !is_reentrant && iflame_timer_open_calls(timer) > 0) {
        iflame_frame_hold(thread, frame);
        iflame_frame_clock_start(thread, frame);
    }
}

/* A slot may be that of a call which has returned, from a frame that has ended since. */
static struct timer *open_timer_at(const struct thread *thread, struct block_state *state, uint32_t frame)
{
    struct timer *timer = iflame_timer_of(state, frame);
    while (!is_foreign(thread, timer) && timer->frame != 0 && timer->frame != state->key.anchor &&
           iflame_timer_open_calls(timer) <= 0 && !iflame_timer_is_held(timer) &&
           !iflame_timer_is_reentrant(timer))
        timer = iflame_timer_of(state, iflame_timer_frame(timer)->parent);
    return timer;
}

static struct timer *innermost_open_timer(const struct thread *thread, struct block_state *state)
{
    struct timer *found = iflame_timer_of(state, state->key.anchor == PASS_NONE ? 0 : state->key.anchor);
    for (uint32_t i = 1; state->tree == thread->tree && i < state->key.descriptor->timer_count; i++) {
        struct timer *timer = &state->timers[i];
        if (timer->frame > found->frame && timer->frame < iflame_timer_frame(found)->end &&
            iflame_timer_open_calls(timer) > 0 && !iflame_timer_is_reentrant(timer))
            found = timer;
    }
    return found;
}

static struct timer *timer_at(const struct thread *thread, const struct pass_slot *position)
{
    struct block_state *state = iflame_block_state(position->owner);
    if (!state)
        return NULL;
    const struct pass_site *site = pass_site_of(position, state->key.descriptor);
    return site ? open_timer_at(thread, state, site->frame) : innermost_open_timer(thread, state);
}

/* A signal can find a function that has yet to count its entry, or has counted its exit. */
static bool is_outside_call(const struct thread *thread, const struct pass_slot *position,
                            const struct timer *timer)
{
    return (const void *)position == position->owner && timer->frame == 0 && !is_foreign(thread, timer) &&
           !timer->is_late && !iflame_timer_is_reentrant(timer) && !iflame_timer_is_held(timer) &&
           iflame_timer_open_calls(timer) <= 0;
}

/* A handler that came then has its block beside that function's, or even the same one. */
static bool is_beside(const struct timer *timer, const struct block_state *state)
{
    const struct block_key *key = &timer->owner->key;
    if (key->kind == BLOCK_FIRST_TRUNCATED && state->key.kind != BLOCK_UNRECORDED)
        return true;
    return timer->frame == 0 && key->anchor != 0 && timer->address != UNCOUNTED_ADDRESS &&
           key->node == state->key.node && timer->node != key->node;
}

/* Returns `found`. That took a long chain of loads, and is mostly the same as last time. So the processor is
 * given the earlier answer to go on with while it still checks. */
static struct timer *by_way_of_guess(struct timer **guess, struct timer *found)
{
    struct timer *earlier = *guess, *compared = earlier;
    __asm__("" : "+r"(compared));
    return LIKELY(compared == found) ? earlier : (*guess = found);
}

static bool is_open(const struct block_state *state)
{
    return state && iflame_timer_open_calls(state->timers) > 0;
}

/* The open call with which the truncated ones began, unless a frame holds it. Nothing leads back to it, so
 * that they need no trap. */
static struct timer *first_truncated_call(const struct thread *thread)
{
    struct frame *frame = iflame_top_frame();
    while (!iflame_frame_is_root(frame) && iflame_frame_is_loose(frame))
        frame = iflame_open_frame(frame - 1);
    const struct timer *held = iflame_frame_timer(frame);
    if (frame->node == &iflame_no_node && !(held && held->owner->key.kind == BLOCK_RECORDED))
        return NULL;
    struct blocks *blocks = &thread->tree->counting;
    struct block_state *state = blocks->last_open_first;
    if (!is_open(state))
        for (state = blocks->first_truncated; state && !is_open(state);)
            state = state->next_first;
    blocks->last_open_first = state;
    return state ? innermost_open_timer(thread, state) : NULL;
}

/* The call around this one, or NULL if that cannot be told. */
static struct timer *timer_around(const struct thread *thread, const struct timer *timer)
{
    struct block_state *state = timer->owner;
    if (timer->frame != 0)
        return iflame_timer_of(state, iflame_timer_frame(timer)->parent);
    if (state->key.kind == BLOCK_TRUNCATED && !is_foreign(thread, timer))
        return first_truncated_call(thread);
    if (is_foreign(thread, timer) || iflame_timer_is_reentrant(timer) || iflame_timer_open_calls(timer) <= 0)
        return NULL;
    struct timer *around = by_way_of_guess(&state->last_caller, timer_at(thread, state->block->caller));
    return around && !is_beside(around, state) ? around : NULL;
}

static bool has_frame(const struct thread *thread, const struct timer *timer)
{
    return timer->frame == timer->owner->key.anchor ||
           (!is_foreign(thread, timer) && iflame_timer_is_held(timer));
}

bool iflame_count_jumps_between(const struct thread *thread, const struct pass_slot *position,
                                const struct timer *target)
{
    struct timer *left[LONGEST_QUICK_JUMP];
    uint32_t count = 0;
    for (struct timer *timer = timer_at(thread, position); !timer || timer != target;
         timer = timer_around(thread, timer)) {
        if (!timer || count == LONGEST_QUICK_JUMP || is_foreign(thread, timer) || !timer->node ||
            iflame_timer_is_reentrant(timer) || iflame_timer_open_calls(timer) != 1)
            return false;
        left[count++] = timer;
    }
    /* A frame that is held above the target's is that of a call which has been left too. */
    if (iflame_timer_is_reentrant(target) ||
        (iflame_timer_is_held(target) ? iflame_frame_timer(iflame_top_frame()) != target
                                      : iflame_timer_open_calls(target) != 1))
        return false;
    while (count > 0)
        iflame_timer_count_jumps(left[--count], 1);
    return true;
}

static void bridge_to_parent_of(struct thread *thread, struct timer *timer)
{
    const struct block_key *key = &timer->owner->key;
    if (key->kind != BLOCK_RECORDED)
        return;
    if (!is_foreign(thread, timer) && iflame_timer_link(thread, timer))
        loosen_passed_frames(thread);
    const struct node *parent = timer->is_linked ? timer->parent : key->node;
    if (parent)
        bridge_to(thread, parent);
}

struct batch {
    struct timer *timers[BATCH];
    uint32_t count;
    bool ends_at_frame;
};

/* Keeps the last of up to `most` calls that have no frame. A signal handler that shares a block with what it
 * has interrupted can make the callers a ring, and then only the first call is known. */
static void find_calls(const struct thread *thread, struct timer *first, uint32_t most, struct batch *batch)
{
    struct timer *timer = first, *milestone = NULL;
    batch->count = 0;
    for (; timer && batch->count < most && !has_frame(thread, timer); timer = timer_around(thread, timer)) {
        if (timer == milestone) {
            *batch = (struct batch){.timers = {first}, .count = 1};
            return;
        }
        milestone = batch->count & (batch->count + 1) ? milestone : timer;
        batch->timers[batch->count++ % BATCH] = timer;
    }
    batch->ends_at_frame = timer != NULL;
}

void iflame_settle_at(struct thread *thread, struct timer *timer)
{
    struct batch batch;
    find_calls(thread, timer, UINT32_MAX, &batch);
    /* A signal handler's calls do not lead to the frames of what it has interrupted. */
    drop_loose_frames(thread, batch.ends_at_frame ? UINT32_MAX : 0);
    if (batch.count == 0)
        return;
    const struct frame *first_below = iflame_top_frame();
    bridge_to_parent_of(thread, batch.timers[(batch.count - 1) % BATCH]);
    for (;;) {
        uint32_t left = batch.count > BATCH ? batch.count - BATCH : 0;
        while (batch.count > left)
            push(thread, batch.timers[--batch.count % BATCH]);
        if (left == 0)
            break;
        find_calls(thread, timer, left, &batch);
    }
    unpin_all_but_top(first_below);
}

static bool may_have_jumped(const struct pass_slot *position, const struct timer *timer)
{
    const struct pass_site *site = pass_site_of(position, timer->owner->key.descriptor);
    return site && site->may_jump && position->owner->state & PASS_BLOCK_IS_DEEP;
}

/* No call comes back to drop the frames of one that has jumped to uncounted code. So in a chain of such
 * calls, each takes the place of the last. */
static void drop_earlier_jumps(struct thread *thread)
{
    for (struct frame *top; iflame_frame_is_loose(top = iflame_top_frame()) && iflame_frame_timer(top) &&
                            top->settled_from & SETTLED_FROM_JUMP &&
                            !iflame_frame_was_settled_outside(top, (uintptr_t)__builtin_frame_address(0));)
        iflame_drop_last_settling(thread);
}

void iflame_settle_from(struct thread *thread, const struct pass_slot *position)
{
    struct timer *timer = timer_at(thread, position);
    if (!timer)
        return;
    iflame_local.settled_from = position;
    if (!iflame_local.only_looks && is_outside_call(thread, position, timer)) {
        drop_loose_frames(thread, 0);
        const struct frame *first_below = iflame_top_frame();
        bridge_to_parent_of(thread, timer);
        unpin_all_but_top(first_below);
    } else {
        bool has_jumped = !iflame_local.only_looks && may_have_jumped(position, timer);
        if (has_jumped)
            drop_earlier_jumps(thread);
        iflame_settle_at(thread, timer);
        struct frame *top = iflame_top_frame();
        if (iflame_frame_is_loose(top) && (const void *)position != position->owner)
            top->settled_from = (uint32_t)(uintptr_t)position | (has_jumped ? SETTLED_FROM_JUMP : 0);
    }
}

void iflame_unsettle(struct thread *thread, struct pass_slot *position, const struct frame *others)
{
    if (position == SETTLED)
        return;
    iflame_local.settled_from = NULL;
    drop_loose_frames(thread, iflame_top_frame() != others);
    iflame_position = position;
}

void iflame_unsettle_interrupted(struct thread *thread, struct pass_slot *position,
                                 const struct frame *others)
{
    const struct block_state *state = iflame_block_state(position->owner);
    if (state && !iflame_block_is_current(thread, state) &&
        (state->tree == thread->tree || !iflame_tree_is_current(state->tree)))
        iflame_block_alarm(state);
    iflame_unsettle(thread, position, others);
}
