#include "post/read/recorded/paths/paths.h"

#include <stdlib.h>

/* A guess that saves moving the paths when those of the samples are added. */
enum { NODES_PER_SAMPLED_PATH = 16 };

/* The wait that a thread is still in is in none of its counters. */
static double timed_wait_ticks(const struct thread_import *thread, const struct slot *slot)
{
    if (!thread_is_sampled(thread))
        return 0;
    if (slot->details.running_since == 0)
        return (double)slot->details.timed_wait_ticks;
    return (double)slot->details.timed_wait_ticks + (double)thread->open_wait_ticks +
           (double)saturating_subtract(thread->record->waited_ticks, slot->details.waited_before);
}

static struct path_time time_of(const struct thread_import *thread, const struct slot *slot, uint32_t parent)
{
    const struct trace_file *trace = &thread->import->trace;
    const struct trace_node_details *details = &slot->details;
    double tick_ns = ns_per_tick(trace);
    uint64_t outer_calls = saturating_subtract(slot->node.entries, details->folded);
    uint64_t timed_calls = least_number(details->timed_calls, outer_calls);
    bool end_unknown = trace->header.state == TRACE_STATE_RUNNING && details->running_since != 0;
    bool adopted_untimed = details->adopted > 0 && details->timed_ticks == 0 && details->running_since == 0;
    bool has_truncated_callees = details->truncated_ticks == TRACE_UNTIMED_TRUNCATION;
    return (struct path_time){
        .parent = parent,
        .incomplete = end_unknown || adopted_untimed || (has_truncated_callees && !thread_is_sampled(thread)),
        .cut_short = end_unknown && !trace->live,
        .has_truncated_callees = has_truncated_callees,
        .timed_calls = (double)timed_calls,
        .untimed_calls = (double)(outer_calls - timed_calls),
        .detour_calls = (double)(slot->node.entries - outer_calls),
        .timed_ns =
            ((double)details->timed_ticks + (double)running_ticks(trace, thread->entry, slot)) * tick_ns,
        .timed_wait_ns = timed_wait_ticks(thread, slot) * tick_ns,
        .sampled_mean_ns = details->estimated_calls
                               ? (double)details->estimated_ticks / (double)details->estimated_calls * tick_ns
                               : -1,
    };
}

static void reserve_paths(struct thread_import *thread, size_t count)
{
    if (count <= thread->path_capacity)
        return;
    thread->paths = grow(thread->paths, &thread->path_capacity, count, sizeof(*thread->paths));
    thread->times = reallocate(thread->times, thread->path_capacity, sizeof(*thread->times));
    if (thread_is_sampled(thread))
        thread->shares = reallocate(thread->shares, thread->path_capacity, sizeof(*thread->shares));
}

uint32_t add_path(struct thread_import *thread, struct path path, struct path_time time)
{
    reserve_paths(thread, thread->count + 1);
    if (thread->count > 0 && path.root != thread->count) {
        path.root = thread->paths[time.parent].root ? thread->paths[time.parent].root : path.root;
        time.parent = is_root(thread, time.parent) ? 0 : time.parent;
    }
    thread->paths[thread->count] = path;
    thread->times[thread->count] = time;
    if (thread_is_sampled(thread))
        thread->shares[thread->count] = (struct path_share){.counted_path = thread->count};
    return thread->count++;
}

uint32_t find_path(const struct thread_import *thread, trace_ref ref)
{
    uint32_t node = find_node(thread->entry, ref);
    return node != MAP_ABSENT ? thread->node_paths[node] : map_find(&thread->site_paths, ref);
}

uint32_t innermost_open_path(const struct thread_import *thread)
{
    uint32_t path = 0;
    while (thread->paths[path].open_child)
        path = thread->paths[path].open_child;
    return path;
}

void use_path(struct thread_import *thread, uint32_t path)
{
    for (; thread->paths[path].unused; path = thread->times[path].parent)
        thread->paths[path].unused = false;
}

static bool is_idle(const struct slot *slot)
{
    const struct trace_node_details *details = &slot->details;
    return !(slot->node.entries | slot->node.exits | details->jumps | details->timed_ticks |
             truncated_ticks(slot)) &&
           !open_calls(slot);
}

static void add_truncated_leaf(struct thread_import *thread, uint32_t parent, double ticks)
{
    reader_lock(thread->import->reader);
    struct path path = {.frame = frames_intern_truncated(&thread->import->profile->frames)};
    reader_unlock(thread->import->reader);
    struct path_time time = {
        .parent = parent,
        .counting = thread->times[parent].counting,
        .detour_calls = ticks * thread->truncated_calls_per_tick,
        .timed_ns = ticks * ns_per_tick(&thread->import->trace),
    };
    add_path(thread, path, time);
}

static uint32_t label_root(struct thread_import *thread, const struct labels_entry *labels)
{
    uint32_t added = map_intern(&thread->label_roots, labels->entry.index, thread->count);
    if (added < thread->count)
        return added;
    add_path(thread, (struct path){.root = thread->count, .unused = true}, (struct path_time){0});
    if (thread_is_sampled(thread))
        thread->shares[added].counted_path = 0;
    map_intern(&thread->label_sets, added, labels->entry.index);
    return added;
}

/* Suspended coroutines have open calls too, but their clocks are stopped. So the latest to run wins. */
static void note_open_calls(struct thread_import *thread, uint32_t path, const struct slot *slot)
{
    struct path *parent = &thread->paths[thread->times[path].parent];
    parent->may_be_in_callee |= slot->undecided > 0;
    if (open_calls(slot) > slot->undecided &&
        (!parent->open_child ||
         slot->details.running_since >=
             unpack_slot(thread->paths[parent->open_child].slot).details.running_since))
        parent->open_child = path;
}

/* Returns its path, or MAP_ABSENT. */
static uint32_t add_node_path(struct thread_import *thread, uint32_t index)
{
    struct trace_file *trace = &thread->import->trace;
    const struct node_entry *node = &thread->entry->nodes[index];
    const struct slot slot = unpack_slot(node->slot);
    const struct labels_entry *labels =
        node->parent ? NULL : trace_file_entry(trace, slot.node.function, TRACE_RECORD_LABELS);
    if (labels)
        return label_root(thread, labels);
    const struct function_entry *function =
        trace_file_entry(trace, slot.node.function, TRACE_RECORD_FUNCTION);
    if (!function || (function->construct && function->construct->record.kind == TRACE_CONSTRUCT_THREAD) ||
        node->parent == MAP_ABSENT || thread->node_paths[node->parent] == MAP_ABSENT) {
        trace_file_note_mismatch(trace, node->ref);
        return MAP_ABSENT;
    }
    /* A construct has the labels of its origin, unless its thread has some of its own. */
    const struct construct_entry *construct = function->construct;
    struct path path = {
        .slot = node->slot,
        .construct = construct,
        .root = construct && construct->labels ? label_root(thread, construct->labels) : 0,
        .frame = thread->import->frames[function->entry.index],
        .is_zone = function->is_zone,
        .is_partly_counted = thread->import->is_partly_counted[function->entry.index],
        .unused = true,
    };
    struct path_time time = time_of(thread, &slot, thread->node_paths[node->parent]);
    time.counting = index >= thread->entry->stored_count ? BY_COUNTER
                    : function->has_definition           ? BY_TIMER
                                                         : BY_HOOKS;
    thread->paths[time.parent].runs_tasks |= construct && is_barrier(&thread->paths[time.parent]);
    uint32_t added = add_path(thread, path, time);
    if (!trace->since.path || !is_idle(&slot))
        use_path(thread, added);
    thread->has_calls |= slot.node.entries > 0 || slot.details.adopted > 0;
    note_open_calls(thread, added, &slot);
    if (truncated_ticks(&slot) > 0 && trace_is_timed(trace))
        add_truncated_leaf(thread, added, (double)truncated_ticks(&slot));
    return added;
}

/* Which top-level call is running, and which are suspended coroutines, is still for the clocks to tell. */
static void lead_to_open_call(struct thread_import *thread, uint32_t node)
{
    uint32_t path = thread->node_paths[node];
    if (node == 0 || path == MAP_ABSENT)
        return;
    if (thread->entry->nodes[node].ref == thread->import->trace.header.end_node) {
        thread->paths[path].open_child = 0;
        thread->paths[path].may_be_in_callee = false;
    }
    for (; thread->times[path].parent; path = thread->times[path].parent)
        thread->paths[thread->times[path].parent].open_child = path;
}

static void read_sightings(struct thread_import *thread)
{
    for (const struct slowest_entry *list = thread->entry->slow_lists; list; list = list->next) {
        uint32_t path = find_path(thread, list->record.node);
        for (uint32_t i = 0; path != MAP_ABSENT && i < list->record.capacity; i++) {
            const struct trace_slow_call *call = &list->calls[i];
            if (call->ordinal & TRACE_AT_LEAST && call->start_ticks >= thread->import->trace.since.ticks)
                thread->paths[path].sighted_ticks =
                    greatest_number(thread->paths[path].sighted_ticks, call->ticks);
        }
    }
}

void read_paths(struct thread_import *thread)
{
    const struct thread_entry *entry = thread->entry;
    reader_unlock(thread->import->reader);
    thread->open_wait_ticks = thread_is_sampled(thread) ? open_wait_ticks(&thread->import->trace, entry) : 0;
    thread->node_paths = allocate(entry->node_count, sizeof(*thread->node_paths));
    reserve_paths(thread, entry->node_count + entry->node_count / NODES_PER_SAMPLED_PATH);
    add_path(thread, (struct path){.tree_node = ROOT_NODE}, (struct path_time){0});
    for (uint32_t i = 1; i < entry->node_count; i++)
        thread->node_paths[i] = add_node_path(thread, i);
    lead_to_open_call(thread, entry->last_call);
    read_sightings(thread);
    reader_lock(thread->import->reader);
}

void thread_import_deinit(struct thread_import *thread)
{
    free(thread->paths);
    free(thread->times);
    free(thread->shares);
    free(thread->lines);
    free(thread->spells);
    free(thread->placed);
    free(thread->borrowed);
    free(thread->node_paths);
    map_deinit(&thread->site_paths);
    map_deinit(&thread->label_sets);
    map_deinit(&thread->label_roots);
}
