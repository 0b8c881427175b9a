#include "post/write/culling/partial_counts.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "post/write/culling/candidates.h"

/* Starts the build note that has the key of such a function. */
#define LOST_HOOKS_NOTE "exclude-also="

void note_partial_counts(struct profile *profile, const struct tree *tree, const struct run *first,
                         const struct run *last)
{
    SCOPED(map_deinit) struct map lost = {0};
    for (const struct run *run = first; run; run = run == last ? NULL : run->next) {
        for (size_t i = 0; i < run->build_note_count; i++) {
            const char *key = after_prefix(run->build_notes[i], LOST_HOOKS_NOTE);
            if (key)
                map_add(&lost, hash_text(key, 0));
        }
    }
    if (!lost.count)
        return;
    SCOPED(arena_deinit) struct arena arena = {0};
    bool *is_seen = arena_allocate(&arena, profile->frames.count, sizeof(*is_seen));
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        const struct frame *frame = &profile->frames.items[node->frame];
        if (frame->kind != FRAME_FUNCTION || !node->measures.values[METRIC_CALLS] || is_seen[node->frame])
            continue;
        is_seen[node->frame] = true;
        if (map_has(&lost, hash_text(exclusion_key(&arena, frame->name), 0)))
            profile_notice(
                profile, NOTICE_WARNING,
                "the count of %s may be too low: in some source files gcc could not exclude another "
                "function without it. Exclude both or neither.",
                shorten_name(&arena, frame->name));
    }
}
