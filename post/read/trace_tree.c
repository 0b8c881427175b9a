/* Turns each thread's nodes into a tree of the model. */
#include "post/read/trace.h"
#include "post/read/trace_durations.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

/* How far above a fold to look for the functions of its recursion. */
enum { LONGEST_CYCLE = 256 };

/* A node that is in use, or the `[truncated]` leaf of one. */
struct path {
    const struct nodes_entry *nodes; /* NULL for such a leaf */
    uint32_t slot;
    uint32_t frame;
    uint32_t tree_node;
    uint32_t open_child; /* the one that the thread was in, or 0 */
    uint64_t running_since;
};

struct thread_import {
    struct trace_import *import;
    const struct trace_thread *record;
    double truncated_calls_per_tick;
    struct path *paths;      /* path 0 is the root */
    struct path_time *times; /* for each path */
    uint32_t count;
    size_t path_capacity, time_capacity;
    struct map by_ref;
    bool has_calls;
};

struct slot {
    struct trace_node node;
    struct trace_node_details details;
};

static uint64_t node_offset(const struct trace_nodes *record, uint32_t index)
{
    return record->nodes_at + (uint64_t)index * record->node_stride;
}

static bool read_slot(const struct nodes_entry *nodes, uint32_t index, struct slot *slot)
{
    const struct trace_nodes *record = &nodes->record;
    uint64_t details_at = record->details_at + (uint64_t)index * record->details_stride;
    uint64_t node_at = record->nodes_at + (uint64_t)index * sizeof(slot->node);
    return cursor_peek(nodes->bytes, node_at, &slot->node, sizeof(slot->node)) && slot->node.function != 0 &&
           cursor_peek(nodes->bytes, details_at, &slot->details, sizeof(slot->details));
}

/* The counters of a live or killed process can be a little out of step. */
static uint64_t less(uint64_t value, uint64_t taken)
{
    return value > taken ? value - taken : 0;
}

static uint64_t open_calls(const struct slot *slot)
{
    int64_t adopted = slot->details.adopted;
    uint64_t begun = adopted < 0 ? less(slot->node.entries, 0 - (uint64_t)adopted)
                                 : saturating_add(slot->node.entries, (uint64_t)adopted);
    return less(less(begun, slot->node.exits), slot->details.jumps);
}

static uint64_t running_ticks(const struct thread_import *thread, const struct slot *slot)
{
    const struct trace_file *trace = &thread->import->trace;
    if (slot->details.running_since == 0)
        return 0;
    uint64_t end = thread->record->running ? trace->end_ticks : thread->record->last_ticks;
    uint64_t ticks = less(less(end, thread->record->paused_ticks), slot->details.running_since);
    uint64_t whole_run = trace->end_ticks - trace->header.start_ticks;
    return ticks < whole_run ? ticks : whole_run;
}

static struct path_time time_of(const struct thread_import *thread, const struct slot *slot, uint32_t parent)
{
    const struct trace_node_details *details = &slot->details;
    double ns_per_tick = trace_file_ns_per_tick(&thread->import->trace);
    uint64_t outer_calls = less(slot->node.entries, details->folded);
    uint64_t timed_calls = details->timed_calls < outer_calls ? details->timed_calls : outer_calls;
    bool end_unknown =
        thread->import->trace.header.state == TRACE_STATE_RUNNING && details->running_since != 0;
    bool adopted_untimed = details->adopted > 0 && details->timed_ticks == 0 && details->running_since == 0;
    return (struct path_time){
        .parent = parent,
        .incomplete = end_unknown || adopted_untimed,
        .timed_calls = (double)timed_calls,
        .untimed_calls = (double)(outer_calls - timed_calls),
        .detour_calls = (double)(slot->node.entries - outer_calls),
        .timed_ns = ((double)details->timed_ticks + (double)running_ticks(thread, slot)) * ns_per_tick,
        .sampled_mean_ns = details->estimated_calls ? (double)details->estimated_ticks /
                                                          (double)details->estimated_calls * ns_per_tick
                                                    : -1,
    };
}

static uint32_t add_path(struct thread_import *thread, struct path path, struct path_time time)
{
    thread->paths = grow(thread->paths, &thread->path_capacity, thread->count + 1, sizeof(path));
    thread->times = grow(thread->times, &thread->time_capacity, thread->count + 1, sizeof(time));
    thread->paths[thread->count] = path;
    thread->times[thread->count] = time;
    return thread->count++;
}

static void add_truncated_leaf(struct thread_import *thread, uint32_t parent, double ticks)
{
    struct path path = {.frame = frames_intern_truncated(&thread->import->profile->frames)};
    struct path_time time = {
        .parent = parent,
        .detour_calls = ticks * thread->truncated_calls_per_tick,
        .timed_ns = ticks * trace_file_ns_per_tick(&thread->import->trace),
    };
    add_path(thread, path, time);
}

static void add_slot(struct thread_import *thread, const struct nodes_entry *nodes, uint32_t index,
                     const struct slot *slot)
{
    struct trace_file *trace = &thread->import->trace;
    uint64_t offset = nodes->offset + node_offset(&nodes->record, index);
    const struct function_entry *function =
        trace_file_entry(trace, slot->node.function, TRACE_RECORD_FUNCTION);
    uint32_t parent = slot->node.parent ? map_find(&thread->by_ref, slot->node.parent) : 0;
    if (!function || parent == MAP_ABSENT) {
        /* In a live trace, this node was made after what it refers to had been read. */
        if (!trace->live)
            trace_file_note_damage(trace, offset);
        return;
    }
    struct path path = {
        .nodes = nodes,
        .slot = index,
        .frame = thread->import->frames[function->entry.index],
        .running_since = slot->details.running_since,
    };
    uint32_t added = add_path(thread, path, time_of(thread, slot, parent));
    map_intern(&thread->by_ref, offset / TRACE_ALIGNMENT, added);
    thread->has_calls |= slot->node.entries > 0 || slot->details.adopted > 0;

    /* Suspended coroutines have open calls too, but their clocks are stopped. */
    uint32_t *open_child = &thread->paths[parent].open_child;
    if (open_calls(slot) > 0 &&
        (!*open_child || path.running_since >= thread->paths[*open_child].running_since))
        *open_child = added;
    if (slot->details.truncated_ticks > 0 && trace_file_is_timed(trace))
        add_truncated_leaf(thread, added, (double)slot->details.truncated_ticks);
}

static void record_counts(struct measures *measures, const struct slot *slot)
{
    measures_record(measures, METRIC_CALLS, slot->node.entries);
    measures_record(measures, METRIC_RETURNS, slot->node.exits);
    measures_record(measures, METRIC_JUMPS, slot->details.jumps);
    measures_record(measures, METRIC_OPEN, open_calls(slot));
    measures_record(measures, METRIC_FOLDED, slot->details.folded);
}

/* A call's clock stops while it calls back into the fold above it, so the time of a function that is
 * part of the recursion is not that of its whole calls. */
static bool leads_back_to_fold(const struct thread_import *thread, uint32_t index, uint32_t fold)
{
    for (uint32_t at = fold, steps = 0; at && steps < LONGEST_CYCLE; at = thread->times[at].parent, steps++)
        if (thread->paths[at].frame == thread->paths[index].frame)
            return true;
    return false;
}

/* `fold` is the nearest path above this one that has folded calls, or 0. */
static void measure_path(const struct thread_import *thread, uint32_t index, uint32_t fold,
                         const struct hook_costs *costs, struct measures *measures)
{
    const struct path *path = &thread->paths[index];
    const struct path_time *time = &thread->times[index];
    const struct trace_file *trace = &thread->import->trace;
    struct slot slot;
    bool counted = path->nodes && read_slot(path->nodes, path->slot, &slot);
    if (counted)
        record_counts(measures, &slot);
    if (!trace_file_is_timed(trace))
        return;
    measures_record(measures, METRIC_SELF_NS, time->self_ns);
    measures->marks |=
        (time->self_estimated ? MARK_SELF_ESTIMATED : 0) | (time->total_estimated ? MARK_TOTAL_ESTIMATED : 0);
    if (!counted || leads_back_to_fold(thread, index, fold))
        return;
    struct duration_source source = {
        .histogram = &slot.details.histogram,
        .calls = time->timed_calls + time->untimed_calls + fmax((double)slot.details.adopted, 0),
        .running_ticks = running_ticks(thread, &slot),
        .time = time,
        .ns_per_tick = trace_file_ns_per_tick(trace),
        .timed_inner_ns = costs->timed_inner,
    };
    measures->marks |= trace_durations_are_coarse(&source) ? MARK_COARSE_DURATIONS : 0;
    struct distribution *durations = trace_durations(&source);
    distribution_merge(&measures->durations, durations);
    free(durations);
}

static void note_stack(const struct thread_import *thread, struct thread *model)
{
    uint32_t depth = 0;
    for (uint32_t at = thread->paths[0].open_child; at; at = thread->paths[at].open_child)
        depth++;
    uint32_t *stack = arena_allocate(&thread->import->profile->arena, depth, sizeof(*stack));
    for (uint32_t at = thread->paths[0].open_child; at; at = thread->paths[at].open_child)
        stack[model->stack_depth++] = thread->paths[at].frame;
    model->stack = stack;
}

static void build_thread(struct thread_import *thread)
{
    static const struct hook_costs no_costs;
    const struct trace_import *import = thread->import;
    const struct hook_costs *costs = import->reader->options.raw_times ? &no_costs : &import->costs;
    estimate_times(thread->times, thread->count, costs);

    char name[TRACE_THREAD_NAME_SIZE + 1] = {0};
    memcpy(name, thread->record->name, TRACE_THREAD_NAME_SIZE);
    struct thread *model = profile_add_thread(import->profile, import->run, name, thread->record->tid);
    if (thread->record->thread_count > 1)
        model->thread_count = thread->record->thread_count;
    uint32_t *folds = allocate(thread->count, sizeof(*folds));
    for (uint32_t i = 1; i < thread->count; i++) {
        struct path *path = &thread->paths[i];
        uint32_t parent = thread->times[i].parent;
        folds[i] = thread->times[parent].detour_calls > 0 ? parent : folds[parent];
        path->tree_node = tree_child(&model->tree, thread->paths[parent].tree_node, path->frame);
        measure_path(thread, i, folds[i], costs, &model->tree.nodes[path->tree_node].measures);
    }
    free(folds);
    if (thread->record->running)
        note_stack(thread, model);
}

/* Returns the profiler's cost in this thread, without that of truncated calls. */
static double import_thread(struct trace_import *import, const struct thread_entry *entry,
                            double truncated_calls_per_tick)
{
    struct thread_import thread = {import, &entry->record,
                                   .truncated_calls_per_tick = truncated_calls_per_tick};
    add_path(&thread, (struct path){.tree_node = ROOT_NODE}, (struct path_time){0});
    struct slot slot;
    for (const struct nodes_entry *nodes = entry->first_nodes; nodes; nodes = nodes->next)
        for (uint32_t i = 0; i < nodes->record.capacity; i++)
            if (read_slot(nodes, i, &slot))
                add_slot(&thread, nodes, i, &slot);
    map_deinit(&thread.by_ref);
    if (thread.has_calls)
        build_thread(&thread);

    double overhead_ns = (double)entry->record.paused_ticks * trace_file_ns_per_tick(&import->trace);
    for (uint32_t i = 1; i < thread.count; i++)
        overhead_ns += thread.paths[i].nodes ? hook_cost_of(&thread.times[i], &import->costs) : 0;
    free(thread.paths);
    free(thread.times);
    return overhead_ns;
}

static double all_truncated_ticks(const struct trace_file *trace)
{
    double ticks = 0;
    struct slot slot;
    for (const struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next)
        for (const struct nodes_entry *nodes = thread->first_nodes; nodes; nodes = nodes->next)
            for (uint32_t i = 0; i < nodes->record.capacity; i++)
                ticks += read_slot(nodes, i, &slot) ? (double)slot.details.truncated_ticks : 0;
    return ticks;
}

static void import_truncated_calls(const struct trace_import *import)
{
    struct thread *thread = profile_add_thread(import->profile, import->run, "[truncated]", 0);
    thread->thread_count = 0;
    uint32_t root = tree_child(&thread->tree, ROOT_NODE, frames_intern_truncated(&import->profile->frames));
    for (const struct function_entry *function = import->trace.functions.first; function;
         function = function->entry.next) {
        const struct trace_function *record = &function->record;
        if (record->truncated_entries == 0)
            continue;
        struct slot slot = {
            .node = {.entries = record->truncated_entries, .exits = record->truncated_exits},
            .details = {.jumps = record->truncated_jumps},
        };
        uint32_t node = tree_child(&thread->tree, root, import->frames[function->entry.index]);
        record_counts(&thread->tree.nodes[node].measures, &slot);
    }
}

void import_threads(struct trace_import *import)
{
    struct run *run = import->run;
    double truncated_calls = (double)run->truncated_calls;
    double truncated_ticks = truncated_calls > 0 ? all_truncated_ticks(&import->trace) : 0;
    double overhead_ns = truncated_calls * import->costs.detour;
    for (const struct thread_entry *thread = import->trace.threads.first; thread; thread = thread->entry.next)
        overhead_ns +=
            import_thread(import, thread, truncated_ticks > 0 ? truncated_calls / truncated_ticks : 0);
    if (run->truncated_calls > 0)
        import_truncated_calls(import);
    run->knows_overhead = import->costs.counted > 0 || import->costs.timed > 0;
    run->overhead_ns = run->knows_overhead ? whole_number(overhead_ns) : 0;
}
