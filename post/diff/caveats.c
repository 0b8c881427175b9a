/* Says how far a diff can be trusted: the smallest change that its runs could have shown, and what it left
 * out. A sentence that would hold for every diff belongs in the manual instead. */
#include "post/diff/noise.h"
#include "post/diff/schedule.h"
#include "post/diff/sentences.h"
#include "post/diff/wording.h"

#include <math.h>

/* A smaller share of preempted time goes unmentioned. */
static const double worth_a_word = 0.05;

/* "+4% overall, or +3% in a function itself", or as much of that as is known, or NULL. */
static const char *describe_detectable(struct diff *diff)
{
    const struct change *whole = &diff->upright.entries[ROOT_NODE].total;
    /* A whole that has changed may have shown through its parts, and so by less than this. */
    bool is_open_question = whole->verdict == VERDICT_SAME && !whole->is_exact;
    double overall =
        is_open_question && diff->settings.normalisation != NORMALISE_SHARE ? whole->detectable : INFINITY;
    double best = INFINITY;
    for (size_t i = 0; i < diff->function_count; i++)
        if (!diff->functions[i].entry.self.is_exact)
            best = fmin(best, diff->functions[i].entry.self.detectable);
    const char *text = isfinite(overall)
                           ? arena_print(&diff->arena, "%s overall", diff_format_ratio(1 + overall).text)
                           : NULL;
    if (!(best < overall))
        return text;
    return arena_join(&diff->arena, text, ", or ",
                      arena_print(&diff->arena, "%s in a function itself", diff_format_ratio(1 + best).text));
}

static bool any_total_changed(const struct diff *diff)
{
    for (size_t i = 0; i < diff->function_count; i++)
        if (change_is_real(&diff->functions[i].entry.total))
            return true;
    return false;
}

static void describe_weight_noise(struct diff *diff)
{
    const struct weight *weight = diff->settings.view.weight;
    const char *smallest = describe_detectable(diff);
    if (smallest)
        sentences_add(&diff->noise, &diff->arena, "The smallest change in %s that could have shown is %s.%s",
                      weight->meaning, smallest,
                      any_total_changed(diff) ? " A total can show a smaller one by following its parts."
                                              : "");
    if (metric_is_exact(weight->metric)) {
        if (diff_run_count(diff) == 2)
            sentences_add(&diff->noise, &diff->arena,
                          "With one run a side, the program is taken to do the same work every time.");
        return;
    }
    if (diff_has_few_runs(diff))
        sentences_add(&diff->noise, &diff->arena,
                      "Five runs a side show smaller changes: diff BEFORE... --vs AFTER...");
    if (find_schedule(diff) == SCHEDULE_TURNS)
        sentences_add(&diff->noise, &diff->arena,
                      "Each side may have kept to its own core, and cores differ in speed. If one core is "
                      "enough, start every run with 'taskset -c 0'.");
}

static void describe_count_noise(struct diff *diff)
{
    size_t varying = 0;
    for (size_t i = 0; i < diff->function_count; i++)
        varying += diff->functions[i].entry.calls.verdict != VERDICT_UNKNOWN &&
                   !diff->functions[i].entry.calls.is_exact;
    if (varying)
        sentences_add(
            &diff->noise, &diff->arena,
            "The count of %s function%s varies from run to run, so small changes in it do not show.",
            format_count(varying).text, plural(varying));
}

static void describe_preemption(struct diff *diff)
{
    const struct view *view = &diff->upright.view;
    if (view->settings.weight->metric == METRIC_SELF_NS &&
        (double)view_sum(view, METRIC_PREEMPTED_NS) > worth_a_word * (double)view_sum(view, METRIC_SELF_NS))
        sentences_add(&diff->noise, &diff->arena,
                      "Waiting for a processor took %s of the time, and is left out.",
                      format_share(view_sum(view, METRIC_PREEMPTED_NS), view_sum(view, METRIC_SELF_NS)).text);
}

void describe_noise(struct diff *diff)
{
    describe_weight_noise(diff);
    describe_count_noise(diff);
    describe_preemption(diff);
}
