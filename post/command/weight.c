#include "post/command/weight.h"

static struct measures sum_run(const struct run *run)
{
    struct measures sums = {0};
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        if (thread->selected)
            measures_add_sums(&sums, &thread->sums);
    return sums;
}

static void note_lacks(struct profile *profile, const struct run *run, const struct measures *all)
{
    struct measures own = sum_run(run);
    const struct measures lacked = {.known = own.known ? all->known & ~own.known : 0};
    if (measures_know(&lacked, METRIC_SELF_NS))
        profile_notice(profile, NOTICE_WARNING,
                       "%s has no times (IFLAME_TIMING=off), so it adds only to the counts", run->input);
    else if (measures_know(&lacked, METRIC_SAMPLES))
        profile_notice(
            profile, NOTICE_WARNING,
            "%s was not sampled, so it adds nothing to samples or to running and waiting time, and its "
            "self times hold its library calls",
            run->input);
    if (measures_know(&lacked, METRIC_CALLS) && !profile->times.runs)
        profile_notice(profile, NOTICE_WARNING,
                       "%s has no counts, so its time is added on paths of its own. To give its times to the "
                       "counted paths, name it with --times-from.",
                       run->input);
}

static bool refuse(const struct weight *weight, const struct run *run, struct error *error)
{
    if (weight->metric == METRIC_SELF_NS)
        return fail(error, "Use --weight calls, or run the program again without IFLAME_TIMING=off.",
                    "%s: no times were recorded", run->input);
    if (weight->metric == METRIC_CALLS)
        return fail(error,
                    "Counts need hooks. Build without --iflame-no-hooks and run again; --times-from then "
                    "joins the two runs.",
                    "%s: --weight calls needs counts, and this run was only sampled", run->input);
    if (!run->sampling.hz)
        return fail(error,
                    run->timing == RUN_TIMING_OFF ? "Run the program again without IFLAME_TIMING=off."
                                                  : "Run the program again without IFLAME_SAMPLE=off.",
                    "%s: --weight %s needs a sampled run, and sampling was off", run->input, weight->name);
    if (!sampler_name(&run->sampling))
        return fail(error, "--info says why. Use --weight time.",
                    "%s: --weight %s needs a sampled run, and no sampler could be started", run->input,
                    weight->name);
    return fail(error,
                run->timing == RUN_TIMING_OFF
                    ? "Run the program again without IFLAME_TIMING=off."
                    : "Run the program where perf events are allowed, or use --weight time.",
                "%s: --weight %s needs %s, which this run did not record", run->input, weight->name,
                weight->meaning);
}

/* A script that asks for times must not be given counts, so only the default weight falls back. */
bool choose_weight(struct view_settings *settings, const struct tree *tree, struct profile *profile,
                   struct error *error)
{
    struct measures all = {0};
    for (uint32_t i = 0; i < tree->count; i++)
        measures_add_sums(&all, &tree->nodes[i].measures);
    for (const struct run *run = profile_timed_runs(profile); run; run = run->next)
        note_lacks(profile, run, &all);

    if (settings->weight)
        return measures_know(&all, settings->weight->metric) ||
               refuse(settings->weight, profile_timed_runs(profile), error);

    static const int defaults[] = {WEIGHT_TIME, WEIGHT_CALLS, WEIGHT_SAMPLES};
    for (size_t i = 0;
         i < COUNT_OF(defaults) && !(settings->weight && measures_know(&all, settings->weight->metric)); i++)
        settings->weight = &weights[defaults[i]];
    if (settings->weight != &weights[WEIGHT_TIME])
        profile_notice(profile, NOTICE_HINT, "no times were recorded, so this report is weighted by %s",
                       settings->weight->name);
    return true;
}
