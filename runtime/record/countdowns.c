#include "runtime/record/countdowns.h"

#include "runtime/settings/settings.h"
#include "runtime/state/position.h"

/* The sampler may interrupt this and tell the same entries, so they go to whichever claims them first. */
void iflame_timer_tell_node(struct timer *timer)
{
    uint64_t seen = timer->entries_seen;
    SIGNAL_FENCE();
    uint64_t entries = trace_countdown_count(timer->words->entries);
    if (entries == seen || !SIGNAL_SAFE_EXCHANGE(&timer->entries_seen, &seen, entries))
        return;
    if (iflame_timer_counts_on_node(timer) && !timer->is_always_reentrant && !timer->is_late)
        SIGNAL_SAFE_ADD(&timer->node->details->inline_entries, entries - seen);
}

uint64_t iflame_timer_calls_to_pass(struct timer *timer)
{
    const struct block_key *key = &timer->owner->key;
    if (key->kind == BLOCK_UNRECORDED)
        return key->depth == LAST_UNRECORDED_DEPTH && timer->frame == 0 ? 0 : LONGEST_COUNTDOWN;
    if (timer->is_late || timer->address == UNCOUNTED_ADDRESS || iflame_timer_is_reentrant(timer))
        return LONGEST_COUNTDOWN;
    /* Without samples, the time of the first truncated call is all that is known of those below it. */
    if (!timer->node) {
        bool is_first = timer->parent || (key->kind == BLOCK_FIRST_TRUNCATED && timer->frame == 0);
        return is_first && iflame_truncated_calls_are_timed() ? 0 : LONGEST_COUNTDOWN;
    }
    iflame_timer_tell_node(timer);
    uint64_t entries = iflame_node_entries(timer->node);
    return timer->node->next_timed > entries ? timer->node->next_timed - entries : 0;
}

bool iflame_timer_is_due(struct timer *timer)
{
    return timer && (int16_t)timer->words->entries <= 0 && iflame_timer_calls_to_pass(timer) == 0;
}

void iflame_timer_reschedule(const struct thread *thread, struct timer *timer)
{
    if (!timer || !timer->is_linked || !iflame_block_is_current(thread, timer->owner))
        return;
    uint64_t calls = iflame_timer_calls_to_pass(timer);
    pass_set_countdown(&timer->words->entries, calls - (calls > 0));
}
