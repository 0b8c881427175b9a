#include "post/model/profile.h"

#include "post/model/spread.h"
#include "post/model/stability.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <stdlib.h>

const char *const notice_kind_names[] = {[NOTICE_WARNING] = "warning", [NOTICE_HINT] = "hint"};

uint64_t times_on_paths_ns(const struct times_source *source)
{
    return saturating_add(source->matched_ns, saturating_add(source->guessed_ns, source->unmatched_ns));
}

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    frames_init(&profile->frames);
}

void profile_deinit(struct profile *profile)
{
    runs_free_trees(profile->runs);
    runs_free_trees(profile->times.runs);
    spread_destroy(profile->spread);
    stability_destroy(profile->stability);
    free(profile->notices);
    map_deinit(&profile->notices_by_hash);
    arena_deinit(&profile->arena);
    frames_deinit(&profile->frames);
}

struct run *profile_add_run(struct profile *profile, const char *input)
{
    struct run *run = arena_allocate(&profile->arena, 1, sizeof(*run));
    run->input = arena_copy(&profile->arena, input);
    *(profile->last_run ? &profile->last_run->next : &profile->runs) = run;
    profile->last_run = run;
    profile->run_count++;
    return run;
}

struct thread *profile_add_thread(struct profile *profile, struct run *run, const char *name, uint32_t tid)
{
    struct thread *thread = arena_allocate(&profile->arena, 1, sizeof(*thread));
    *thread =
        (struct thread){.run = run, .name = arena_copy(&profile->arena, name), .tid = tid, .thread_count = 1};
    tree_init(&thread->tree);
    *(run->last_thread ? &run->last_thread->next : &run->threads) = thread;
    run->last_thread = thread;
    return thread;
}

void profile_drop_runs(struct profile *profile, struct run *first, struct run *last)
{
    struct run *earlier = NULL;
    for (struct run *run = profile->runs; run != first; run = run->next)
        earlier = run;
    *(earlier ? &earlier->next : &profile->runs) = last->next;
    if (profile->last_run == last)
        profile->last_run = earlier;
    last->next = NULL;
    runs_free_trees(first);
    for (const struct run *run = first; run; run = run->next)
        profile->run_count--;
}

void profile_take_times_after(struct profile *profile, struct run *last_counted)
{
    profile->times = (struct times_source){.runs = last_counted->next, .scale = 1};
    for (const struct run *run = profile->times.runs; run; run = run->next)
        profile->times.run_count++;
    profile->run_count -= profile->times.run_count;
    profile->last_run = last_counted;
    last_counted->next = NULL;
}

void profile_notice(struct profile *profile, enum notice_kind kind, const char *format, ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);

    if (map_add(&profile->notices_by_hash, hash_text(text, 0)))
        APPEND_TO(profile->notices, profile->notice_count, profile->notice_capacity,
                  (struct notice){kind, arena_copy(&profile->arena, text), format});
}
