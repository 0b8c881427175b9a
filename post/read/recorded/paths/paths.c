/* Reads a thread's nodes. */
#include "post/read/recorded/paths/paths.h"

#include "post/read/recorded/trees/labels.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* A guess that saves moving the paths when those of the samples are added. */
enum { SLOTS_PER_SAMPLED_PATH = 16 };

struct node_block {
    uint64_t offset; /* of its first node */
    const struct nodes_entry *nodes;
    uint32_t *paths; /* its part of `slot_paths` */
};

bool read_slot(const struct nodes_entry *nodes, uint32_t index, struct slot *slot)
{
    if (!nodes->slots[index])
        return false;
    unpack_slot(nodes->slots[index], slot);
    return true;
}

uint64_t open_calls(const struct slot *slot)
{
    int64_t adopted = slot->details.adopted;
    uint64_t begun = adopted < 0 ? saturating_subtract(slot->node.entries, 0 - (uint64_t)adopted)
                                 : saturating_add(slot->node.entries, (uint64_t)adopted);
    return saturating_subtract(saturating_subtract(begun, slot->node.exits), slot->details.jumps);
}

uint64_t running_ticks(const struct thread_import *thread, const struct slot *slot)
{
    const struct trace_file *trace = &thread->import->trace;
    if (slot->details.running_since == 0)
        return 0;
    uint64_t end = thread->record->running ? trace->end_ticks : thread->record->last_ticks;
    uint64_t ticks = saturating_subtract(saturating_subtract(end, thread->record->paused_ticks),
                                         slot->details.running_since);
    uint64_t whole_run = trace->end_ticks - trace->header.start_ticks;
    return ticks < whole_run ? ticks : whole_run;
}

uint64_t open_wait_ticks(const struct thread_import *thread)
{
    const struct trace_file *trace = &thread->import->trace;
    const struct trace_thread *record = thread->record;
    if (!record->running)
        return 0;
    uint64_t since = record->last_ticks > record->start_ticks ? record->last_ticks : record->start_ticks;
    uint64_t silence = saturating_subtract(
        trace->end_ticks, since > trace->header.start_ticks ? since : trace->header.start_ticks);
    if (record->open_wait_ticks != TRACE_UNKNOWN)
        return record->open_wait_ticks < silence ? record->open_wait_ticks : silence;
    return (double)silence * trace_file_ns_per_tick(trace) > TRACE_HEARTBEAT_NS ? silence : 0;
}

/* The wait that a thread is still in is in none of its counters. */
static double timed_wait_ticks(const struct thread_import *thread, const struct slot *slot)
{
    if (!thread_is_sampled(thread))
        return 0;
    if (slot->details.running_since == 0)
        return (double)slot->details.timed_wait_ticks;
    return (double)slot->details.timed_wait_ticks + (double)open_wait_ticks(thread) +
           (double)saturating_subtract(thread->record->waited_ticks, slot->details.waited_before);
}

static struct path_time time_of(const struct thread_import *thread, const struct slot *slot, uint32_t parent)
{
    const struct trace_node_details *details = &slot->details;
    double ns_per_tick = trace_file_ns_per_tick(&thread->import->trace);
    uint64_t outer_calls = saturating_subtract(slot->node.entries, details->folded);
    uint64_t timed_calls = details->timed_calls < outer_calls ? details->timed_calls : outer_calls;
    bool end_unknown =
        thread->import->trace.header.state == TRACE_STATE_RUNNING && details->running_since != 0;
    bool adopted_untimed = details->adopted > 0 && details->timed_ticks == 0 && details->running_since == 0;
    return (struct path_time){
        .parent = parent,
        .incomplete = end_unknown || adopted_untimed,
        .cut_short = end_unknown && !thread->import->trace.live,
        .timed_calls = (double)timed_calls,
        .untimed_calls = (double)(outer_calls - timed_calls),
        .detour_calls = (double)(slot->node.entries - outer_calls),
        .timed_ns = ((double)details->timed_ticks + (double)running_ticks(thread, slot)) * ns_per_tick,
        .timed_wait_ns = timed_wait_ticks(thread, slot) * ns_per_tick,
        .sampled_mean_ns = details->estimated_calls ? (double)details->estimated_ticks /
                                                          (double)details->estimated_calls * ns_per_tick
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
    if (thread->count > 0 && !path.root) {
        path.root = thread->paths[time.parent].root;
        time.parent = is_root(thread, time.parent) ? 0 : time.parent;
    }
    thread->paths[thread->count] = path;
    thread->times[thread->count] = time;
    if (thread_is_sampled(thread))
        thread->shares[thread->count] = (struct path_share){.owner = thread->count};
    return thread->count++;
}

uint32_t find_path(const struct thread_import *thread, trace_ref ref)
{
    uint64_t offset = (uint64_t)ref * TRACE_ALIGNMENT;
    const struct node_block *block = thread->blocks;
    for (size_t left = thread->block_count; left > 1; left -= left / 2)
        block += block[left / 2].offset <= offset ? left / 2 : 0;
    if (thread->block_count > 0 && block->offset <= offset && !block->nodes->layout) {
        uint64_t slot = (offset - block->offset) / block->nodes->record.node_stride;
        if (slot < block->nodes->record.capacity &&
            (offset - block->offset) % block->nodes->record.node_stride == 0)
            return block->paths[slot];
    }
    return map_find(&thread->site_paths, ref);
}

const struct label_set *labels_of(const struct thread_import *thread, const struct path *path)
{
    if (path->root == 0)
        return NULL;
    const struct labels_entry *labels = trace_file_entry(
        &thread->import->trace, map_find(&thread->label_sets, path->root), TRACE_RECORD_LABELS);
    return labels->set;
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
    reader_take_hold(thread->import->reader);
    struct path path = {.frame = frames_intern_truncated(&thread->import->profile->frames)};
    reader_let_go(thread->import->reader);
    struct path_time time = {
        .parent = parent,
        .counting = thread->times[parent].counting,
        .detour_calls = ticks * thread->truncated_calls_per_tick,
        .timed_ns = ticks * trace_file_ns_per_tick(&thread->import->trace),
    };
    add_path(thread, path, time);
}

static uint32_t add_label_root(struct thread_import *thread, struct labels_entry *labels, trace_ref ref)
{
    reader_take_hold(thread->import->reader);
    import_label_set(thread->import, labels);
    reader_let_go(thread->import->reader);
    uint32_t added =
        add_path(thread, (struct path){.root = thread->count, .unused = true}, (struct path_time){0});
    if (thread_is_sampled(thread))
        thread->shares[added].owner = 0;
    map_intern(&thread->label_sets, added, ref);
    return added;
}

static uint64_t running_since(const struct path *path)
{
    struct slot slot;
    return read_slot(path->nodes, path->slot, &slot) ? slot.details.running_since : 0;
}

/* Returns its path, or MAP_ABSENT. */
static uint32_t add_slot(struct thread_import *thread, const struct node_block *block, uint32_t index,
                         const struct slot *slot)
{
    const struct nodes_entry *nodes = block->nodes;
    struct trace_file *trace = &thread->import->trace;
    struct labels_entry *labels =
        slot->node.parent ? NULL : trace_file_entry(trace, slot->node.function, TRACE_RECORD_LABELS);
    if (labels)
        return add_label_root(thread, labels, slot->node.function);
    const struct function_entry *function =
        trace_file_entry(trace, slot->node.function, TRACE_RECORD_FUNCTION);
    uint32_t parent = slot->node.parent ? find_path(thread, slot->node.parent) : 0;
    if (nodes->layout && nodes->own_parents[index])
        parent = block->paths[nodes->own_parents[index] - 1];
    if (!function || parent == MAP_ABSENT) {
        /* In a live trace, this node was made after what it refers to had been read. */
        if (!trace->in_flux)
            trace_file_note_damage(trace,
                                   nodes->offset + (nodes->layout ? 0 : node_offset(&nodes->record, index)));
        return MAP_ABSENT;
    }
    struct path path = {
        .nodes = nodes,
        .slot = index,
        .frame = thread->import->frames[function->entry.index],
        .is_zone = function->is_zone,
        .is_partly_counted = function->is_partly_counted,
        .has_truncated_callees = slot->details.truncated_ticks == TRACE_UNTIMED_TRUNCATION,
        .unused = true,
    };
    struct path_time time = time_of(thread, slot, parent);
    time.incomplete |= path.has_truncated_callees && !thread_is_sampled(thread);
    time.counting = nodes->layout ? BY_COUNTER : function->has_definition ? BY_TIMER : BY_HOOKS;
    uint32_t added = add_path(thread, path, time);
    if (!trace->since.path || !is_idle(slot))
        use_path(thread, added);
    thread->has_calls |= slot->node.entries > 0 || slot->details.adopted > 0;

    /* Suspended coroutines have open calls too, but their clocks are stopped. */
    uint32_t *open_child = &thread->paths[thread->times[added].parent].open_child;
    thread->paths[thread->times[added].parent].may_be_in_callee |= slot->undecided > 0;
    if (open_calls(slot) > slot->undecided &&
        (!*open_child || slot->details.running_since >= running_since(&thread->paths[*open_child])))
        *open_child = added;
    if (truncated_ticks(slot) > 0 && trace_file_is_timed(trace))
        add_truncated_leaf(thread, added, (double)truncated_ticks(slot));
    return added;
}

/* Returns the number of slots. */
static size_t list_blocks(struct thread_import *thread)
{
    size_t slots = 0;
    for (const struct nodes_entry *nodes = thread->entry->first_nodes; nodes; nodes = nodes->next) {
        slots += nodes->record.capacity;
        thread->block_count++;
    }
    thread->slot_paths = allocate(slots, sizeof(*thread->slot_paths));
    for (size_t i = 0; i < slots; i++)
        thread->slot_paths[i] = MAP_ABSENT;
    struct node_block *block = thread->blocks = allocate(thread->block_count, sizeof(*block));
    uint32_t *paths = thread->slot_paths;
    for (const struct nodes_entry *nodes = thread->entry->first_nodes; nodes; nodes = nodes->next) {
        *block++ = (struct node_block){nodes->offset + nodes->record.nodes_at, nodes, paths};
        paths += nodes->record.capacity;
    }
    return slots;
}

static void add_slots(struct thread_import *thread, bool of_blocks)
{
    struct slot slot;
    for (struct node_block *block = thread->blocks; block < thread->blocks + thread->block_count; block++)
        for (uint32_t i = 0; (block->nodes->layout != NULL) == of_blocks && i < block->nodes->record.capacity;
             i++)
            if (read_slot(block->nodes, i, &slot))
                block->paths[i] = add_slot(thread, block, i, &slot);
}

/* Only samples tell the time of truncated calls from that of their callers. A short path has too few, and
 * would keep all that its clock has measured. So its timed calls only count as a guess, except at the top
 * level, where no other clock bounds the guesses. */
static void demote_clocks_over_truncation(struct thread_import *thread)
{
    bool *is_over_truncation = allocate(thread->count, sizeof(*is_over_truncation));
    for (uint32_t i = thread->count - 1; i > 0; i--) {
        struct path_time *time = &thread->times[i];
        if (!is_over_truncation[i] && !thread->paths[i].has_truncated_callees)
            continue;
        is_over_truncation[time->parent] = true;
        if (time->parent == 0 || time->timed_calls == 0 || time->timed_ns >= TRACE_LONG_PATH_NS)
            continue;
        double calls = time->timed_calls + time->untimed_calls;
        time->sampled_mean_ns = timed_estimate(time, &(struct hook_costs){0}) / calls;
        time->untimed_calls = calls;
        time->timed_calls = time->timed_ns = time->timed_wait_ns = 0;
    }
    free(is_over_truncation);
}

/* Which top-level call is running, and which are suspended coroutines, is still for the clocks to tell. */
static void lead_to_open_call(struct thread_import *thread, uint32_t path)
{
    if (path != MAP_ABSENT && thread->entry->last_call == thread->import->trace.header.end_node) {
        thread->paths[path].open_child = 0;
        thread->paths[path].may_be_in_callee = false;
    }
    for (; path != MAP_ABSENT && thread->times[path].parent; path = thread->times[path].parent)
        thread->paths[thread->times[path].parent].open_child = path;
}

void read_paths(struct thread_import *thread)
{
    reader_let_go(thread->import->reader);
    size_t slots = 1 + list_blocks(thread);
    reserve_paths(thread, slots + slots / SLOTS_PER_SAMPLED_PATH);

    add_path(thread, (struct path){.tree_node = ROOT_NODE}, (struct path_time){0});
    /* A block's frames may lie under nodes that were made after it. */
    add_slots(thread, false);
    add_slots(thread, true);
    if (thread->entry->last_call)
        lead_to_open_call(thread, find_path(thread, thread->entry->last_call));
    if (thread_is_sampled(thread))
        demote_clocks_over_truncation(thread);
    reader_take_hold(thread->import->reader);
}

void thread_import_deinit(struct thread_import *thread)
{
    free(thread->paths);
    free(thread->times);
    free(thread->shares);
    free(thread->lines);
    free(thread->blocks);
    free(thread->slot_paths);
    map_deinit(&thread->site_paths);
    map_deinit(&thread->label_sets);
}
