#include "post/write/text/stability_facts.h"

#include "post/model/stability.h"

static const char *describe_counts(struct arena *arena, const struct agreement *calls)
{
    if (!calls->varying_count)
        return arena_print(arena, "every function is called equally often in all %s runs",
                           format_count(calls->run_count).text);
    return arena_print(
        arena,
        "the counts of %s of %s functions vary; %s are called in all %s runs, which make %s to %s calls",
        format_count(calls->varying_count).text, format_count(calls->function_count).text,
        format_count(calls->shared_count).text, format_count(calls->run_count).text,
        format_count(calls->least).text, format_count(calls->greatest).text);
}

static const char *describe_sums(struct arena *arena, const struct view *view, const struct weight *weight,
                                 const struct agreement *sums)
{
    return arena_print(
        arena, "%s to %s a run, with a standard deviation of %s; %s is the heaviest in %s of %s runs",
        format_weight(weight, (double)sums->least).text, describe_weight(arena, weight, sums->greatest),
        format_fraction(sums->deviation).text, view->names[sums->top_frame],
        format_count(sums->top_count).text, format_count(sums->run_count).text);
}

struct stability_facts describe_stability(struct arena *arena, const struct view *view,
                                          const struct weight *weight)
{
    const struct stability *stability = view->profile->stability;
    const struct agreement agreement =
        stability ? stability_agreement(stability, weight->metric) : (struct agreement){0};
    if (agreement.run_count < 2)
        return (struct stability_facts){0};
    struct stability_facts facts = {
        .stability = weight->metric == METRIC_CALLS ? describe_counts(arena, &agreement)
                                                    : describe_sums(arena, view, weight, &agreement),
        .overlap = arena_print(arena, "%s of a run's %s %s in the same functions as the other runs'",
                               format_fraction(agreement.mean_overlap).text, weight->meaning,
                               weight->unit == UNIT_COUNT ? "are" : "is"),
    };
    if (thousandths(agreement.least_overlap) < thousandths(agreement.mean_overlap))
        facts.overlap =
            arena_print(arena, "%s; least in %s, with %s", facts.overlap, run_origin(agreement.least_typical),
                        format_fraction(agreement.least_overlap).text);
    return facts;
}
