#include "post/transform/join/frames.h"

#include "post/model/names.h"
#include "post/support/hash.h"

#include <stdlib.h>
#include <string.h>

static bool *find_used_frames(const struct frames *frames, const struct run *runs)
{
    bool *is_used = allocate(frames->count, sizeof(*is_used));
    for (const struct run *run = runs; run; run = run->next)
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            for (uint32_t i = 1; i < thread->tree.count; i++)
                is_used[thread->tree.nodes[i].frame] = true;
    return is_used;
}

static uint64_t hash_name(const struct frame *frame)
{
    return hash_text(frame->name, 0);
}

static void find_shared_names(struct map *shared, const struct frames *frames, const bool *is_counted)
{
    struct map firsts = {0};
    for (uint32_t i = 0; i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        if (is_counted[i] && frame->kind == FRAME_FUNCTION && !is_bare_call_operator(frame->name) &&
            map_intern(&firsts, hash_name(frame), i) != i)
            map_intern(shared, hash_name(frame), i);
    }
    map_deinit(&firsts);
}

void note_namesakes(struct profile *profile)
{
    if (!profile->times.runs->is_imported)
        return;
    const struct frames *frames = &profile->frames;
    bool *is_counted = find_used_frames(frames, profile->runs);
    bool *is_timed = find_used_frames(frames, profile->times.runs);
    struct map shared = {0};
    find_shared_names(&shared, frames, is_counted);
    for (uint32_t i = 0; i < frames->count; i++)
        if (is_timed[i] && !is_counted[i] && map_find(&shared, hash_name(&frames->items[i])) != MAP_ABSENT)
            profile_notice(
                profile, NOTICE_WARNING,
                "%s: several counted functions are called '%s', so their time is in a frame of its "
                "own. For overloads, use 'perf script --no-demangle'.",
                profile->times.runs->input, frames->items[i].name);
    map_deinit(&shared);
    free(is_counted);
    free(is_timed);
}
