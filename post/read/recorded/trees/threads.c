/* Takes each thread through the steps from its nodes to its trees, and adds up what the profiler cost. */
#include "post/read/recorded/heap/heap.h"
#include "post/read/recorded/locks/locks.h"
#include "post/read/recorded/paths/paths.h"
#include "post/read/recorded/run/run.h"
#include "post/read/recorded/trees/trees.h"

#include <math.h>

/* For a thread with no samples, in a trace that does not give its rate. */
enum { USUAL_PERIOD_NS = 1000000 };

/* What is carried from each thread to the next. */
struct all_threads {
    double truncated_calls_per_tick;
    double overhead_ns;
    double oversampled_ns;         /* without hooks: how far their samples have exceeded their CPU time */
    bool may_be_in_truncated_call; /* some thread or coroutine, at the end */
    bool has_lost_track;           /* some thread; see TRACE_THREAD_LOST_TRACK */
};

static double calibrated_cost(const struct thread_import *thread, bool of_truncated_calls)
{
    double ns = 0;
    for (uint32_t i = 1; i < thread->count; i++)
        if ((thread->paths[i].slot == NULL) == of_truncated_calls)
            ns += hook_cost_of(&thread->times[i], &thread->import->costs);
    return ns;
}

/* How long its threads lived, by their own clock, which stops for bookkeeping and for pauses. */
static double lived_ns(const struct thread_import *thread)
{
    const struct trace_thread *record = thread->record;
    const struct trace_file *trace = &thread->import->trace;
    double end = (double)thread_end_ticks(trace, thread->entry);
    double ticks = end - (double)record->start_ticks - (double)record->stopped_ticks;
    return ticks * ns_per_tick(trace) - record->vacant_us * 1e3;
}

/* A thread's CPU time while its own clock ran. The length of the stops cannot be taken from the CPU clock,
 * since bookkeeping may wait, as for the disk. And that clock holds the time of switches, which perf's waits
 * do too. */
static double running_ns(const struct thread_import *thread)
{
    const struct trace_thread *record = thread->record;
    double waited = (double)record->waited_ticks + (double)record->unplaced_wait_ticks;
    double ns = lived_ns(thread) - waited * ns_per_tick(&thread->import->trace);
    return fmin((double)record->cpu_ns, fmax(ns, 0));
}

/* Without hooks, only the thread's CPU clock tells of time that yields no samples. One brief thread's
 * sample stands for others that got none, so what it has too much makes up for them. */
static void add_unsampled_time(const struct thread_import *thread, struct tree *tree,
                               double beyond_samples_ns, struct all_threads *all)
{
    double missing_ns = beyond_samples_ns - all->oversampled_ns;
    all->oversampled_ns = fmax(-missing_ns, 0);
    uint64_t ns = whole_number(missing_ns);
    if (ns == 0)
        return;
    uint32_t frame =
        frames_intern_marker(&thread->import->profile->frames, FRAME_UNPLACED, "[kernel or not sampled]");
    add_estimated_leaf(tree, ROOT_NODE, frame, &(struct path_share){.self_cpu_ns = ns});
}

/* These two return the cost of the thread's hooks, without the calibrated cost of truncated calls. */
static double import_sampled_thread(struct thread_import *thread, struct all_threads *all)
{
    struct trace_import *import = thread->import;
    read_sites(thread);
    uint32_t hz = import->trace.header.sample_hz;
    struct share_settings settings = {
        .costs = import->costs,
        .period_ns = mean_sample_ns(thread->shares, thread->count, hz ? 1e9 / hz : USUAL_PERIOD_NS),
        .thread_ns = lived_ns(thread),
        .long_path_ns = TRACE_LONG_PATH_NS,
        .timed = trace_is_timed(&import->trace),
        .raw = import->reader->options.raw_times,
    };
    reader_unlock(import->reader);
    struct share_summary summary = estimate_shares(thread->times, thread->shares, thread->count, &settings);
    reader_lock(import->reader);
    import->sampled_threads_ns += (double)thread->times[0].total_ns;
    import->fallback_ns += summary.fallback_ns;
    double beyond_paths_ns = running_ns(thread) - summary.cpu_ns;
    import->placed_cpu_ns +=
        (double)thread->record->cpu_ns - (import->run->sampling.without_hooks ? 0 : beyond_paths_ns);
    if (thread->has_calls || thread->has_sites ||
        (import->run->sampling.without_hooks && thread->record->cpu_ns)) {
        struct thread *model = build_thread(thread);
        if (import->run->sampling.without_hooks)
            add_unsampled_time(thread, &model->tree, beyond_paths_ns, all);
        for (struct thread *part = model; part; part = thread_next_part(part))
            part->sample_ns = whole_number(settings.period_ns);
    }
    return summary.hooks_ns + summary.hooks_preempted_ns - calibrated_cost(thread, true);
}

static double import_unsampled_thread(struct thread_import *thread)
{
    if (thread->has_calls) {
        reader_unlock(thread->import->reader);
        estimate_times(thread->times, thread->count, costs_to_take_out(thread->import));
        reader_lock(thread->import->reader);
        build_thread(thread);
        thread->import->placed_cpu_ns += (double)thread->times[0].total_ns;
    }
    return calibrated_cost(thread, false);
}

static bool may_be_in_truncated_call(const struct thread_import *thread)
{
    for (const struct path *path = thread->paths; path < thread->paths + thread->count; path++) {
        if (!path->slot || (path->open_child && !thread->entry->has_folds))
            continue;
        const struct slot slot = unpack_slot(path->slot);
        if (slot.details.truncated_ticks && open_calls(&slot))
            return true;
    }
    return false;
}

static void import_thread(struct trace_import *import, const struct thread_entry *entry,
                          struct all_threads *all)
{
    SCOPED(thread_import_deinit)
    struct thread_import thread = {import, entry, &entry->record,
                                   .truncated_calls_per_tick = all->truncated_calls_per_tick};
    read_paths(&thread);
    all->has_lost_track |= entry->record.flags & TRACE_THREAD_LOST_TRACK;
    all->may_be_in_truncated_call |= import->run->truncated_calls && may_be_in_truncated_call(&thread);
    use_allocating_paths(&thread);
    use_lock_paths(&thread);
    double bookkeeping_ticks =
        fmax((double)entry->record.stopped_ticks - (double)entry->record.unrecorded_ticks, 0);
    double hooks_ns =
        thread_is_sampled(&thread) ? import_sampled_thread(&thread, all) : import_unsampled_thread(&thread);
    all->overhead_ns += bookkeeping_ticks * ns_per_tick(&import->trace) + hooks_ns;
}

static double all_truncated_ticks(const struct trace_file *trace)
{
    double ticks = 0;
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads) {
        for (uint32_t i = 1; i < thread->node_count; i++) {
            const struct slot slot = unpack_slot(thread->nodes[i].slot);
            ticks += (double)truncated_ticks(&slot);
        }
    }
    return ticks;
}

/* Calls without a path are counted by function only, so they get a thread of their own. */
static void import_truncated_calls(const struct trace_import *import, const struct all_threads *all)
{
    struct thread *thread = profile_add_thread(import->profile, import->run, "[truncated]", 0);
    thread->thread_count = 0;
    uint32_t root = tree_child(&thread->tree, ROOT_NODE, frames_intern_truncated(&import->profile->frames));
    FOR_EACH_ENTRY (function_entry, function, import->trace.functions) {
        const struct trace_function *record = &function->record;
        bool is_call = !function->construct || function->construct->record.kind != TRACE_CONSTRUCT_TASK_REST;
        if (!is_call || (record->truncated_entries == 0 && record->truncated_adopted <= 0))
            continue;
        struct slot slot = {
            .node = {.entries = record->truncated_entries, .exits = record->truncated_exits},
            .details = {.jumps = record->truncated_jumps, .adopted = record->truncated_adopted},
        };
        /* The pass counts few of the truncated calls that a jump leaves. */
        if (function->has_definition && !import->trace.in_flux && !all->may_be_in_truncated_call)
            slot.details.jumps += open_calls(&slot);
        else if (function->has_definition && all->has_lost_track)
            slot.undecided = open_calls(&slot);
        uint32_t node = tree_child(&thread->tree, root, import->frames[function->entry.index]);
        record_counts(&thread->tree.nodes[node].measures, &slot);
    }
    add_truncated_library_calls(import, &thread->tree, root);
}

void import_threads(struct trace_import *import)
{
    struct run *run = import->run;
    double truncated_calls = (double)run->truncated_calls;
    double ticks = truncated_calls > 0 ? all_truncated_ticks(&import->trace) : 0;
    /* Unless they were timed, samples have seen what they cost. */
    bool is_cost_sampled = ticks == 0 && import->trace.header.sample_hz;
    struct all_threads all = {
        .truncated_calls_per_tick = ticks > 0 ? truncated_calls / ticks : 0,
        .overhead_ns = is_cost_sampled ? 0 : truncated_calls * usual_costs(import).detour,
    };
    FOR_EACH_ENTRY (thread_entry, thread, import->trace.threads)
        import_thread(import, thread, &all);
    if (run->truncated_calls > 0)
        import_truncated_calls(import, &all);
    else if (import->trace.header.flags & TRACE_FLAG_FOLDED_EARLY)
        profile_notice(import->profile, NOTICE_HINT,
                       "%s: recursion was folded early, to stay within the budget. Raise IFLAME_MAX_SIZE to "
                       "keep more levels.",
                       import->trace.path);
    if (import->trace.header.flags & TRACE_FLAG_CALLS_MISSING)
        profile_notice(import->profile, NOTICE_HINT,
                       "%s: there was no room to count library calls. Raise IFLAME_MAX_SIZE to count them.",
                       import->trace.path);
    run->knows_overhead =
        import->costs.counted > 0 || import->costs.timed > 0 || run->sampling.profiler_ns > 0;
    run->overhead_ns = run->knows_overhead ? whole_number(all.overhead_ns) : 0;
}
