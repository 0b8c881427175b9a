#include "runtime/inline/traps.h"

#include "runtime/inline/blocks.h"
#include "runtime/inline/rebinding.h"
#include "runtime/inline/routes.h"
#include "runtime/inline/settling.h"
#include "runtime/inline/trap_layout.h"
#include "runtime/record/adoption.h"
#include "runtime/record/calls.h"
#include "runtime/record/countdowns.h"
#include "runtime/record/fibers.h"
#include "runtime/record/gaps.h"
#include "runtime/record/holding.h"
#include "runtime/record/jumps.h"
#include "runtime/record/timing.h"
#include "runtime/settings/settings.h"
#include "runtime/sites/chains.h"
#include "runtime/state/phase.h"
#include "runtime/state/sinks.h"
#include "runtime/trace/records.h"

/* A countdown has 48 bits for its count. Its block makes way for a new one long before they run out. */
#define MOST_ENTRIES (UINT64_C(1) << 47)

static struct pass_block *go_on_with(struct thread *thread, struct pass_block *block,
                                     const struct frame *others)
{
    iflame_unsettle(thread, (struct pass_slot *)block, others);
    return block;
}

/* A pointer may lead to code that is not counted and that calls back. Within one module that is rare, and
 * costs only time. */
static bool is_called_straight(const struct block_state *caller, const struct pass_site *site,
                               const struct trap_words *words)
{
    if (site->callee)
        return site->callee == words->descriptor->name;
    uintptr_t return_address = arch_return_address(words->frame_address);
    return caller->module && return_address >= caller->module->low && return_address < caller->module->high;
}

/* The site that is making this call, if the top frame is its own and all is well with its block. */
static const struct pass_site *calling_site(const struct thread *thread, const struct pass_slot *slot)
{
    struct block_state *caller = iflame_block_state(slot->owner);
    if (!caller || !iflame_block_is_current(thread, caller))
        return NULL;
    const struct pass_site *site = pass_site_of(slot, caller->key.descriptor);
    struct frame *frame = iflame_top_frame();
    while (site && site->frame == caller->key.anchor && iflame_frame_is_zone(frame)) {
        frame = iflame_frame_below_zones(thread, frame);
        while (iflame_frame_is_unmarked(frame)) /* strays, as a function with a zone has moved */
            frame = iflame_open_frame(frame - 1);
    }
    return site && iflame_frame_timer(frame) == iflame_timer_of(caller, site->frame) ? site : NULL;
}

/* Code that is not counted goes on from the position that its callee leaves, so that callee must make no
 * jump. But the stack must not grow if such code is itself a link in a chain of tail calls. It is none if it
 * has a zone or a hook's frame open, or if the call that has led to it takes stack anyway. */
static bool must_return(const struct pass_slot *slot, const struct frame *top, const struct trap_words *words)
{
    const struct block_state *caller = iflame_block_state(slot->owner);
    if (!caller)
        return !iflame_frame_is_inline(top) && !iflame_frame_is_root(top);
    const struct pass_site *site = pass_site_of(slot, caller->key.descriptor);
    return site && !site->may_jump && !is_called_straight(caller, site, words);
}

static void remember_call(struct thread *thread, struct pass_slot *slot, struct pass_block *block)
{
    const struct block_key *key = &iflame_block_state(block)->key;
    /* A truncated block serves many paths, so its slots must lead to none of them. */
    if (key->kind == BLOCK_RECORDED && iflame_block_state(slot->owner)->key.kind != BLOCK_RECORDED)
        return;
    if (key->is_callback || slot->callee != &iflame_no_callee)
        iflame_route_add(thread, slot, block);
    else
        slot->callee = block;
}

/* Sinks lead straight to one another. A library that is called by name stays as long as its caller. */
static void enter_unrecorded_process(struct trap_words *words)
{
    struct pass_slot *slot = iflame_position;
    const struct pass_descriptor *descriptor = words->descriptor;
    const struct pass_site *site =
        iflame_block_state(slot->owner) ? NULL : pass_site_of(slot, slot->owner->descriptor);
    iflame_sink_trap(TRAP_enter, words);
    if (site && site->callee == descriptor->name)
        slot->callee = words->result;
}

/* An address in the function that is being entered. The trap's return address lies under its words. */
static uintptr_t entered_code(const struct trap_words *words)
{
    const char *code = ((const char *const *)words)[-1];
#ifdef ARCH_X86_64
    const struct __attribute__((packed)) {
        uint8_t opcode;
        int32_t distance;
    } *jump = (const void *)(code + PASS_JUMP_BACK_AT(TRAP_enter));
    code = (const char *)(jump + 1) + jump->distance;
#endif
    return (uintptr_t)code - 1;
}

/* Returns false if a signal handler has forked meanwhile, and this is the child. */
static bool enter(struct trap_words *words)
{
    const uint64_t generation = iflame_local.generation;
    SIGNAL_FENCE();
    struct pass_slot *slot = iflame_position;
    const struct frame *others = iflame_pinned_top();
    struct thread *thread = iflame_thread_ready((uintptr_t)words->descriptor);
    if (!thread) {
        iflame_sink_trap(TRAP_enter, words);
        return true;
    }
    iflame_fiber_note_arrival(thread, words->frame_address);
    const struct pass_site *site = calling_site(thread, slot);
    /* The unwinder must know where each function's machine frame is, which only a callback tells. */
    bool is_straight = site && iflame_settings.unwind == TRACE_UNWIND_OFF &&
                       is_called_straight(iflame_block_state(slot->owner), site, words);
    if (!is_straight && iflame_jumps_repair_inline(thread, words->frame_address)) {
        slot = SETTLED;
        site = NULL;
    }
    const struct frame *top = iflame_calls_adopt_latecomers(thread);
    struct pass_block *block =
        iflame_block_under(thread, top,
                           (struct block_key){.descriptor = words->descriptor,
                                              .anchor = PASS_NONE,
                                              .is_callback = !is_straight,
                                              .must_return = must_return(slot, top, words),
                                              .code = entered_code(words)});
    if (UNLIKELY(!iflame_gate_is_open() || generation != iflame_local.generation))
        return false;
    if (!block) {
        SHARED_ADD(&iflame_header->lost_calls, 1);
        iflame_sink_trap(TRAP_enter, words);
        return true;
    }
    struct block_state *state = iflame_block_state(block);
    state->exits_before = words->descriptor->timer_count ? (uint32_t)pass_timers(block)->exits : 0;
    SIGNAL_FENCE();
    state->frame_address = is_straight ? 0 : words->frame_address;
    const struct block_state *caller = iflame_block_state(slot->owner);
    if (site && site->callee != words->descriptor->name)
        iflame_chain_note_target(thread, slot, state);
    if (site)
        remember_call(thread, slot, block);
    else if (slot == SETTLED && state->key.kind == BLOCK_RECORDED && top->base > FRAME_FIBER_ROOT)
        iflame_route_add(thread, top->node, block);
    /* A caller that is stale must ask for its block. One that a signal has interrupted will not. */
    bool is_interrupted = (void *)slot == slot->owner;
    if (!caller || (!is_interrupted && !iflame_block_is_current(thread, caller)))
        slot = SETTLED;
    block->caller = slot;
    words->result = block;
    words->saved = is_straight && slot != SETTLED ? (struct pass_slot *)slot->owner : slot;
    iflame_unsettle_interrupted(thread, slot, others);
    return true;
}

/* See `stack_mark` in a frame. The trap has saved the frame pointer two words under its own. */
static uintptr_t stack_mark_of(const struct trap_words *words, const struct pass_descriptor *descriptor)
{
    if (descriptor->timer_count && pass_timer_entries(descriptor)->flags & PASS_TIMER_DYNAMIC_STACK)
        return ((const uintptr_t *)words)[-2];
    return (uintptr_t)words + TRAP_WORDS_DEPTH;
}

/* A sink has no state. */
static bool is_up_to_date(const struct block_state *state)
{
    return state && iflame_thread_has_no_news() && iflame_block_is_current(iflame_local.thread, state);
}

static bool may_go_on(struct block_state *state, const uint64_t *countdown)
{
    if (UNLIKELY(trace_countdown_count(*countdown) > MOST_ENTRIES)) {
        state->is_retired = true;
        state->block->descriptor = &iflame_no_callee;
    }
    return is_up_to_date(state);
}

/* Such a function mostly makes few other library calls than the one that waits. */
static void watch_returns_if_it_waits(const struct thread *thread, const struct node *node)
{
    enum { LEAST_SHARE_DIVISOR = 8, RETURNS = 4 };
    const struct trace_node_details *times = &node->details->shared;
    if (times->timed_wait_ticks > times->timed_ticks / LEAST_SHARE_DIVISOR)
        iflame_gap_watch_returns(thread, RETURNS);
}

static struct pass_block *begin(const struct trap_words *words, struct block_state *state)
{
    struct pass_block *block = words->block;
    struct timer *timer = &state->timers[pass_begun_timer(words)];
    uint64_t *countdown = &timer->words->entries;
    iflame_timer_mark_if_deep(timer);
    uint64_t calls = may_go_on(state, countdown) && timer->is_linked ? iflame_timer_calls_to_pass(timer) : 0;
    pass_set_countdown(countdown, calls - (calls > 0));
    if (calls > 0)
        return block;

    /* What the sampler has to tell was before this call. */
    const struct frame *others = iflame_pinned_top();
    iflame_position_take();
    struct thread *thread = iflame_thread_ready(0);
    if (!thread)
        return block;
    uint32_t own_depth = iflame_stack_depth(thread->stack, iflame_top_frame()) + 1;
    iflame_settle_at(thread, timer);
    struct frame *frame = iflame_calls_adopt_latecomers(thread);
    uint32_t depth = iflame_stack_depth(thread->stack, frame);
    thread->unpaid_frames += depth > own_depth ? depth - own_depth : 0;
    bool is_due = iflame_frame_timer(frame) == timer && frame->node == timer->child &&
                  iflame_frame_may_be_timed(frame) && iflame_timer_calls_to_pass(timer) == 0;
    iflame_timer_mark_if_deep(timer);
    if (words->number >> PASS_TIMER_BITS && iflame_frame_timer(frame) == timer)
        iflame_chain_note_inlined(timer, (uint32_t)(words->number >> PASS_TIMER_BITS) - 1);
    if (!iflame_block_is_current(thread, state))
        block = iflame_rebind(thread, timer, stack_mark_of(words, state->key.descriptor));
    if (is_due && frame->kind == FRAME_COUNTED) {
        watch_returns_if_it_waits(thread, frame->node);
        iflame_timing_begin(frame);
    }
    return go_on_with(thread, block, others);
}

static struct frame *holder_of(const struct timer *timer)
{
    struct frame *frame = iflame_top_frame();
    while (!iflame_frame_is_root(frame) &&
           (iflame_frame_timer(frame) != timer || iflame_frame_is_loose(frame)))
        frame = iflame_open_frame(frame - 1);
    return iflame_frame_is_root(frame) ? NULL : frame;
}

/* The function has stored its caller's position by now. */
static void return_to_caller(struct thread *thread, struct pass_slot *position,
                             const struct block_state *state, bool has_moved)
{
    bool was_interruption = state->key.is_callback && (void *)position == position->owner;
    if (was_interruption || (!has_moved && iflame_block_is_current(thread, state)))
        iflame_unsettle_interrupted(thread, position, iflame_pinned_top());
}

static struct pass_block *end(const struct trap_words *words, struct block_state *state)
{
    struct pass_block *block = words->block;
    struct timer *timer = &state->timers[words->number];
    uintptr_t stack_mark = stack_mark_of(words, state->key.descriptor);
    iflame_jumps_note_exit(timer, stack_mark);
    if (!iflame_timer_ends_held_call(timer))
        return block;
    struct pass_slot *position = iflame_position_take();
    struct thread *thread = iflame_thread_ready(0);
    struct frame *frame = thread ? holder_of(timer) : NULL;
    if (!frame || (iflame_frame_has_moved(frame) && iflame_frame_is_around(frame, stack_mark))) {
        if (frame)
            iflame_timer_pass_exit(timer);
        iflame_position = position;
        return block;
    }
    bool has_moved = iflame_frame_has_moved(frame);
    iflame_timer_take_exit_back(timer);
    const struct chained_call call = iflame_chain_before_end(frame, timer);
    iflame_calls_return(thread, frame);
    iflame_chain_after_end(thread, timer, &call);
    iflame_timer_reschedule(thread, timer);
    if (timer->frame == 0) {
        return_to_caller(thread, position, state, has_moved);
        return block;
    }
    if (timer->frame == state->key.anchor || !iflame_block_is_current(thread, state))
        block = iflame_rebind(thread, iflame_timer_parent(timer), stack_mark);
    return go_on_with(thread, block, iflame_pinned_top());
}

/* longjmp restores the block that the function had at setjmp, but its call may have moved since. */
static struct pass_block *block_after_longjmp(const struct thread *thread, struct pass_block *block,
                                              uintptr_t stack_mark)
{
    if (!thread->has_stack_marks)
        return block;
    for (struct frame *frame = iflame_top_frame();
         !iflame_frame_is_root(frame) && !iflame_frame_is_around(frame, stack_mark);
         frame = iflame_frame_below_zones(thread, frame)) {
        const struct block_state *moved =
            iflame_frame_has_moved(frame) ? iflame_frame_timer(frame)->owner : NULL;
        if (moved && frame->stack_mark == stack_mark &&
            moved->key.descriptor == iflame_block_state(block)->key.descriptor)
            return moved->block;
    }
    return block;
}

/* For a function that is running in `frame`, and has found the position to be another than its block. */
static struct pass_block *come_back(const struct trap_words *words, uint32_t frame,
                                    const struct pass_slot *slot, bool by_jump)
{
    struct pass_block *block = words->block;
    const struct block_state *state = iflame_block_state(block);
    const struct pass_descriptor *descriptor = state ? state->key.descriptor : block->descriptor;
    struct thread *thread = iflame_thread_ready(0);
    /* Only a coroutine that has ended can have no frame while a function comes back. */
    if (thread && thread->fiber && !thread->switch_announced && iflame_frame_is_root(iflame_top_frame()))
        iflame_fiber_note_return(thread);
    if (!thread || !iflame_fiber_note_arrival(thread, (uintptr_t)__builtin_frame_address(0)))
        return iflame_sink(descriptor);
    if (!state && !(block = iflame_block_before_sink(block)))
        return iflame_sink(descriptor);
    uintptr_t stack_mark = stack_mark_of(words, descriptor);
    const struct pass_site *site = slot && state ? pass_site_of(slot, descriptor) : NULL;
    if (site && site->callee == PASS_RETURNS_TWICE)
        block = block_after_longjmp(thread, block, stack_mark);
    struct comeback comeback = {.timer = iflame_timer_of(iflame_block_state(block), frame),
                                .slot = slot,
                                .stack_mark = stack_mark,
                                .by_jump = by_jump};
    iflame_come_back_to(thread, &comeback);
    iflame_calls_adopt_latecomers(thread);
    return go_on_with(thread, iflame_rebind(thread, comeback.timer, stack_mark), NULL);
}

static struct pass_block *pulse(const struct trap_words *words, struct block_state *state)
{
    uint64_t *countdown = &pass_pulses(words->block, state->key.descriptor)[words->number];
    pass_set_countdown(countdown, LONGEST_COUNTDOWN);
    return may_go_on(state, countdown)
               ? words->block
               : come_back(words, pass_pulse_frames(state->key.descriptor)[words->number], NULL, false);
}

/* After a jump or an exception from calls that have no frames, none needs one. */
static struct pass_block *land(const struct trap_words *words, struct block_state *state, uint32_t frame,
                               const struct pass_slot *slot, bool by_jump)
{
    if (!state || !is_up_to_date(state))
        return come_back(words, frame, slot, by_jump);
    struct pass_slot *position = iflame_position_take();
    if (iflame_count_jumps_between(iflame_local.thread, position, iflame_timer_of(state, frame)))
        return go_on_with(iflame_local.thread, words->block, iflame_pinned_top());
    iflame_position = position;
    return come_back(words, frame, slot, by_jump);
}

static bool is_deep_block(const void *candidate)
{
    const struct pass_block *block = candidate;
    return block->self == block && block->state & PASS_BLOCK_IS_DEEP;
}

/* The last of a deep recursion's tail calls stores the block of the function that jumped to it, or leaves
 * that function's slot if it is not counted. All those calls have counted their exits. */
static bool has_returned_from_tail_calls(const struct pass_slot *slot, const struct pass_site *site)
{
    return site->callee != PASS_RETURNS_TWICE && is_deep_block(slot->callee) &&
           is_deep_block(iflame_position->owner);
}

/* For a return that is watched; see record/gaps.h. Storing a wait settles the position. */
static bool stores_wait(void)
{
    if (!iflame_local.watched_returns || !iflame_gap_note_return(iflame_local.thread))
        return false;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_bookkeeping_end(&work);
    return true;
}

static struct pass_block *go_on_after_call(const struct trap_words *words, struct block_state *state,
                                           const struct pass_slot *slot)
{
    struct pass_block *block = words->block;
    const struct pass_site *site = pass_site_of(slot, state ? state->key.descriptor : block->descriptor);
    bool is_in_place = iflame_position == slot || (void *)iflame_position == block;
    if (is_up_to_date(state) && (is_in_place || has_returned_from_tail_calls(slot, site))) {
        /* A tail call may have left loose frames, which a caller that is not counted would go on under. */
        if (is_in_place ? stores_wait() : iflame_frame_is_loose(iflame_top_frame()))
            return come_back(words, site->frame, slot, false);
        iflame_position = (struct pass_slot *)block;
        return block;
    }
    bool by_jump =
        iflame_position != slot && (iflame_position != SETTLED || site->callee == PASS_RETURNS_TWICE);
    return land(words, state, site->frame, slot, by_jump);
}

static struct pass_block *returned(const struct trap_words *words, struct block_state *state)
{
    const struct pass_slot *slot = (const struct pass_slot *)((char *)words->block + words->number);
    /* The runtime may have settled the position during the call, as for an allocation. */
    iflame_local.calling = iflame_position == SETTLED ? slot : NULL;
    struct pass_block *block = go_on_after_call(words, state, slot);
    iflame_local.calling = NULL;
    iflame_gap_count_return();
    return block;
}

/* A forked child may have no trace, although its blocks had one. */
static void trap_unrecorded_process(enum trap trap, struct trap_words *words)
{
    if (trap == TRAP_enter && iflame_process_has_begun()) {
        enter_unrecorded_process(words);
        return;
    }
    const struct block_state *state = trap == TRAP_enter ? NULL : iflame_block_state(words->block);
    if (state)
        words->block = iflame_sink(state->key.descriptor);
    iflame_sink_trap(trap, words);
}

static bool try_trap(enum trap trap, struct trap_words *words)
{
    if (UNLIKELY(!iflame_gate_is_open()) && !iflame_process_records(trap == TRAP_enter)) {
        trap_unrecorded_process(trap, words);
        return true;
    }
    if (trap == TRAP_enter)
        return enter(words);
    struct block_state *state = iflame_block_state(words->block);
    if (trap == TRAP_returned)
        words->result = returned(words, state);
    else if (trap == TRAP_landed)
        words->result = land(words, state, (uint32_t)words->number, NULL, true);
    else if (!state)
        iflame_sink_trap(trap, words);
    else
        words->result = (trap == TRAP_begin ? begin : trap == TRAP_end ? end : pulse)(words, state);
    return true;
}

void iflame_trap(enum trap trap, struct trap_words *words)
{
    while (!try_trap(trap, words))
        continue;
}

#if ARCH_HAS_PASS
#define ASSERT_OFFSET(type, field, offset) _Static_assert(offsetof(struct type, field) == (offset), #offset)
ASSERT_OFFSET(fork_page, gate, 0);
ASSERT_OFFSET(local, top, LOCAL_TOP_AT);
ASSERT_OFFSET(local, thread, LOCAL_THREAD_AT);
ASSERT_OFFSET(thread, suspended, THREAD_SUSPENDED_AT);
ASSERT_OFFSET(frame, node, FRAME_NODE_AT);
ASSERT_OFFSET(frame, base, FRAME_BASE_AT);
ASSERT_OFFSET(pass_slot, owner, PASS_SLOT_OWNER_AT);
ASSERT_OFFSET(pass_block, caller, PASS_BLOCK_CALLER_AT);
ASSERT_OFFSET(pass_block, state, PASS_BLOCK_STATE_AT);
ASSERT_OFFSET(pass_thread, watched, PASS_THREAD_WATCHED_AT);
ASSERT_OFFSET(pass_thread, gate, PASS_THREAD_GATE_AT);
ASSERT_OFFSET(pass_thread, seen, PASS_THREAD_SEEN_AT);
ASSERT_OFFSET(pass_thread, expected, PASS_THREAD_EXPECTED_AT);
ASSERT_OFFSET(pass_thread, seen_gate, PASS_THREAD_SEEN_GATE_AT);
ASSERT_OFFSET(pass_timer, exits, PASS_BLOCK_FIRST_EXITS_AT - sizeof(struct pass_block));
ASSERT_OFFSET(block_state, frame_address, 0);
ASSERT_OFFSET(block_state, exits_before, 8);
ASSERT_OFFSET(pass_thread, routes, PASS_THREAD_ROUTES_AT);
ASSERT_OFFSET(routes, slots, PASS_ROUTES_SLOTS_AT);
_Static_assert(FRAME_FIBER_ROOT == FRAME_LAST_FALSE_BASE, "FRAME_LAST_FALSE_BASE");
#endif
