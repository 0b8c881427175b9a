#include "post/read/recorded/timeline/timeline.h"

#include "post/read/recorded/since.h"
#include "post/support/numbers.h"

#include <stdlib.h>

uint32_t timeline_path_at(const struct timeline_import *import, uint64_t ref)
{
    uint32_t path = ref && ref <= UINT32_MAX ? find_path(import->thread, (trace_ref)ref) : MAP_ABSENT;
    return path == MAP_ABSENT ? 0 : import->numbers[path];
}

uint64_t timeline_ns(const struct timeline_import *import, uint64_t ticks)
{
    return scale_number(saturating_subtract(ticks, import->trace->header.start_ticks),
                        trace_file_ns_per_tick(import->trace));
}

static struct timeline_source source_of(const struct path *path, const struct slot *slot)
{
    struct timeline_source source = {.path = path, .moments = slot->moments};
    if (slot->details.running_since && open_calls(slot))
        source.open_since = source.moments.stretch_start & ~TRACE_RESUMED;
    return source;
}

static void add_timeline_path(const struct timeline_import *import, uint32_t index, const struct slot *slot)
{
    struct timeline *timeline = import->timeline;
    const struct path *path = &import->thread->paths[index];
    uint32_t parent = import->numbers[import->thread->times[index].parent];
    uint32_t number = import->numbers[index] = timeline->path_count++;
    timeline->paths[number] = (struct timeline_path){
        .parent = parent,
        .frame = path->frame,
        .depth = timeline->paths[parent].depth + 1,
        .calls = slot->node.entries,
        .untimed_calls = saturating_subtract(slot->node.entries, slot->details.timed_calls),
        .labels = labels_of(import->thread, path),
    };
    timeline->untimed_calls = saturating_add(timeline->untimed_calls, timeline->paths[number].untimed_calls);
    import->sources[number] = source_of(path, slot);
}

static void import_paths(const struct timeline_import *import)
{
    const struct thread_import *thread = import->thread;
    struct timeline *timeline = import->timeline;
    timeline->paths = arena_allocate(import->arena, thread->count, sizeof(*timeline->paths));
    timeline->path_count = 1;
    struct slot slot;
    for (uint32_t i = 1; i < thread->count; i++)
        if (thread->paths[i].nodes && read_slot(thread->paths[i].nodes, thread->paths[i].slot, &slot))
            add_timeline_path(import, i, &slot);
}

struct timeline *import_timeline(const struct thread_import *thread)
{
    struct trace_file *trace = &thread->import->trace;
    enum timeline_detail detail = thread->import->reader->options.timeline;
    if (detail == TIMELINE_NONE || trace->header.ticks_per_second == 0)
        return NULL;
    const struct trace_thread *record = thread->record;
    struct arena *arena = &thread->import->profile->arena;
    struct timeline_import import = {
        .thread = thread,
        .trace = trace,
        .arena = arena,
        .timeline = arena_allocate(arena, 1, sizeof(struct timeline)),
        .numbers = allocate(thread->count, sizeof(*import.numbers)),
        .sources = allocate(thread->count, sizeof(*import.sources)),
        .end_ticks = record->running ? trace->end_ticks : least_number(record->last_ticks, trace->end_ticks),
    };
    import.timeline->end_ns = timeline_ns(&import, import.end_ticks);
    import.timeline->start_ns = timeline_ns(&import, least_number(record->start_ticks, import.end_ticks));
    import_paths(&import);
    import_slowest(&import);
    import_events(&import, detail != TIMELINE_EVENTS && !trace->since.path);
    if (trace->since.path)
        cut_timeline(&import);
    free(import.numbers);
    free(import.sources);
    return import.timeline;
}
