#include "runtime/sites/chains.h"

#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/trace/calls.h"
#include "runtime/trace/records.h"
#include "runtime/trace_chains.h"

enum {
    MOST_RECORDS = 24 << 10,
    BUDGET_FOR_A_RECORD = 8 << 10,
    SHORT_CALLS_SHARE_DIVISOR = 8,
    ALWAYS_CHAINED_NS = 100000,
    FARTHEST_LOOK = 64,
    /* Each level of a recursion may double the number of chains. */
    MOST_LINKED_LEVELS = 2,
};

static uint32_t record_count, counted_generation;

static bool has_room(uint32_t divisor)
{
    uint32_t count = counted_generation == iflame_trace_generation ? record_count : 0;
    return iflame_records_fullness < FULLNESS_FOLDING &&
           count < iflame_smaller(iflame_settings.budget / BUDGET_FOR_A_RECORD, MOST_RECORDS) / divisor;
}

/* Within bookkeeping. */
static struct trace_site *make(struct thread *thread, struct site_key key)
{
    if (counted_generation != iflame_trace_generation) {
        counted_generation = iflame_trace_generation;
        record_count = 0;
    }
    SHARED_ADD(&record_count, 1);
    return iflame_site(thread->tree, key, &(trace_ref){0});
}

static trace_ref ref_of_call(struct block_state *state, uint32_t call)
{
    if (!state->first_call)
        state->first_call = iflame_call_ref(state->key.descriptor, state->module, &(struct pass_site){0});
    return state->first_call
               ? state->first_call + call * (trace_ref)(sizeof(struct trace_call) / TRACE_ALIGNMENT)
               : 0;
}

/* The timer of the innermost call at or below a frame that has one, or NULL. Moves `frame` below that call.
 */
static const struct timer *next_timer(const struct thread *thread, struct frame **frame)
{
    for (int steps = 0; steps < FARTHEST_LOOK; steps++) {
        struct frame *at = iflame_frame_on_path(iflame_open_frame(*frame));
        if (iflame_frame_is_root(at))
            break;
        *frame = at - 1;
        const struct timer *timer = iflame_frame_timer(at);
        if (timer)
            return timer->owner->tree == thread->tree ? timer : NULL;
    }
    return NULL;
}

static bool is_deep_in_recursion(struct timer *timer)
{
    if (!timer->levels) {
        const struct node *node = timer->node;
        for (int steps = 0; node && steps < FARTHEST_LOOK; node = node->parent, steps++)
            if (node->address == timer->node->address)
                timer->levels++;
    }
    return timer->levels > MOST_LINKED_LEVELS;
}

static trace_ref ambiguous_call_to(const struct thread *thread, struct timer *timer)
{
    const struct pass_slot *slot = timer->owner->block->caller;
    struct block_state *caller = iflame_block_state(slot->owner);
    const struct pass_site *site =
        caller && caller->tree == thread->tree ? pass_site_of(slot, caller->key.descriptor) : NULL;
    if (!site || site->call == PASS_NONE || !pass_calls(caller->key.descriptor)[site->call].is_ambiguous)
        return 0;
    return is_deep_in_recursion(timer) ? 0 : ref_of_call(caller, site->call);
}

/* Another fiber may have a call open on the same path, and one timer cannot tell of both. */
static bool is_shared(const struct timer *timer)
{
    return iflame_timer_holders(timer) > 0 && !iflame_timer_is_reentrant(timer);
}

void iflame_chain_enter(const struct thread *thread, struct frame *frame, struct timer *timer)
{
    if (timer->owner->tree != thread->tree)
        return;
    const struct timer *outer = is_shared(timer) ? NULL : next_timer(thread, &(struct frame *){frame - 1});
    uint64_t chain = outer ? outer->chain : 0;
    bool knows_caller = timer->frame == 0 && iflame_timer_counts_on_node(timer) && !is_shared(timer) &&
                        !iflame_timer_is_reentrant(timer);
    timer->call = knows_caller ? ambiguous_call_to(thread, timer) : 0;
    timer->chain = timer->call ? trace_chain(chain, timer->call) : chain;
}

void iflame_chain_move(const struct timer *from, struct timer *to)
{
    bool is_known = from->owner->tree == to->owner->tree && !is_shared(to);
    to->call = is_known ? from->call : 0;
    to->chain = is_known ? from->chain : 0;
}

void iflame_chain_note_inlined(struct timer *timer, uint32_t call)
{
    if (iflame_timer_holders(timer) == 1 && !iflame_timer_is_reentrant(timer))
        timer->call = ref_of_call(timer->owner, call);
}

/* Makes the record of `key`, after the links of the timer's chain. `below` is under that timer's frame. */
static struct trace_site *make_with_links(struct thread *thread, struct site_key key,
                                          const struct timer *timer, struct frame *below)
{
    for (const struct timer *outer; timer && timer->chain; timer = outer) {
        outer = next_timer(thread, &below);
        if (timer->frame != 0 || !timer->call)
            continue;
        struct site_key link = {
            .kind = TRACE_SITE_LINK, .address = outer ? outer->chain : 0, .call = timer->call};
        if (iflame_site_find(thread->tree, link, NULL) || !make(thread, link))
            break;
    }
    return make(thread, key);
}

static uint64_t running_ticks(const struct node *node)
{
    return node->details->shared.timed_ticks - node->details->shared.timed_wait_ticks;
}

struct chained_call iflame_chain_before_end(const struct frame *frame, const struct timer *timer)
{
    if (frame->kind != FRAME_TIMED || !(timer->chain || timer->call))
        return (struct chained_call){0};
    return (struct chained_call){frame->node, running_ticks(frame->node) - frame->elapsed,
                                 frame->skipped + 1U};
}

void iflame_chain_after_end(struct thread *thread, const struct timer *timer, const struct chained_call *call)
{
    if (!call->node || timer->owner->tree != thread->tree)
        return;
    uint64_t ticks = running_ticks(call->node) - call->running_ticks_before;
    struct site_key key = {.parent = call->node->details->ref,
                           .kind = TRACE_SITE_CHAINED_CALLS,
                           .address = timer->chain,
                           .call = timer->frame ? timer->call : 0};
    struct trace_site *site = iflame_site_find(thread->tree, key, NULL);
    if (!site && has_room(1) &&
        (has_room(SHORT_CALLS_SHARE_DIVISOR) || ticks >= iflame_ticks_of(ALWAYS_CHAINED_NS))) {
        struct bookkeeping work;
        iflame_bookkeeping_begin(&work);
        if (timer->owner->tree == thread->tree)
            site = make_with_links(thread, key, timer, iflame_thread_top(thread));
        iflame_bookkeeping_end(&work);
    }
    if (site) {
        site->count++;
        site->ns += ticks * call->calls;
    }
}

void iflame_chain_note_part(struct thread *thread, const struct frame *frame, struct site_key key,
                            trace_ref call, uint64_t count, uint64_t ns)
{
    struct frame *below = (struct frame *)(uintptr_t)frame;
    const struct timer *timer = next_timer(thread, &below);
    if (!timer)
        return;
    struct site_key part = {.kind = TRACE_SITE_CHAINED_PART, .address = timer->chain};
    if (!key.call)
        part.call = call ? call : timer->frame ? timer->call : 0;
    if (!part.address && !part.call)
        return;
    /* In a long run, a sample at a rare instruction has no site of its own. */
    bool has_parent = iflame_site_find(thread->tree, key, &part.parent);
    struct trace_site *site = has_parent ? iflame_site_find(thread->tree, part, NULL) : NULL;
    if (!site && has_parent && has_room(1))
        site = make_with_links(thread, part, timer, below);
    if (!site) {
        iflame_records_set_flag(TRACE_FLAG_CHAINS_MISSING);
        return;
    }
    site->count += count;
    site->ns += ns;
}

/* Counts are deduced from these, so they do not wait for room. They are no more than the routes. */
void iflame_chain_note_target(struct thread *thread, const struct pass_slot *slot,
                              const struct block_state *callee)
{
    struct block_state *caller = iflame_block_state(slot->owner);
    uint32_t call = pass_site_of(slot, caller->key.descriptor)->call;
    if (callee->key.kind != BLOCK_RECORDED || call == PASS_NONE)
        return;
    struct site_key key = {.parent = callee->key.node->details->ref,
                           .kind = TRACE_SITE_TARGET,
                           .code = ((const struct trace_block *)callee->links - 1)->layout,
                           .call = ref_of_call(caller, call)};
    bool is_noted = iflame_site_find(thread->tree, key, NULL);
    if (!is_noted && iflame_records_fullness < FULLNESS_FOLDING) {
        struct bookkeeping work;
        iflame_bookkeeping_begin(&work);
        is_noted = callee->tree != thread->tree || iflame_site(thread->tree, key, &(trace_ref){0});
        iflame_bookkeeping_end(&work);
    }
    if (!is_noted)
        iflame_records_set_flag(TRACE_FLAG_TARGETS_MISSING);
}
