#include "post/commands/report/weight.h"

#include "post/commands/report/notes/notes.h"
#include "post/view/locks.h"

#include <string.h>

static struct measures sum_run(const struct run *run)
{
    struct measures sums = {0};
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        if (thread->selected)
            measures_add_sums(&sums, &thread->sums);
    return sums;
}

/* The names of the weights that `sums` knows, or NULL. */
static const char *list_weights(struct profile *profile, const struct measures *sums, int end)
{
    const char *list = NULL;
    for (int i = 0; i < end; i++)
        if (measures_know(sums, weights[i].metric))
            list = arena_join(&profile->arena, list, ", ", weights[i].name);
    return list;
}

static void note_import_lacks(struct profile *profile, const struct run *run, struct measures lacked)
{
    if (profile->times.runs)
        lacked.known &= ~(1U << METRIC_CALLS);
    /* A join takes the waits from the counted run. */
    if (run == profile->times.runs && !run->next)
        lacked.known &= ~(1U << METRIC_BLOCKED_NS | 1U << METRIC_PREEMPTED_NS);
    const char *list = list_weights(profile, &lacked, WEIGHT_ALLOC_BYTES);
    if (list)
        profile_notice(profile, NOTICE_WARNING, "%s lacks what other inputs have, and adds nothing to: %s",
                       run->input, list);
}

static void note_lacks(struct profile *profile, const struct run *run, const struct measures *all)
{
    struct measures own = sum_run(run);
    const struct measures lacked = {.known = own.known ? all->known & ~own.known : 0};
    if (measures_know(&lacked, METRIC_AMOUNT))
        profile_notice(profile, NOTICE_WARNING, "%s has no %s, so it adds nothing to them", run->input,
                       amount_weight(profile).meaning);
    if (run->is_imported) {
        note_import_lacks(profile, run, lacked);
        return;
    }
    if (measures_know(&lacked, METRIC_SELF_NS))
        profile_notice(profile, NOTICE_WARNING,
                       "%s has no times (IFLAME_TIMING=off), so it adds only to the counts", run->input);
    else if (measures_know(&lacked, METRIC_SAMPLES))
        profile_notice(
            profile, NOTICE_WARNING,
            "%s was not sampled, so it adds nothing to samples or to running and waiting time, and its "
            "self times hold its library calls",
            run->input);
    if (measures_know(&lacked, METRIC_LIBRARY_CALLS) && measures_know(&own, METRIC_CALLS))
        profile_notice(profile, NOTICE_WARNING,
                       "%s has no counts of library calls, so those are only of the other inputs",
                       run->input);
    if (measures_know(&lacked, METRIC_CALLS) && !profile->times.runs)
        profile_notice(profile, NOTICE_WARNING,
                       "%s has no counts, so its time is added on paths of its own. To give its times to the "
                       "counted paths, name it with --times-from.",
                       run->input);
}

static bool refuse_timing(const struct weight *weight, const struct run *run, struct error *error)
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

static bool refuse(const struct weight *weight, struct profile *profile, const struct measures *all,
                   struct error *error)
{
    bool is_exact = weight_is_charged(weight) || weight->metric == METRIC_CALLS;
    const struct run *run = is_exact ? profile->runs : profile_timed_runs(profile);
    const char *list = list_weights(profile, all, WEIGHT_COUNT);
    if (!run)
        return fail(error, NULL, "there is no input");
    if (run->history.is_range)
        return fail(error,
                    "Use --weight time, cpu or blocked. For exact figures of a part of a run, see --since.",
                    "%s: --weight %s needs %s, which a range of time cannot know", run->input, weight->name,
                    weight->meaning);
    if (run->is_imported || weight->metric == METRIC_AMOUNT)
        return fail(
            error,
            arena_print(&profile->arena, "Leave --weight out, or choose from: %s.", list ? list : "none"),
            "%s: this profile has nothing for --weight %s", run->input, weight->name);
    if (weight->metric == METRIC_CONTENTION_NS)
        return fail(error, remedy_for_unknown_locks(run),
                    "%s: --weight contention needs a record of locks, and it has none", run->input);
    return weight_is_of_heap(weight) ? refuse_heap_weight(weight, profile, error)
                                     : refuse_timing(weight, run, error);
}

static const struct weight *default_weight(struct profile *profile, const struct measures *all)
{
    static const int defaults[] = {WEIGHT_TIME,        WEIGHT_AMOUNT,       WEIGHT_CALLS,
                                   WEIGHT_SAMPLES,     WEIGHT_CPU,          WEIGHT_ALLOC_BYTES,
                                   WEIGHT_ALLOC_COUNT, WEIGHT_LEAKED_BYTES, WEIGHT_PEAK_BYTES};
    const struct run *run = profile_timed_runs(profile);
    for (size_t i = 0; i < WEIGHT_COUNT; i++)
        if ((run->default_metrics & all->known) >> weights[i].metric & 1)
            return &weights[i];
    if (run->unit.name && measures_know(all, METRIC_AMOUNT))
        return &weights[WEIGHT_AMOUNT];
    const struct weight *weight = &weights[WEIGHT_SAMPLES];
    for (size_t i = COUNT_OF(defaults); i-- > 0;)
        if (measures_know(all, weights[defaults[i]].metric))
            weight = &weights[defaults[i]];
    if (weight->metric != METRIC_SELF_NS && !run->is_imported)
        profile_notice(profile, NOTICE_HINT, "no times were recorded, so this report is weighted by %s",
                       weight->name);
    return weight;
}

/* An amount also goes by the name of its unit, as the samples of folded stacks do. */
static const struct weight *resolve_amount(const struct weight *weight, struct profile *profile,
                                           const struct measures *all)
{
    const struct weight amount = amount_weight(profile);
    bool is_namesake = !measures_know(all, weight->metric) && strcmp(weight->name, amount.name) == 0;
    if (!measures_know(all, METRIC_AMOUNT) || (weight->metric != METRIC_AMOUNT && !is_namesake))
        return weight;
    return arena_duplicate(&profile->arena, &amount, sizeof(amount));
}

static void note_contention(struct profile *profile, const struct measures *all)
{
    for (const struct run *run = profile->runs; run; run = run->next) {
        const struct measures own = sum_run(run);
        if (own.known && !measures_know(&own, METRIC_CONTENTION_NS))
            profile_notice(profile, NOTICE_WARNING,
                           "%s has no record of locks, so it adds nothing to contention", run->input);
    }
    if (!all->values[METRIC_CONTENTION_NS])
        profile_notice(profile, NOTICE_HINT,
                       "these threads made no other wait for a mutex or a read-write lock");
}

/* A script that asks for times must not be given counts, so only the default weight falls back. */
bool choose_weight(struct view_settings *settings, const struct tree *tree, struct profile *profile,
                   struct error *error)
{
    const struct measures all = tree_sum(tree);
    for (const struct run *run = profile_timed_runs(profile); run; run = run->next)
        note_lacks(profile, run, &all);

    if (settings->heap && !check_heap_name(settings->heap, profile, error))
        return false;
    if (settings->heap && !settings->weight)
        settings->weight = &weights[WEIGHT_ALLOC_BYTES];
    bool is_asked_for = settings->weight;
    const struct weight *weight = settings->weight =
        resolve_amount(is_asked_for ? settings->weight : default_weight(profile, &all), profile, &all);
    if (is_asked_for && !measures_know(&all, weight->metric))
        return refuse(weight, profile, &all, error);
    if (weight_is_of_heap(weight))
        note_heap_weight(settings, profile);
    if (weight->metric == METRIC_CONTENTION_NS)
        note_contention(profile, &all);
    return check_heaps_agree(profile, error);
}
