#include "runtime/record/overflow.h"

#include "runtime/state/position.h"
#include "runtime/trace/records.h"

static size_t word_count(const struct pass_descriptor *descriptor)
{
    return (pass_slots_at(descriptor) - sizeof(struct pass_block)) / sizeof(uint64_t);
}

/* For each word, its count so far and then what is new of that. */
size_t iflame_overflow_room(const struct pass_descriptor *descriptor)
{
    return 2 * word_count(descriptor) * sizeof(uint64_t);
}

static void add(const struct block_state *state, uint32_t frame, uint64_t entries, uint64_t exits)
{
    const struct pass_function *definition = pass_target(&pass_frames(state->key.descriptor)[frame].function);
    if (!definition || !(entries | exits))
        return;
    const struct function *function =
        iflame_function_add(iflame_defined_address(definition, state->module), (uintptr_t)definition);
    SHARED_ADD(function ? &function->record->truncated_entries : &iflame_header->lost_calls, entries);
    if (function)
        SHARED_ADD(&function->record->truncated_exits, exits);
}

static void hand_over(const struct block_state *state)
{
    const struct pass_descriptor *descriptor = state->key.descriptor;
    const volatile uint64_t *words = (const volatile uint64_t *)(state->block + 1);
    size_t count = word_count(descriptor), timer_words = 2 * (size_t)descriptor->timer_count;
    uint64_t *news = state->handed_over + count;
    for (size_t i = 0; i < count; i++) {
        uint64_t now = i < timer_words && i % 2                ? trace_exit_count(words[i])
                       : i < count - descriptor->counter_count ? trace_countdown_count(words[i])
                                                               : words[i];
        news[i] = now - state->handed_over[i];
        state->handed_over[i] = now;
    }
    for (size_t i = 0; i < descriptor->timer_count; i++) {
        const struct timer *timer = &state->timers[i];
        add(state, timer->frame, timer->is_late ? 0 : news[2 * i],
            news[2 * i + 1] - (timer->is_late ? news[2 * i] : 0));
    }
    for (uint32_t i = 0; i < descriptor->credit_count; i++) {
        const struct pass_credit *credit = &pass_credits(descriptor)[i];
        add(state, credit->frame, news[credit->word], news[credit->word]);
    }
}

void iflame_overflow_hand_over(const struct tree *tree)
{
    /* The descriptor of a library that has ended may be gone. */
    for (const struct block_state *state = tree->counting.has_overflow ? tree->counting.all : NULL; state;
         state = state->next)
        if (state->handed_over && (!state->module || state->module->announced))
            hand_over(state);
}
