/* Gathers a thread's longest calls from its nodes, their lists, the breakdowns, and the calls that are still
 * open. */
#include "post/read/recorded/timeline/timeline.h"

#include <stdlib.h>

/* What a path's list and breakdowns have told. */
struct listing {
    bool exists;
    uint64_t shortest_ticks;
    uint64_t open_since; /* of an untimed call that the sampler saw, and that is still open */
    bool has_breakdowns;
    uint64_t unexplained_ticks[FIGURE_COUNT];
};

struct gathering {
    const struct timeline_import *import;
    struct listing *listings; /* for each of the timeline's paths */
    struct slow_call *calls;
    size_t count, capacity;
    struct map by_start; /* the calls that have ended, by their path and start */
};

/* The node of one of the timeline's paths. */
struct timed_node {
    uint32_t path;
    struct slot slot;
    uint64_t outer_calls; /* without folded ones, and from the start of the run, as ordinals are */
};

static struct timed_node node_of(const struct timeline_import *import, uint32_t path)
{
    struct timed_node node = {path, .slot = unpack_slot(import->sources[path].slot)};
    node.outer_calls =
        saturating_subtract(node.slot.node.entries + node.slot.earlier_calls, node.slot.details.folded);
    return node;
}

/* The ordinal of the node's one open call, or 0. */
static uint64_t open_ordinal(const struct timed_node *node)
{
    return open_calls(&node->slot) == 1 ? node->outer_calls : 0;
}

/* Returns the call in the list, which may have had it already, or NULL if it is not to be listed. */
static struct slow_call *add_call(struct gathering *gathering, const struct timed_node *node,
                                  struct trace_slow_call call, uint8_t flags)
{
    const struct timeline_import *import = gathering->import;
    uint64_t start_ns = ns_from_start(import->trace, call.start_ticks);
    if (call.ticks == 0 || call.start_ticks == 0 || call.start_ticks > import->end_ticks ||
        start_ns < import->since_ns)
        return NULL;
    uint64_t key = call.start_ticks * UINT64_C(0x9E3779B97F4A7C15) + node->path;
    uint32_t index = flags ? MAP_ABSENT : map_intern(&gathering->by_start, key, (uint32_t)gathering->count);
    if (index < gathering->count)
        return &gathering->calls[index];
    APPEND_TO(gathering->calls, gathering->count, gathering->capacity,
              (struct slow_call){
                  .start_ns = start_ns,
                  .duration_ns = ticks_to_ns(import->trace, call.ticks),
                  .ordinal = saturating_subtract(call.ordinal & ~TRACE_AT_LEAST, node->slot.earlier_calls),
                  .path = node->path,
                  .flags = flags | (call.ordinal & TRACE_AT_LEAST ? EVENT_ESTIMATED : 0),
              });
    return &gathering->calls[gathering->count - 1];
}

/* As add_call(), for a call that the runtime has kept. One that is still open is left to read_node(). */
static struct slow_call *add_kept_call(struct gathering *gathering, const struct timed_node *node,
                                       struct trace_slow_call call)
{
    if (call.ticks && open_ordinal(node) && call.ordinal == (open_ordinal(node) | TRACE_AT_LEAST))
        gathering->listings[node->path].open_since = call.start_ticks;
    else if (call.start_ticks != gathering->import->sources[node->path].open_since)
        return add_call(gathering, node, call, 0);
    return NULL;
}

static void read_list(struct gathering *gathering, const struct slowest_entry *list)
{
    const struct timeline_import *import = gathering->import;
    uint32_t path = timeline_path_at(import, list->record.node);
    if (!path)
        return;
    const struct timed_node node = node_of(import, path);
    struct listing *listing = &gathering->listings[path];
    *listing = (struct listing){.exists = true, .shortest_ticks = UINT64_MAX};
    for (uint32_t i = 0; i < list->record.capacity; i++) {
        listing->shortest_ticks = least_number(listing->shortest_ticks, list->calls[i].ticks);
        add_kept_call(gathering, &node, list->calls[i]);
    }
}

static void read_breakdown(struct gathering *gathering, const struct breakdown_entry *entry)
{
    const struct timeline_import *import = gathering->import;
    const struct trace_breakdown *record = &entry->record;
    uint32_t path = timeline_path_at(import, record->node);
    if (!path)
        return;
    const struct timed_node node = node_of(import, path);
    struct listing *listing = &gathering->listings[path];
    listing->has_breakdowns = true;
    uint64_t unknown = entry->pieces ? record->unknown_ticks : node.slot.details.histogram.longest;
    for (int i = 0; i < FIGURE_COUNT; i++)
        listing->unexplained_ticks[i] = greatest_number(listing->unexplained_ticks[i],
                                                        greatest_number(record->outranked_ticks[i], unknown));
    struct slow_call *call = entry->pieces ? add_kept_call(gathering, &node, record->call) : NULL;
    /* The sampler may have seen an untimed call again, and have had room only in one of the two places. */
    if (call && call->duration_ns <= ticks_to_ns(import->trace, record->call.ticks)) {
        call->duration_ns = ticks_to_ns(import->trace, record->call.ticks);
        call->breakdown = explain_call(import, path, entry);
    }
}

/* Whether the node itself says when its longest call began. */
static bool holds_longest_call(const struct trace_node_moments *moments)
{
    return moments->longest_start && moments->longest_ordinal != TRACE_HAS_LIST;
}

/* The longest that a timed call can be which is neither in the node nor in its list. */
static uint64_t unlisted_ticks(const struct slot *slot, const struct listing *listing)
{
    uint64_t noted = slot->moments.unlisted_ticks < UINT32_MAX ? slot->moments.unlisted_ticks : UINT64_MAX;
    uint64_t longest = slot->details.histogram.longest;
    /* The difference of two histograms can miss a rare call, which the sums still hold. */
    if (slot->longest_unknown)
        return least_number(slot->details.timed_ticks, listing->exists ? noted : UINT64_MAX);
    if (!listing->exists && !holds_longest_call(&slot->moments))
        return longest;
    return least_number(noted == UINT64_MAX && listing->shortest_ticks ? listing->shortest_ticks : noted,
                        longest);
}

static struct trace_slow_call open_timed_call(const struct timeline_import *import,
                                              const struct timed_node *node)
{
    const struct slot *slot = &node->slot;
    struct trace_slow_call call = {running_ticks(import->trace, import->thread->entry, slot),
                                   import->sources[node->path].open_since, 0};
    /* After a suspension, later calls may have begun, and the time before it is only in the node's sum. */
    if (!(slot->moments.stretch_start & TRACE_RESUMED))
        call.ordinal = node->outer_calls & ~TRACE_AT_LEAST;
    else if (node->outer_calls <= 1 && open_calls(slot) == 1 && !slot->details.histogram.filled &&
             holds_longest_call(&slot->moments))
        call = (struct trace_slow_call){saturating_add(call.ticks, slot->details.timed_ticks),
                                        slot->moments.longest_start, node->outer_calls};
    return call;
}

/* The wait that a thread is in has lasted for part of each call on its stack. */
static void note_open_wait(struct gathering *gathering)
{
    const struct timeline_import *import = gathering->import;
    const struct thread_import *thread = import->thread;
    for (uint32_t at = thread->paths[0].open_child; at; at = thread->paths[at].open_child) {
        struct listing *listing = &gathering->listings[import->numbers[at]];
        if (thread->open_wait_ticks && !listing->open_since)
            listing->open_since = saturating_subtract(import->end_ticks, thread->open_wait_ticks);
    }
}

static void read_node(struct gathering *gathering, uint32_t path)
{
    const struct timeline_import *import = gathering->import;
    const struct listing *listing = &gathering->listings[path];
    const struct timed_node node = node_of(import, path);
    const struct trace_node_moments *moments = &node.slot.moments;
    const struct trace_slow_call longest = {node.slot.details.histogram.longest, moments->longest_start,
                                            moments->longest_ordinal};
    const struct trace_slow_call sighted = {saturating_subtract(import->end_ticks, listing->open_since),
                                            listing->open_since, open_ordinal(&node) | TRACE_AT_LEAST};
    if (!listing->exists && holds_longest_call(moments))
        add_call(gathering, &node, longest, 0);
    bool is_timed = import->sources[path].open_since;
    const struct trace_slow_call open = is_timed ? open_timed_call(import, &node) : sighted;
    struct slow_call *call = add_call(gathering, &node, open, EVENT_OPEN);
    /* Since a call was first suspended, the journal may have got pieces that are not the call's. */
    if (call && !(is_timed && moments->stretch_start & TRACE_RESUMED))
        call->breakdown = explain_open_call(import, path, open);
    uint64_t longest_ticks = node.slot.longest_unknown ? node.slot.details.timed_ticks : longest.ticks;
    for (int i = 0; import->timeline->unexplained && i < FIGURE_COUNT; i++)
        import->timeline->unexplained[path].ns[i] = ticks_to_ns(
            import->trace, least_number(longest_ticks, listing->has_breakdowns ? listing->unexplained_ticks[i]
                                                                               : UINT64_MAX));
    import->timeline->unlisted_ns[path] = ticks_to_ns(import->trace, unlisted_ticks(&node.slot, listing));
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
    for (const struct slowest_entry *list = import->thread->entry->slow_lists; list; list = list->next)
        read_list(&gathering, list);
    for (const struct breakdown_entry *entry = import->thread->entry->breakdowns; entry; entry = entry->next)
        read_breakdown(&gathering, entry);
    note_open_wait(&gathering);
    if (import->thread->entry->breakdowns)
        timeline->unexplained =
            arena_allocate(import->arena, timeline->path_count, sizeof(*timeline->unexplained));
    timeline->unlisted_ns =
        arena_allocate(import->arena, timeline->path_count, sizeof(*timeline->unlisted_ns));
    for (uint32_t path = 1; path < timeline->path_count; path++)
        read_node(&gathering, path);
    timeline->slowest_count = gathering.count;
    timeline->slowest =
        move_to_profile(import->thread->import, gathering.calls, gathering.count, sizeof(struct slow_call));
    qsort(timeline->slowest, gathering.count, sizeof(struct slow_call), compare_slow_calls);
    free(gathering.listings);
    map_deinit(&gathering.by_start);
}
