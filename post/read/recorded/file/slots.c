#include "post/read/recorded/file/slots.h"

#include "post/support/numbers.h"

#include <stddef.h>
#include <string.h>

enum {
    WORD_SIZE = sizeof(uint32_t),
    SLOT_WORDS = sizeof(struct slot) / WORD_SIZE,
    WORDS_BEFORE_SINGLE_CALLS = offsetof(struct slot, details.histogram) / WORD_SIZE,
};

struct packed_slot {
    uint64_t present; /* a bit for each word that is not zero */
    uint32_t words[];
};

_Static_assert(SLOT_WORDS <= 64, "each word of a slot needs a bit in `present`");

const struct packed_slot *pack_slot(struct arena *arena, const struct slot *slot, enum slot_extent extent)
{
    uint32_t words[SLOT_WORDS];
    uint64_t present = 0;
    size_t kept = 0;
    size_t count = extent == SLOT_WHOLE ? SLOT_WORDS : WORDS_BEFORE_SINGLE_CALLS;
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)slot + i * WORD_SIZE, WORD_SIZE);
        words[kept] = word;
        kept += word != 0;
        present |= (uint64_t)(word != 0) << i;
    }
    struct packed_slot *packed = arena_allocate(arena, 1, sizeof(*packed) + kept * WORD_SIZE);
    packed->present = present;
    memcpy(packed->words, words, kept * WORD_SIZE);
    return packed;
}

struct slot unpack_slot(const struct packed_slot *packed)
{
    struct slot slot = {0};
    const uint32_t *word = packed->words;
    for (uint64_t left = packed->present; left; left &= left - 1)
        memcpy((char *)&slot + (size_t)__builtin_ctzll(left) * WORD_SIZE, word++, WORD_SIZE);
    return slot;
}

uint64_t open_calls(const struct slot *slot)
{
    int64_t adopted = slot->details.adopted;
    uint64_t begun = adopted < 0 ? saturating_subtract(slot->node.entries, 0 - (uint64_t)adopted)
                                 : saturating_add(slot->node.entries, (uint64_t)adopted);
    return saturating_subtract(saturating_subtract(begun, slot->node.exits), slot->details.jumps);
}
