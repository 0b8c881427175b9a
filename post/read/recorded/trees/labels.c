#include "post/read/recorded/trees/labels.h"

#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

static const char *import_text(struct trace_import *import, struct text_entry *text)
{
    if (!text->copy)
        text->copy = arena_copy(&import->profile->arena, text->text);
    return text->copy;
}

const struct label_set *import_label_set(struct trace_import *import, struct labels_entry *entry)
{
    if (entry->set)
        return entry->set;
    struct arena *arena = &import->profile->arena;
    struct label *items = arena_allocate(arena, entry->count, sizeof(*items));
    for (uint32_t i = 0; i < entry->count; i++)
        items[i] = (struct label){import_text(import, entry->keys[i]), import_text(import, entry->values[i])};
    qsort(items, entry->count, sizeof(*items), compare_keys);
    struct label_set *set = arena_allocate(arena, 1, sizeof(*set));
    *set = (struct label_set){items, entry->count};
    return entry->set = set;
}

static void add_to_whole(struct whole_paths *whole, uint32_t index, const struct path_time *time,
                         const struct slot *slot, const struct hook_costs *costs)
{
    struct path_time *sum = &whole->times[index];
    sum->total_ns = saturating_add(sum->total_ns, time->total_ns);
    sum->timed_wait_ns += time->timed_wait_ns;
    sum->timed_ns += timed_estimate(time, costs);
    whole->calls[index] += time->timed_calls + time->untimed_calls + (double)slot->details.adopted;
}

static void scale_whole(struct path_time *sum, double calls)
{
    double running = fmax((double)sum->total_ns - sum->timed_wait_ns, 0);
    double scale = sum->timed_ns > running ? running / sum->timed_ns : 1;
    sum->durations = (struct duration_scaling){.scale = scale,
                                               .long_scale = scale,
                                               .usual_ns = INFINITY,
                                               .mean_ns = fmax(sum->timed_ns, 0) / fmax(calls, 1)};
}

void whole_paths_init(struct whole_paths *whole, const struct thread_import *thread,
                      const struct hook_costs *costs)
{
    *whole = (struct whole_paths){0};
    if (!thread_has_labels(thread))
        return;
    whole->of_path = allocate(thread->count, sizeof(*whole->of_path));
    whole->times = allocate(thread->count, sizeof(*whole->times));
    whole->calls = allocate(thread->count, sizeof(*whole->calls));
    struct map children = {0};
    for (uint32_t i = 1; i < thread->count; i++) {
        const struct path *path = &thread->paths[i];
        struct slot slot;
        if (!path->nodes || !read_slot(path->nodes, path->slot, &slot))
            continue;
        uint64_t key = pair_key(whole->of_path[thread->times[i].parent], path->frame);
        whole->of_path[i] = map_intern(&children, key, i);
        add_to_whole(whole, whole->of_path[i], &thread->times[i], &slot, costs);
    }
    map_deinit(&children);
    for (uint32_t i = 1; i < thread->count; i++)
        scale_whole(&whole->times[i], whole->calls[i]);
}

void whole_paths_deinit(struct whole_paths *whole)
{
    free(whole->of_path);
    free(whole->times);
    free(whole->calls);
}
