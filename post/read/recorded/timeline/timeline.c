#include "post/read/recorded/timeline/timeline.h"

#include <stdlib.h>

uint32_t timeline_path_at(const struct timeline_import *import, uint64_t ref)
{
    uint32_t path = ref <= UINT32_MAX ? find_path(import->thread, (trace_ref)ref) : MAP_ABSENT;
    return path == MAP_ABSENT ? 0 : import->numbers[path];
}

static void add_timeline_path(const struct timeline_import *import, uint32_t index)
{
    struct timeline *timeline = import->timeline;
    const struct path *path = &import->thread->paths[index];
    const struct slot slot = unpack_slot(path->slot);
    uint32_t parent = import->numbers[import->thread->times[index].parent];
    uint32_t number = import->numbers[index] = timeline->path_count++;
    timeline->paths[number] = (struct timeline_path){
        .parent = parent,
        .frame = path->frame,
        .depth = timeline->paths[parent].depth + 1,
        .calls = slot.node.entries,
        .untimed_calls = saturating_subtract(slot.node.entries, slot.details.timed_calls),
        .labels = labels_of(import->thread, path),
    };
    saturating_add_to(&timeline->untimed_calls, timeline->paths[number].untimed_calls);
    import->sources[number].slot = path->slot;
    if (slot.details.running_since && open_calls(&slot))
        import->sources[number].open_since = slot.moments.stretch_start & ~TRACE_RESUMED;
}

struct timeline *import_timeline(const struct thread_import *thread)
{
    struct trace_file *trace = &thread->import->trace;
    enum timeline_detail detail = thread->import->reader->options.timeline;
    if (detail == TIMELINE_NONE || trace->header.ticks_per_second == 0)
        return NULL;
    struct arena *arena = &thread->import->profile->arena;
    struct timeline_import import = {
        .thread = thread,
        .trace = trace,
        .arena = arena,
        .timeline = arena_allocate(arena, 1, sizeof(struct timeline)),
        .numbers = allocate(thread->count, sizeof(*import.numbers)),
        .sources = allocate(thread->count, sizeof(*import.sources)),
        .end_ticks = least_number(thread_end_ticks(trace, thread->entry), trace->end_ticks),
        .since_ns = ns_from_start(trace, trace->since.ticks),
    };
    *import.timeline = (struct timeline){
        .paths = arena_allocate(arena, thread->count, sizeof(struct timeline_path)),
        .path_count = 1,
        .start_ns = ns_from_start(trace, least_number(thread->record->start_ticks, import.end_ticks)),
        .end_ns = ns_from_start(trace, import.end_ticks),
    };
    for (uint32_t i = 1; i < thread->count; i++)
        if (thread->paths[i].slot)
            add_timeline_path(&import, i);
    import_slowest(&import);
    import_events(&import, detail != TIMELINE_EVENTS && !trace->since.path);
    if (trace->since.path)
        cut_timeline(&import);
    assign_roles(&import);
    free(import.numbers);
    free(import.sources);
    return import.timeline;
}
