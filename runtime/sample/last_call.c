#include "runtime/sample/last_call.h"

/* NULL unless the block has one, and is the thread's own. */
static uint64_t *word_of(const struct thread *thread, const struct pass_slot *position)
{
    const struct block_state *state = iflame_block_state(position->owner);
    if (!state || state->tree != thread->tree || state->key.descriptor->last_call_word == PASS_NONE)
        return NULL;
    return (uint64_t *)(position->owner + 1) + state->key.descriptor->last_call_word;
}

uintptr_t iflame_last_call_target(const struct thread *thread, const struct pass_slot *position)
{
    const uint64_t *word = word_of(thread, position);
    if (!word)
        return 0;
    const struct pass_descriptor *descriptor = iflame_block_state(position->owner)->key.descriptor;
    const struct pass_site *site = pass_site_of(position, descriptor);
    return site && !site->callee && *word > descriptor->call_count ? (uintptr_t)*word : 0;
}

void iflame_last_call_review(const struct thread *thread, const struct pass_slot *position)
{
    uint64_t *word = word_of(thread, position);
    if (!word || iflame_last_call_target(thread, position))
        return;
    const struct pass_site *site =
        pass_site_of(position, iflame_block_state(position->owner)->key.descriptor);
    if (!site || site->call != *word - 1)
        *word = 0;
}
