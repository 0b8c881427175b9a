/* Gathers a thread's longest calls from its nodes, their lists, and the calls that are still open. */
#include "post/read/recorded/timeline/timeline.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* What a path's list has told. */
struct listing {
    bool exists;
    uint64_t shortest_ticks;
    uint64_t open_since; /* of an untimed call that the sampler saw, and that is still open */
};

struct gathering {
    const struct timeline_import *import;
    struct listing *listings; /* for each of the timeline's paths */
    struct slow_call *calls;
    size_t count, capacity;
};

static struct trace_slowest list_record(const struct thread_record *entry)
{
    struct trace_slowest list = {0};
    cursor_peek(entry->bytes, 0, &list, sizeof(list));
    return list;
}

static bool read_call(const struct thread_record *entry, uint32_t index, struct trace_slow_call *call)
{
    struct trace_slowest list = list_record(entry);
    return index < list.capacity &&
           cursor_peek(entry->bytes, list.calls_at + (uint64_t)index * sizeof(*call), call, sizeof(*call));
}

void read_sightings(struct thread_import *thread)
{
    struct trace_slow_call call;
    for (const struct thread_record *entry = thread->entry->slow_lists; entry; entry = entry->next) {
        trace_ref node = list_record(entry).node;
        uint32_t path = node ? find_path(thread, node) : MAP_ABSENT;
        for (uint32_t i = 0; path != MAP_ABSENT && read_call(entry, i, &call); i++)
            if (call.ordinal & TRACE_AT_LEAST && call.ticks > thread->paths[path].sighted_ticks &&
                call.start_ticks >= thread->import->trace.since.ticks)
                thread->paths[path].sighted_ticks = call.ticks;
    }
}

static uint64_t ns_of(const struct timeline_import *import, uint64_t ticks)
{
    return scale_number(ticks, trace_file_ns_per_tick(import->trace));
}

static void add_call(struct gathering *gathering, uint32_t path, struct trace_slow_call call, uint8_t flags)
{
    const struct timeline_import *import = gathering->import;
    if (call.ticks == 0 || call.start_ticks == 0 || call.start_ticks > import->end_ticks)
        return;
    gathering->calls =
        grow(gathering->calls, &gathering->capacity, gathering->count + 1, sizeof(struct slow_call));
    gathering->calls[gathering->count++] = (struct slow_call){
        .start_ns = timeline_ns(import, call.start_ticks),
        .duration_ns = ns_of(import, call.ticks),
        .ordinal = saturating_subtract(call.ordinal & ~TRACE_AT_LEAST,
                                       cut_of(import->sources[path].path).earlier_calls),
        .path = path,
        .flags = flags | (call.ordinal & TRACE_AT_LEAST ? EVENT_ESTIMATED : 0),
    };
}

/* Its calls are numbered as the runtime did, from the start of the run. */
static struct slot slot_of(const struct timeline_import *import, uint32_t path)
{
    struct slot slot = {0};
    read_slot(import->sources[path].path->nodes, import->sources[path].path->slot, &slot);
    uint64_t earlier_calls = cut_of(import->sources[path].path).earlier_calls;
    slot.node.entries += earlier_calls;
    slot.node.exits += earlier_calls;
    return slot;
}

/* The ordinal of the node's one open call, or 0. */
static uint64_t open_ordinal(const struct slot *slot)
{
    return open_calls(slot) == 1 ? saturating_subtract(slot->node.entries, slot->details.folded) : 0;
}

static void read_list(struct gathering *gathering, const struct thread_record *entry)
{
    const struct timeline_import *import = gathering->import;
    uint32_t path = timeline_path_at(import, list_record(entry).node);
    if (!path)
        return;
    struct slot slot = slot_of(import, path);
    struct listing *listing = &gathering->listings[path];
    *listing = (struct listing){.exists = true, .shortest_ticks = UINT64_MAX};
    struct trace_slow_call call;
    for (uint32_t i = 0; read_call(entry, i, &call); i++) {
        listing->shortest_ticks = least_number(listing->shortest_ticks, call.ticks);
        if (call.ticks && open_ordinal(&slot) && call.ordinal == (open_ordinal(&slot) | TRACE_AT_LEAST))
            listing->open_since = call.start_ticks;
        else if (call.start_ticks != import->sources[path].open_since)
            add_call(gathering, path, call, 0);
    }
}

/* Returns the longest that an unlisted call can be. */
static uint64_t read_node(struct gathering *gathering, uint32_t path, const struct slot *slot)
{
    const struct trace_node_moments *moments = &gathering->import->sources[path].moments;
    const struct listing *listing = &gathering->listings[path];
    uint64_t longest = slot->details.histogram.longest;
    if (!listing->exists && (moments->longest_ordinal == TRACE_HAS_LIST || !moments->longest_start))
        return longest;
    if (!listing->exists)
        add_call(gathering, path,
                 (struct trace_slow_call){longest, moments->longest_start, moments->longest_ordinal}, 0);
    if (moments->unlisted_ticks < UINT32_MAX)
        return least_number(moments->unlisted_ticks, longest);
    return listing->exists && listing->shortest_ticks ? least_number(listing->shortest_ticks, longest)
                                                      : longest;
}

static uint64_t unlisted_before_cut(const struct gathering *gathering, uint32_t path)
{
    uint32_t ticks = gathering->import->sources[path].moments.unlisted_ticks;
    return gathering->listings[path].exists && ticks < UINT32_MAX ? ticks : UINT64_MAX;
}

static void add_open_timed_call(struct gathering *gathering, uint32_t path, const struct slot *slot)
{
    const struct timeline_source *source = &gathering->import->sources[path];
    struct trace_slow_call call = {running_ticks(gathering->import->thread, slot), source->open_since, 0};
    uint64_t outer_calls = saturating_subtract(slot->node.entries, slot->details.folded);
    const struct trace_node_moments *moments = &source->moments;
    /* After a suspension, later calls may have begun, and earlier stretches are only in the node's sum. */
    if (!(moments->stretch_start & TRACE_RESUMED))
        call.ordinal = outer_calls;
    else if (outer_calls <= 1 && open_calls(slot) == 1 && !slot->details.histogram.filled &&
             moments->longest_start && moments->longest_ordinal != TRACE_HAS_LIST)
        call = (struct trace_slow_call){saturating_add(call.ticks, slot->details.timed_ticks),
                                        moments->longest_start, outer_calls};
    call.ordinal &= ~TRACE_AT_LEAST;
    add_call(gathering, path, call, EVENT_OPEN);
}

/* The wait that a thread is in has lasted for part of each call on its stack. */
static void note_open_wait(struct gathering *gathering)
{
    const struct timeline_import *import = gathering->import;
    const struct thread_import *thread = import->thread;
    uint64_t waited = thread_is_sampled(thread) ? open_wait_ticks(thread) : 0;
    for (uint32_t at = thread->paths[0].open_child; at && waited; at = thread->paths[at].open_child)
        if (!gathering->listings[import->numbers[at]].open_since)
            gathering->listings[import->numbers[at]].open_since =
                saturating_subtract(import->end_ticks, waited);
}

static void add_open_call(struct gathering *gathering, uint32_t path, const struct slot *slot)
{
    const struct timeline_import *import = gathering->import;
    uint64_t since = gathering->listings[path].open_since;
    if (import->sources[path].open_since)
        add_open_timed_call(gathering, path, slot);
    else if (since)
        add_call(gathering, path,
                 (struct trace_slow_call){saturating_subtract(import->end_ticks, since), since,
                                          open_ordinal(slot) | TRACE_AT_LEAST},
                 EVENT_OPEN);
}

int compare_slow_calls(const void *left, const void *right)
{
    const struct slow_call *a = left;
    const struct slow_call *b = right;
    int order = compare_numbers(b->duration_ns, a->duration_ns);
    if (!order)
        order = compare_numbers(a->start_ns, b->start_ns);
    return order ? order : compare_numbers(a->path, b->path);
}

void import_slowest(const struct timeline_import *import)
{
    struct timeline *timeline = import->timeline;
    struct gathering gathering = {import, .listings = allocate(timeline->path_count, sizeof(struct listing))};
    for (const struct thread_record *entry = import->thread->entry->slow_lists; entry; entry = entry->next)
        read_list(&gathering, entry);
    note_open_wait(&gathering);
    timeline->unlisted_ns =
        arena_allocate(import->arena, timeline->path_count, sizeof(*timeline->unlisted_ns));
    for (uint32_t path = 1; path < timeline->path_count; path++) {
        struct slot slot = slot_of(import, path);
        uint64_t unlisted = read_node(&gathering, path, &slot);
        /* The difference of two histograms can miss a rare call, which the sums still hold. */
        if (cut_of(import->sources[path].path).longest_unknown)
            unlisted = least_number(slot.details.timed_ticks, unlisted_before_cut(&gathering, path));
        timeline->unlisted_ns[path] = ns_of(import, unlisted);
        add_open_call(&gathering, path, &slot);
    }

    timeline->slowest_count = gathering.count;
    timeline->slowest = arena_allocate(import->arena, gathering.count, sizeof(*timeline->slowest));
    if (gathering.count > 0) {
        memcpy(timeline->slowest, gathering.calls, gathering.count * sizeof(*gathering.calls));
        qsort(timeline->slowest, gathering.count, sizeof(*gathering.calls), compare_slow_calls);
    }
    free(gathering.calls);
    free(gathering.listings);
}
