/* Builds a thread's trees from its paths. */
#include "post/read/recorded/call_sites/site_trees.h"
#include "post/read/recorded/heap/heap.h"
#include "post/read/recorded/locks/locks.h"
#include "post/read/recorded/paths/history.h"
#include "post/read/recorded/timeline/timeline.h"
#include "post/read/recorded/trees/trees.h"

#include <stdlib.h>

/* How far above a fold to look for the functions of its recursion. */
enum { LONGEST_CYCLE = 256 };

void record_counts(struct measures *measures, const struct slot *slot)
{
    measures_record(measures, METRIC_CALLS, slot->node.entries);
    measures_record(measures, METRIC_RETURNS, slot->node.exits);
    measures_record(measures, METRIC_JUMPS, slot->details.jumps);
    uint64_t undecided = least_number(slot->undecided, open_calls(slot));
    measures_record(measures, METRIC_OPEN, open_calls(slot) - undecided);
    if (undecided)
        measures_record(measures, METRIC_UNDECIDED, undecided);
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

static void record_shares(struct measures *measures, const struct path_share *share)
{
    measures_record(measures, METRIC_CPU_NS, share->self_cpu_ns);
    measures_record(measures, METRIC_BLOCKED_NS, share->self_blocked_ns);
    measures_record(measures, METRIC_PREEMPTED_NS, share->self_preempted_ns);
    measures_record(measures, METRIC_SAMPLES, whole_number(share->program.count));
    if (share->sizes.us) {
        measures_record(measures, METRIC_SAMPLE_US, share->sizes.us);
        measures_record(measures, METRIC_SAMPLE_US_SQUARED, share->sizes.us_squared);
    }
    measures->marks |=
        (share->self_sampled ? MARK_SELF_SAMPLED : 0) | (share->total_sampled ? MARK_TOTAL_SAMPLED : 0);
}

const struct hook_costs *costs_to_take_out(const struct trace_import *import)
{
    static const struct hook_costs no_costs;
    return import->reader->options.raw_times ? &no_costs : &import->costs;
}

void add_estimated_leaf(struct tree *tree, uint32_t parent, uint32_t frame, const struct path_share *share)
{
    uint32_t child = tree_child(tree, parent, frame);
    struct measures *measures = &tree->nodes[child].measures;
    record_shares(measures, share);
    measures_record(measures, METRIC_SELF_NS, share->self_cpu_ns);
    measures->marks |= MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
}

/* A path without a timer has only samples to tell its time, which otherwise stays in its caller. */
static bool is_time_in_caller(const struct thread_import *thread, uint32_t index)
{
    if (thread->times[index].counting != BY_COUNTER || thread->times[index].total_ns > 0)
        return false;
    return !thread_is_sampled(thread) || thread->paths[index].hides_brief_calls;
}

/* `fold` is the nearest path above this one that has folded calls, or 0. */
static void measure_path(const struct thread_import *thread, uint32_t index, uint32_t fold,
                         const struct whole_paths *whole, struct measures *measures)
{
    const struct path *path = &thread->paths[index];
    const struct path_time *time = &thread->times[index];
    const struct trace_file *trace = &thread->import->trace;
    const struct slot slot = path->slot ? unpack_slot(path->slot) : (struct slot){0};
    uint32_t kind = path->construct ? path->construct->record.kind : TRACE_CONSTRUCT_KINDS;
    bool has_whole_calls =
        !path->runs_tasks && kind != TRACE_CONSTRUCT_TASK_START && kind != TRACE_CONSTRUCT_TASK_REST;
    if (path->slot)
        record_counts(measures, kind == TRACE_CONSTRUCT_TASK_REST ? &(struct slot){0} : &slot);
    measures->marks |= path->is_partly_counted || path->is_uninstrumented ? MARK_UNINSTRUMENTED : 0;
    measures->marks |= path->hides_brief_calls ? MARK_HIDES_INLINED : 0;
    if (is_time_in_caller(thread, index))
        return;
    if (thread_is_sampled(thread))
        record_shares(measures, &thread->shares[index]);
    else if (!trace_is_timed(trace))
        return;
    measures_record(measures, METRIC_SELF_NS, time->self_ns);
    measures->marks |=
        (time->self_estimated ? MARK_SELF_ESTIMATED : 0) | (time->total_estimated ? MARK_TOTAL_ESTIMATED : 0);
    if (path->slot && has_whole_calls && trace_is_timed(trace) &&
        !thread->import->reader->options.without_durations && !leads_back_to_fold(thread, index, fold))
        record_durations(thread, index, &slot, whole, measures);
}

static void note_stack(const struct thread_import *thread, struct thread **parts)
{
    uint32_t innermost = innermost_open_path(thread);
    while (innermost && thread->paths[innermost].unused)
        innermost = thread->times[innermost].parent;
    const struct path *path = &thread->paths[innermost];
    const struct node *nodes = parts[path->root]->tree.nodes;
    uint32_t depth = 0;
    for (uint32_t at = path->tree_node; at != ROOT_NODE; at = nodes[at].parent)
        depth++;
    uint32_t *stack = arena_allocate(&thread->import->profile->arena, depth, sizeof(*stack));
    parts[0]->stack = stack;
    parts[0]->stack_depth = depth;
    for (uint32_t at = path->tree_node; at != ROOT_NODE; at = nodes[at].parent)
        stack[--depth] = nodes[at].frame;
}

/* A thread's first part has its stack, but the calls may be open under any of its labels. */
static void mark_last_seen(struct thread *thread)
{
    for (struct thread *part = thread; thread->stack_depth && part; part = thread_next_part(part)) {
        uint32_t node = ROOT_NODE;
        for (uint32_t i = 0; i < thread->stack_depth && (i == 0 || node != ROOT_NODE); i++)
            node = tree_find_child(&part->tree, node, thread->stack[i]);
        if (part->tree.nodes[node].measures.values[METRIC_OPEN])
            part->tree.nodes[node].measures.marks |= MARK_LAST_SEEN;
    }
}

static uint64_t take(struct measures *measures, enum metric metric, uint64_t wanted)
{
    uint64_t taken = least_number(wanted, measures->values[metric]);
    measures->values[metric] -= taken;
    return taken;
}

/* Moves some of a function's samples, and the time that they stand for, to a child for their source line. */
static void split_off_line(const struct thread_import *thread, const struct line_tally *line,
                           struct tree *tree)
{
    const struct path_share *share = &thread->shares[line->path];
    uint32_t parent = thread->paths[line->path].tree_node;
    struct measures *function = &tree->nodes[parent].measures;
    double part = share->program.ns > 0 ? line->samples.ns / share->program.ns : 0;
    struct path_share taken = {
        .program.count = (double)take(function, METRIC_SAMPLES, whole_number(line->samples.count)),
        .sizes = {take(function, METRIC_SAMPLE_US, sample_sizes_of(line->samples).us),
                  take(function, METRIC_SAMPLE_US_SQUARED, sample_sizes_of(line->samples).us_squared)},
        .self_cpu_ns = take(function, METRIC_CPU_NS, whole_number((double)share->self_sampled_ns * part)),
        .self_sampled = true,
        .total_sampled = true,
    };
    take(function, METRIC_SELF_NS, taken.self_cpu_ns);
    if (!thread->import->reader->options.lines_are_added_back)
        function->marks |= MARK_SELF_ESTIMATED;
    add_estimated_leaf(tree, parent, line->frame, &taken);
}

static void split_off_wait(const struct thread_import *thread, const struct line_tally *line,
                           struct tree *tree)
{
    const struct path_share *share = &thread->shares[line->path];
    uint32_t parent = thread->paths[line->path].tree_node;
    uint32_t child = tree_child(tree, parent, line->frame);
    struct measures *callee = &tree->nodes[parent].measures;
    uint64_t ns = take(callee, METRIC_BLOCKED_NS,
                       whole_number((double)share->self_blocked_ns * line->blocked_ns / share->blocked_ns));
    record_shares(&tree->nodes[child].measures, &(struct path_share){.self_blocked_ns = ns});
    measures_record(&tree->nodes[child].measures, METRIC_SELF_NS, take(callee, METRIC_SELF_NS, ns));
}

static struct thread *add_part(const struct thread_import *thread, const struct label_set *labels)
{
    const struct trace_import *import = thread->import;
    char name[TRACE_THREAD_NAME_SIZE + 1] = {0};
    memcpy(name, thread->record->name, TRACE_THREAD_NAME_SIZE);
    struct thread *part = profile_add_thread(import->profile, import->run, name, thread->record->tid);
    if (thread->record->thread_count > 1)
        part->thread_count = thread->record->thread_count;
    part->team_number = thread->record->team_number;
    part->labels = labels;
    return part;
}

/* `parts` has a place for each root. */
static void build_trees(struct thread_import *thread, struct thread **parts)
{
    for (uint32_t i = 1; i < thread->count; i++)
        if (!thread->paths[i].unused && !parts[thread->paths[i].root])
            parts[thread->paths[i].root] = add_part(thread, labels_of(thread, &thread->paths[i]));

    reader_unlock(thread->import->reader);
    struct whole_paths whole = add_up_whole_paths(thread);
    uint32_t *folds = allocate(thread->count, sizeof(*folds));
    for (uint32_t i = 1; i < thread->count; i++) {
        struct path *path = &thread->paths[i];
        uint32_t parent = thread->times[i].parent;
        if (path->unused)
            continue;
        struct tree *tree = &parts[path->root]->tree;
        folds[i] = thread->times[parent].detour_calls > 0 ? parent : folds[parent];
        path->hides_brief_calls |=
            thread->times[i].counting == BY_COUNTER && thread->paths[parent].hides_brief_calls;
        uint32_t above =
            has_origin(path) ? add_origin_nodes(thread, path, tree) : thread->paths[parent].tree_node;
        path->tree_node = tree_child(tree, above, path->frame);
        measure_path(thread, i, folds[i], &whole, &tree->nodes[path->tree_node].measures);
    }
    free(folds);
    free(whole.of_path);
    free(whole.times);
    reader_lock(thread->import->reader);
}

static void charge_accounts(const struct thread_import *thread, struct thread **parts)
{
    for (const struct account_entry *account = thread->entry->accounts; account; account = account->next) {
        if (!account_is_wanted(thread->import, account))
            continue;
        const struct path *path = &thread->paths[path_of_account(thread, account)];
        if (!parts[path->root])
            parts[path->root] = add_part(thread, labels_of(thread, path));
        charge_account(thread->import, account, &parts[path->root]->tree, path->tree_node);
    }
    for (const struct lock_account_entry *account = thread->entry->lock_accounts; account;
         account = account->next_of_thread) {
        const struct path *path = &thread->paths[path_of_lock_account(thread, account)];
        if (!parts[path->root])
            parts[path->root] = add_part(thread, labels_of(thread, path));
        charge_lock_account(thread, account, parts[path->root]);
    }
}

struct thread *build_thread(struct thread_import *thread)
{
    SCOPED_FREE struct thread **parts = allocate(thread->count, sizeof(struct thread *));
    struct thread *model = parts[0] = add_part(thread, NULL);
    if (thread->label_sets.count == 0)
        tree_reserve(&model->tree, thread->count);
    build_trees(thread, parts);
    note_open_loops(thread, parts);
    charge_accounts(thread, parts);
    add_library_calls(thread, parts);
    for (size_t i = 0; i < thread->line_count; i++) {
        const struct line_tally *line = &thread->lines[i];
        (line->blocked_ns > 0 ? split_off_wait
                              : split_off_line)(thread, line, &parts[thread->paths[line->path].root]->tree);
    }
    store_spells(thread, parts);
    if (thread->record->running)
        note_stack(thread, parts);
    note_creator(thread, model);
    if (thread->import->run->end_unknown)
        mark_last_seen(model);
    model->timeline = import_timeline(thread);
    if (thread->import->reader->options.site_trees && thread->import->trace.call_count)
        build_site_trees(thread, parts);
    return model;
}
