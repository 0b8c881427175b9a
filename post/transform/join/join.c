#include "post/transform/join/join.h"

#include "post/support/numbers.h"
#include "post/transform/join/steps.h"

/* More unmatched time than one part in this many gets a warning. */
enum { UNMATCHED_PARTS = 10 };

static bool any_run_knows(const struct run *runs, enum metric metric)
{
    FOR_EACH_THREAD (run, thread, runs)
        for (uint32_t i = 0; i < thread->tree.count; i++)
            if (measures_know(&thread->tree.nodes[i].measures, metric))
                return true;
    return false;
}

static bool check_sides(const struct profile *profile, struct error *error)
{
    if (!any_run_knows(profile->runs, METRIC_CALLS))
        return fail(
            error, "Name the trace of a build with hooks as the input, and the other one after --times-from.",
            "%s: --times-from needs counts, and this input has none", profile->runs->input);
    if (!any_run_knows(profile->times.runs, METRIC_SELF_NS) &&
        !any_run_knows(profile->times.runs, METRIC_AMOUNT))
        return fail(error,
                    "Run the program again without IFLAME_SAMPLE=off or IFLAME_TIMING=off, for long enough "
                    "to be sampled.",
                    "%s: --times-from needs times, and this input has none", profile->times.runs->input);
    return true;
}

static bool differs_from_all(const struct run *timed, const struct run *counted)
{
    for (const struct run *run = counted; run; run = run->next)
        if (!run_arguments_differ(run, timed))
            return false;
    return true;
}

/* Saved traces keep this warning, so it must never quote the arguments. */
static void note_other_arguments(struct profile *profile)
{
    for (const struct run *timed = profile->times.runs; timed; timed = timed->next)
        if (differs_from_all(timed, profile->runs))
            profile_notice(profile, NOTICE_WARNING,
                           "%s and %s had different arguments, so the times may not belong to these counts.",
                           timed->input, profile->runs->input);
}

void join_quote_arguments(struct profile *profile)
{
    const struct run *counted = profile->runs;
    for (const struct run *timed = profile->times.runs; timed; timed = timed->next)
        if (timed->shown_arguments && counted->shown_arguments && differs_from_all(timed, counted))
            profile_notice(profile, NOTICE_HINT, "%s had the arguments '%s', but %s had '%s'", timed->input,
                           timed->shown_arguments, counted->input, counted->shown_arguments);
}

/* A child process is a part of its parent's run. Unlike in count_starts(), each rank of a job counts. */
static double count_root_processes(const struct run *runs)
{
    SCOPED(map_deinit) struct map pids = {0};
    for (const struct run *run = runs; run; run = run->next)
        map_add(&pids, run->pid);
    size_t count = 0;
    for (const struct run *run = runs; run; run = run->next)
        if (run->saved.merged_runs)
            count += (size_t)run->saved.merged_starts;
        else
            count += !run->parent_pid || !map_has(&pids, run->parent_pid);
    return count ? (double)count : 1;
}

static uint64_t sum_parts(const uint64_t *values)
{
    return saturating_add(values[METRIC_CPU_NS],
                          saturating_add(values[METRIC_BLOCKED_NS], values[METRIC_PREEMPTED_NS]));
}

/* The number of samples stays, and each stands for more or less time. */
static void scale_times(struct tree *tree, double scale)
{
    static const enum metric metrics[] = {METRIC_CPU_NS, METRIC_BLOCKED_NS, METRIC_PREEMPTED_NS,
                                          METRIC_SAMPLE_US, METRIC_AMOUNT};
    for (uint32_t i = 0; i < tree->count; i++) {
        uint64_t *values = tree->nodes[i].measures.values;
        uint64_t unsplit = saturating_subtract(values[METRIC_SELF_NS], sum_parts(values));
        for (size_t j = 0; j < COUNT_OF(metrics); j++)
            values[metrics[j]] = scale_number(values[metrics[j]], scale);
        values[METRIC_SAMPLE_US_SQUARED] = scale_number(values[METRIC_SAMPLE_US_SQUARED], scale * scale);
        values[METRIC_SELF_NS] = saturating_add(sum_parts(values), scale_number(unsplit, scale));
    }
}

static void gather_sides(struct tree *counts, struct tree *times, struct profile *profile,
                         const struct thread_choice *choice)
{
    for (struct run *run = profile->runs; run; run = run->next)
        gather_sums(run, choice);
    for (struct run *run = profile->times.runs; run; run = run->next)
        gather_sums(run, choice);
    place_waits(times, profile, choice);
    for (struct run *run = profile->runs; run; run = run->next)
        gather_trees(counts, profile, run, choice);
    for (struct run *run = profile->times.runs; run; run = run->next)
        gather_trees(times, profile, run, choice);
}

static void note_outcome(struct profile *profile)
{
    const struct times_source *source = &profile->times;
    uint64_t all_ns = times_on_paths_ns(source);
    if (source->unmatched_ns > all_ns / UNMATCHED_PARTS)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: %s of the time fits no counted path, and is under [unmatched]. Check that both programs "
            "were built from the same source with debug information, and did the same work.",
            source->runs->input, format_share(source->unmatched_ns, all_ns).text);
    if (source->scale != 1)
        profile_notice(profile, NOTICE_HINT,
                       "the times are multiplied by %.3g, to stand for as many runs as were counted",
                       source->scale);
}

bool join_runs(struct tree *into, struct profile *profile, const struct thread_choice *choice,
               struct error *error)
{
    if (!check_sides(profile, error))
        return false;
    note_other_arguments(profile);
    profile->times.scale = count_root_processes(profile->runs) / count_root_processes(profile->times.runs);
    use_counted_frames(profile);
    pair_threads(profile);

    SCOPED(tree_deinit) struct tree times;
    tree_init(&times);
    gather_sides(into, &times, profile, choice);
    if (profile->times.scale != 1)
        scale_times(&times, profile->times.scale);
    join_paths(into, &times, profile);
    note_outcome(profile);
    return true;
}
