/* Turns each thread's paths into a tree of the model. */
#include "post/read/recorded/heap/heap.h"
#include "post/read/recorded/paths/sites.h"
#include "post/read/recorded/timeline/timeline.h"
#include "post/read/recorded/trees/durations.h"
#include "post/read/recorded/trees/labels.h"
#include "post/read/recorded/trees/open_loops.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

/* How far above a fold to look for the functions of its recursion. */
enum { LONGEST_CYCLE = 256 };

static void record_counts(struct measures *measures, const struct slot *slot)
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

static void record_shares(struct measures *measures, const struct path_share *share, bool uninstrumented)
{
    measures_record(measures, METRIC_CPU_NS, share->self_cpu_ns);
    measures_record(measures, METRIC_BLOCKED_NS, share->self_blocked_ns);
    measures_record(measures, METRIC_PREEMPTED_NS, share->self_preempted_ns);
    measures_record(measures, METRIC_SAMPLES, whole_number(share->program.count));
    if (share->sizes.us) {
        measures_record(measures, METRIC_SAMPLE_US, share->sizes.us);
        measures_record(measures, METRIC_SAMPLE_US_SQUARED, share->sizes.us_squared);
    }
    measures->marks |= (share->self_sampled ? MARK_SELF_SAMPLED : 0) |
                       (share->total_sampled ? MARK_TOTAL_SAMPLED : 0) |
                       (uninstrumented ? MARK_UNINSTRUMENTED : 0);
}

static const struct hook_costs *costs_to_take_out(const struct trace_import *import)
{
    static const struct hook_costs no_costs;
    return import->reader->options.raw_times ? &no_costs : &import->costs;
}

static void measure_durations(const struct thread_import *thread, uint32_t index, const struct slot *slot,
                              const struct whole_paths *whole, struct measures *measures)
{
    const struct path_time *time = &thread->times[index];
    double own_calls = time->timed_calls + time->untimed_calls;
    struct duration_source source = {
        .histogram = &slot->details.histogram,
        .calls = own_calls + fmax((double)slot->details.adopted, 0),
        .running_ticks = running_ticks(thread, slot),
        .time = time,
        .ns_per_tick = trace_file_ns_per_tick(&thread->import->trace),
        .timed_inner_ns = costs_for(time, costs_to_take_out(thread->import)).timed_inner,
    };
    if (slot->details.histogram.split && whole->of_path) {
        source.calls = own_calls + (double)slot->details.adopted;
        source.time = &whole->times[whole->of_path[index]];
        source.shares_time = whole->calls[whole->of_path[index]] > 1;
    }
    if (cut_of(&thread->paths[index]).longest_unknown && (source.calls > 1 || source.shares_time))
        measures->marks |= MARK_LONGEST_ESTIMATED;
    measures->marks |= trace_durations_are_coarse(&source) ? MARK_COARSE_DURATIONS : 0;
    struct distribution *durations = trace_durations(&source);
    if (measures->durations) {
        distribution_merge(&measures->durations, durations);
        free(durations);
    } else {
        measures->durations = durations;
    }
    uint64_t sighted_ns = scale_number(thread->paths[index].sighted_ticks, source.ns_per_tick);
    if (sighted_ns && measures->durations)
        distribution_add(&measures->durations, least_number(sighted_ns, source.time->total_ns), 0);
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
    struct slot slot;
    bool counted = path->nodes && read_slot(path->nodes, path->slot, &slot);
    if (counted)
        record_counts(measures, &slot);
    measures->marks |= path->is_partly_counted ? MARK_UNINSTRUMENTED : 0;
    measures->marks |= path->hides_brief_calls ? MARK_HIDES_INLINED : 0;
    if (is_time_in_caller(thread, index))
        return;
    if (thread_is_sampled(thread))
        record_shares(measures, &thread->shares[index], path->is_uninstrumented);
    else if (!trace_file_is_timed(trace))
        return;
    measures_record(measures, METRIC_SELF_NS, time->self_ns);
    measures->marks |=
        (time->self_estimated ? MARK_SELF_ESTIMATED : 0) | (time->total_estimated ? MARK_TOTAL_ESTIMATED : 0);
    if (counted && trace_file_is_timed(trace) && !thread->import->reader->options.without_durations &&
        !leads_back_to_fold(thread, index, fold))
        measure_durations(thread, index, &slot, whole, measures);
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

static uint64_t take(struct measures *measures, enum metric metric, uint64_t wanted)
{
    uint64_t taken = wanted < measures->values[metric] ? wanted : measures->values[metric];
    measures->values[metric] -= taken;
    return taken;
}

static void split_off_line(const struct thread_import *thread, const struct line_tally *line,
                           struct tree *tree)
{
    const struct path_share *share = &thread->shares[line->path];
    uint32_t parent = thread->paths[line->path].tree_node;
    struct measures *function = &tree->nodes[parent].measures;
    double part = share->program.ns > 0 ? line->samples.ns / share->program.ns : 0;
    struct path_share taken = {
        .program.count = (double)take(function, METRIC_SAMPLES, whole_number(line->samples.count)),
        .sizes = {take(function, METRIC_SAMPLE_US, line->sizes.us),
                  take(function, METRIC_SAMPLE_US_SQUARED, line->sizes.us_squared)},
        .self_cpu_ns = take(function, METRIC_CPU_NS, whole_number((double)share->self_sampled_ns * part)),
        .self_sampled = true,
        .total_sampled = true,
    };
    take(function, METRIC_SELF_NS, taken.self_cpu_ns);
    if (!thread->import->reader->options.lines_rejoin)
        function->marks |= MARK_SELF_ESTIMATED;

    uint32_t child = tree_child(tree, parent, line->frame);
    struct measures *measures = &tree->nodes[child].measures;
    record_shares(measures, &taken, false);
    measures_record(measures, METRIC_SELF_NS, taken.self_cpu_ns);
    measures->marks |= MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
}

static struct thread *add_part(const struct thread_import *thread, const struct label_set *labels)
{
    const struct trace_import *import = thread->import;
    char name[TRACE_THREAD_NAME_SIZE + 1] = {0};
    memcpy(name, thread->record->name, TRACE_THREAD_NAME_SIZE);
    struct thread *part = profile_add_thread(import->profile, import->run, name, thread->record->tid);
    if (thread->record->thread_count > 1)
        part->thread_count = thread->record->thread_count;
    part->labels = labels;
    return part;
}

/* `parts` has a place for each root. */
static void build_trees(const struct thread_import *thread, struct thread **parts)
{
    for (uint32_t i = 1; i < thread->count; i++)
        if (!thread->paths[i].unused && !parts[thread->paths[i].root])
            parts[thread->paths[i].root] = add_part(thread, labels_of(thread, &thread->paths[i]));

    reader_let_go(thread->import->reader);
    struct whole_paths whole;
    whole_paths_init(&whole, thread, costs_to_take_out(thread->import));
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
        path->tree_node = tree_child(tree, thread->paths[parent].tree_node, path->frame);
        measure_path(thread, i, folds[i], &whole, &tree->nodes[path->tree_node].measures);
    }
    free(folds);
    whole_paths_deinit(&whole);
    reader_take_hold(thread->import->reader);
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
}

/* Returns its first part. */
static struct thread *build_thread(const struct thread_import *thread)
{
    struct thread **parts = allocate(thread->count, sizeof(struct thread *));
    struct thread *model = parts[0] = add_part(thread, NULL);
    if (!thread_has_labels(thread))
        tree_reserve(&model->tree, thread->count);
    build_trees(thread, parts);
    note_open_loops(thread, parts);
    charge_accounts(thread, parts);
    for (size_t i = 0; i < thread->line_count; i++)
        split_off_line(thread, &thread->lines[i], &parts[thread->paths[thread->lines[i].path].root]->tree);
    free(parts);
    if (thread->record->running)
        note_stack(thread, model);
    model->timeline = import_timeline(thread);
    return model;
}

static double calibrated_cost(const struct thread_import *thread, bool of_truncated_calls)
{
    double ns = 0;
    for (uint32_t i = 1; i < thread->count; i++)
        if ((thread->paths[i].nodes == NULL) == of_truncated_calls)
            ns += hook_cost_of(&thread->times[i], &thread->import->costs);
    return ns;
}

/* How long its threads lived, outside the runtime's pauses. */
static double lived_ns(const struct thread_import *thread)
{
    const struct trace_thread *record = thread->record;
    const struct trace_file *trace = &thread->import->trace;
    double end = (double)(record->running ? trace->end_ticks : record->last_ticks);
    double ticks = end - (double)record->start_ticks - (double)record->paused_ticks;
    return ticks * trace_file_ns_per_tick(trace) - record->vacant_us * 1e3;
}

/* A thread's CPU time outside the runtime's pauses. Their length cannot be taken from the CPU clock, since a
 * pause may wait, as for the disk. And that clock holds the time of switches, which perf's waits do too. */
static double running_ns(const struct thread_import *thread)
{
    const struct trace_thread *record = thread->record;
    double waited = (double)record->waited_ticks + (double)record->unplaced_wait_ticks;
    double ns = lived_ns(thread) - waited * trace_file_ns_per_tick(&thread->import->trace);
    return fmin((double)record->cpu_ns, fmax(ns, 0));
}

/* Without hooks, only the thread's CPU clock tells of time that yields no samples. One brief thread's
 * sample stands for others that got none, so what it has too much makes up for them. */
static void add_unsampled_time(const struct thread_import *thread, struct tree *tree,
                               double beyond_samples_ns)
{
    double missing_ns = beyond_samples_ns - thread->import->oversampled_ns;
    thread->import->oversampled_ns = fmax(-missing_ns, 0);
    uint64_t ns = whole_number(missing_ns);
    if (ns == 0)
        return;
    uint32_t frame =
        frames_intern_marker(&thread->import->profile->frames, FRAME_UNPLACED, "[kernel or not sampled]");
    uint32_t node = tree_child(tree, ROOT_NODE, frame);
    struct measures *measures = &tree->nodes[node].measures;
    record_shares(measures, &(struct path_share){.self_cpu_ns = ns}, false);
    measures_record(measures, METRIC_SELF_NS, ns);
    measures->marks |= MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
}

/* These two return the cost of the thread's hooks, without the calibrated cost of truncated calls. */
static double import_sampled_thread(struct thread_import *thread)
{
    struct trace_import *import = thread->import;
    read_sites(thread);
    struct share_settings settings = {
        .costs = import->costs,
        .period_ns = sample_period_ns(thread),
        .thread_ns = lived_ns(thread),
        .timed = trace_file_is_timed(&import->trace),
        .raw = import->reader->options.raw_times,
    };
    reader_let_go(import->reader);
    struct share_summary summary = estimate_shares(thread->times, thread->shares, thread->count, &settings);
    reader_take_hold(import->reader);
    import->sampled_threads_ns += (double)thread->times[0].total_ns;
    import->fallback_ns += summary.fallback_ns;
    double beyond_paths_ns = running_ns(thread) - summary.cpu_ns;
    import->placed_cpu_ns +=
        (double)thread->record->cpu_ns - (import->run->sampling.without_hooks ? 0 : beyond_paths_ns);
    if (thread->has_calls || thread->has_sites ||
        (import->run->sampling.without_hooks && thread->record->cpu_ns)) {
        struct thread *model = build_thread(thread);
        if (import->run->sampling.without_hooks)
            add_unsampled_time(thread, &model->tree, beyond_paths_ns);
        for (struct thread *part = model; part; part = thread_next_part(part))
            part->sample_ns = whole_number(settings.period_ns);
    }
    return summary.hooks_ns + summary.hooks_preempted_ns - calibrated_cost(thread, true);
}

static double import_unsampled_thread(struct thread_import *thread)
{
    if (thread->has_calls) {
        reader_let_go(thread->import->reader);
        estimate_times(thread->times, thread->count, costs_to_take_out(thread->import));
        reader_take_hold(thread->import->reader);
        build_thread(thread);
        thread->import->placed_cpu_ns += (double)thread->times[0].total_ns;
    }
    return calibrated_cost(thread, false);
}

static bool may_be_in_truncated_call(const struct thread_import *thread)
{
    struct slot slot;
    for (const struct path *path = thread->paths; path < thread->paths + thread->count; path++)
        if (path->nodes && (!path->open_child || thread->entry->has_folds) &&
            read_slot(path->nodes, path->slot, &slot) && slot.details.truncated_ticks && open_calls(&slot))
            return true;
    return false;
}

/* Returns the profiler's cost in this thread, without that of truncated calls. */
static double import_thread(struct trace_import *import, const struct thread_entry *entry,
                            double truncated_calls_per_tick)
{
    struct thread_import thread = {import, entry, &entry->record,
                                   .truncated_calls_per_tick = truncated_calls_per_tick};
    read_paths(&thread);
    import->has_lost_track |= entry->record.flags & TRACE_THREAD_LOST_TRACK;
    import->may_be_in_truncated_call |= import->run->truncated_calls && may_be_in_truncated_call(&thread);
    use_allocating_paths(&thread);
    read_sightings(&thread);
    double paused_ns = fmax((double)entry->record.paused_ticks - (double)entry->record.unrecorded_ticks, 0) *
                       trace_file_ns_per_tick(&import->trace);
    double hooks_ns =
        thread_is_sampled(&thread) ? import_sampled_thread(&thread) : import_unsampled_thread(&thread);
    thread_import_deinit(&thread);
    return paused_ns + hooks_ns;
}

static double all_truncated_ticks(const struct trace_file *trace)
{
    double ticks = 0;
    struct slot slot;
    for (const struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next)
        for (const struct nodes_entry *nodes = thread->first_nodes; nodes; nodes = nodes->next)
            for (uint32_t i = 0; i < nodes->record.capacity; i++)
                ticks += read_slot(nodes, i, &slot) ? (double)truncated_ticks(&slot) : 0;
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
        /* The pass counts few of the truncated calls that a jump leaves. */
        if (function->has_definition && !import->trace.in_flux && !import->may_be_in_truncated_call)
            slot.details.jumps += open_calls(&slot);
        else if (function->has_definition && import->has_lost_track)
            slot.undecided = open_calls(&slot);
        uint32_t node = tree_child(&thread->tree, root, import->frames[function->entry.index]);
        record_counts(&thread->tree.nodes[node].measures, &slot);
    }
}

void import_threads(struct trace_import *import)
{
    struct run *run = import->run;
    double truncated_calls = (double)run->truncated_calls;
    double ticks = truncated_calls > 0 ? all_truncated_ticks(&import->trace) : 0;
    /* Unless they were timed, samples have seen what they cost. */
    bool is_cost_sampled = ticks == 0 && import->trace.header.sample_hz;
    double overhead_ns = is_cost_sampled ? 0 : truncated_calls * usual_costs(import).detour;
    for (const struct thread_entry *thread = import->trace.threads.first; thread; thread = thread->entry.next)
        overhead_ns += import_thread(import, thread, ticks > 0 ? truncated_calls / ticks : 0);
    if (run->truncated_calls > 0)
        import_truncated_calls(import);
    else if (import->trace.header.flags & TRACE_FLAG_FOLDED_EARLY)
        profile_notice(import->profile, NOTICE_HINT,
                       "%s: recursion was folded early, to stay within the budget. Raise IFLAME_MAX_SIZE to "
                       "keep more levels.",
                       import->trace.path);
    run->knows_overhead =
        import->costs.counted > 0 || import->costs.timed > 0 || run->sampling.profiler_ns > 0;
    run->overhead_ns = run->knows_overhead ? whole_number(overhead_ns) : 0;
}
