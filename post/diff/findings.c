/* Puts a diff into the sentences that its outputs start and end with: what changed, and what could have
 * shown. Its entries and functions must be complete. */
#include "post/diff/noise.h"
#include "post/diff/schedule.h"
#include "post/diff/sentences.h"
#include "post/diff/wording.h"
#include "post/support/text.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT_FINDINGS_MAX = 4, WEIGHT_FINDINGS_MAX = 4 };

/* The part of a change that it takes to count as one of its causes. */
static const double notable_part = 0.25;

static const double rounding = 1e-9;

/* A function that a sentence might be about. */
struct lead {
    const struct diff_function *function;
    const struct change *change; /* of its calls, its self value or its total */
    double size;
};

static int compare_leads(const void *left, const void *right)
{
    const struct lead *a = left, *b = right;
    int order = compare_reals(b->size, a->size);
    return order ? order : (a->function > b->function) - (a->function < b->function);
}

static const char *name_of(struct diff *diff, const struct diff_function *function)
{
    const char *labels = function->function->labels;
    return arena_print(&diff->arena, "`%s`%s%s", function->function->name, labels ? " under " : "",
                       or_empty(labels));
}

static uint32_t counted_caller(const struct diff *diff, uint32_t node)
{
    const struct view *view = &diff->upright.view;
    do
        node = view->nodes[node].parent;
    while (node != ROOT_NODE && diff->upright.entries[node].calls.verdict == VERDICT_UNKNOWN);
    return node;
}

/* The calls that came or went on a path for another reason than that its caller's did. */
static double own_count_change(const struct diff *diff, uint32_t node)
{
    const struct change *calls = &diff->upright.entries[node].calls;
    uint32_t caller = counted_caller(diff, node);
    double ratio = caller == ROOT_NODE ? 1 : diff->upright.entries[caller].calls.ratio;
    return isinf(ratio) ? 0 : calls->values[AFTER] - calls->values[BEFORE] * ratio;
}

/* The calling function from which most of the change came: ", from `parse_row`", or "". */
static const char *blame_caller(struct diff *diff, const struct diff_function *function)
{
    const struct view *view = &diff->upright.view;
    SCOPED_FREE double *parts = allocate(view->profile->frames.count, sizeof(*parts));
    for (uint32_t node = 1; node < view->node_count; node++)
        if (diff->rows->function_rows[node] == function->row)
            parts[view->nodes[counted_caller(diff, node)].frame] +=
                change_difference(&diff->upright.entries[node].calls) /
                change_difference(&function->entry.calls);
    uint32_t most = ROOT_FRAME;
    for (uint32_t frame = 1; frame < view->profile->frames.count; frame++)
        if (parts[frame] > parts[most])
            most = frame;
    const char *how = parts[most] > 0.95 ? "" : parts[most] > 0.5 ? "mostly " : "partly ";
    if (!frame_is_function(&view->profile->frames.items[most]))
        return "";
    return arena_print(&diff->arena, ", %sfrom `%s`", how, view->names[most]);
}

static const char *describe_count(struct arena *arena, const struct change *calls)
{
    double difference = fabs(change_difference(calls));
    if (isinf(calls->ratio))
        return "is newly called";
    if (calls->ratio == 0)
        return "is no longer called";
    if (calls->ratio >= 2)
        return arena_print(arena, "is called %s times as often", diff_format_factor(calls->ratio).text);
    const char *direction = calls->verdict == VERDICT_MORE ? "more" : "less";
    if (difference == 1)
        return arena_print(arena, "is called once %s", direction);
    /* "3 times more" would be read as a factor. */
    if (fabs(calls->ratio - 1) < 0.01)
        return arena_print(arena, "gets %s %s calls", diff_format_calls(difference).text,
                           calls->verdict == VERDICT_MORE ? "more" : "fewer");
    return arena_print(arena, "is called %s %s often", diff_format_percent(fabs(calls->ratio - 1)).text,
                       direction);
}

/* A function that is called more only because its caller is does not lead. Returns how many changed. */
static size_t list_count_leads(const struct diff *diff, struct lead *leads, size_t *lead_count)
{
    const struct view *view = &diff->upright.view;
    SCOPED_FREE double *own = allocate(diff->rows->count, sizeof(*own));
    for (uint32_t node = 1; node < view->node_count; node++)
        if (diff->rows->function_rows[node] != NO_ROW)
            own[diff->rows->function_rows[node]] += own_count_change(diff, node);
    size_t changed = 0;
    *lead_count = 0;
    for (const struct diff_function *at = diff->functions; at < diff->functions + diff->function_count;
         at++) {
        if (!change_is_real(&at->entry.calls))
            continue;
        changed++;
        double part = own[at->row] / change_difference(&at->entry.calls);
        if (part > notable_part)
            leads[(*lead_count)++] = (struct lead){at, &at->entry.calls, fabs(own[at->row])};
    }
    if (changed && !*lead_count)
        leads[(*lead_count)++] = (struct lead){diff->functions, &diff->functions->entry.calls, 0};
    qsort(leads, *lead_count, sizeof(*leads), compare_leads);
    return changed;
}

static bool any_path_count_changed(const struct diff *diff)
{
    for (uint32_t node = 1; node < diff->upright.view.node_count; node++)
        if (change_is_real(&diff->upright.entries[node].calls))
            return true;
    return false;
}

static void describe_counts(struct diff *diff, struct lead *leads)
{
    size_t count;
    size_t changed = list_count_leads(diff, leads, &count);
    count = least_number(count, COUNT_FINDINGS_MAX);
    for (size_t i = 0; i < count; i++) {
        const struct change *calls = leads[i].change;
        sentences_add(&diff->findings, &diff->arena, "%s %s%s: %s to %s call%s.",
                      name_of(diff, leads[i].function), describe_count(&diff->arena, calls),
                      blame_caller(diff, leads[i].function), diff_format_calls(calls->values[BEFORE]).text,
                      diff_format_calls(calls->values[AFTER]).text, calls->values[AFTER] == 1 ? "" : "s");
    }
    if (changed > count)
        sentences_add(&diff->findings, &diff->arena, "The count of %s more function%s changed.",
                      format_count(changed - count).text, plural(changed - count));
    if (!changed && any_path_count_changed(diff))
        sentences_add(&diff->findings, &diff->arena,
                      "Every function is called as often as before, but on other paths.");
    else if (!changed)
        sentences_add(&diff->findings, &diff->arena, "No count changed%s.",
                      diff->upright.entries[ROOT_NODE].calls.is_exact ? "" : " by more than its noise");
}

/* "+20%, 10 ms to 12 ms", with both ratios where the machine's speed set them apart. */
static const char *describe_change(struct diff *diff, const struct change *change)
{
    const double *values = change->values;
    double plain = values[BEFORE] > 0 ? values[AFTER] / values[BEFORE] : INFINITY;
    const char *text =
        arena_print(&diff->arena, "%s to %s (%s", diff_format_weight(diff, values[BEFORE]).text,
                    diff_format_weight(diff, values[AFTER]).text,
                    (change->is_bound ? diff_format_change(change) : diff_format_ratio(plain)).text);
    if (!change->is_bound && isfinite(plain) && fabs(plain - change->ratio) > 0.03 * plain)
        return arena_print(&diff->arena, "%s; %s without the noise)", text,
                           diff_format_ratio(change->ratio).text);
    return arena_print(&diff->arena, "%s)", text);
}

static const char *describe_cause(struct diff *diff, const struct diff_entry *entry,
                                  const struct change *change)
{
    struct diff_entry part = *entry;
    part.total = *change;
    const struct split split = diff_split(diff, &part);
    bool is_time = diff->settings.view.weight->unit == UNIT_NANOSECONDS;
    const char *cost =
        split.by_cost > 0 ? (is_time ? "slower" : "costlier") : (is_time ? "faster" : "cheaper");
    const char *count = split.by_count > 0 ? "more" : "fewer";
    if (!split.known)
        return "";
    if (!change_is_real(&entry->calls) || fabs(split.by_cost) <= rounding * fabs(split.by_count))
        return arena_print(&diff->arena, ", from %s calls", change_is_real(&entry->calls) ? count : cost);
    return arena_print(&diff->arena, ": %s from %s calls, %s from %s calls",
                       diff_format_difference(diff, split.by_count).text, count,
                       diff_format_difference(diff, split.by_cost).text, cost);
}

/* Whether real changes in its callees account for much of a path's. */
static bool callees_explain(const struct diff *diff, uint32_t node)
{
    const struct view *view = &diff->upright.view;
    double explained = 0;
    for (uint32_t child = node + 1; child < view->places[node].end; child = view->places[child].end)
        if (change_is_real(&diff->upright.entries[child].total))
            explained += change_difference(&diff->upright.entries[child].total);
    return explained / change_difference(&diff->upright.entries[node].total) > notable_part;
}

static const struct change *leading_change(const struct diff *diff, const struct diff_function *function)
{
    if (change_is_real(&function->entry.self))
        return &function->entry.self;
    bool is_own = change_is_real(&function->entry.total) && !callees_explain(diff, function->node);
    return is_own ? &function->entry.total : NULL;
}

static void describe_weights(struct diff *diff, struct lead *leads)
{
    const char *meaning = diff->settings.view.weight->meaning;
    size_t count = 0;
    for (const struct diff_function *at = diff->functions; at < diff->functions + diff->function_count;
         at++) {
        const struct change *change = leading_change(diff, at);
        if (change)
            leads[count++] = (struct lead){at, change, fabs(change_difference(change))};
    }
    qsort(leads, count, sizeof(*leads), compare_leads);
    for (size_t i = 0; i < least_number(count, WEIGHT_FINDINGS_MAX); i++) {
        const struct diff_entry *entry = &leads[i].function->entry;
        const struct change *change = leads[i].change;
        sentences_add(&diff->findings, &diff->arena, "The %s %s of %s went from %s%s.",
                      change == &entry->self ? "self" : "total", meaning, name_of(diff, leads[i].function),
                      describe_change(diff, change), describe_cause(diff, entry, change));
    }

    const struct change *whole = &diff->upright.entries[ROOT_NODE].total;
    if (change_is_real(whole))
        sentences_add(&diff->findings, &diff->arena, "Overall, the %s went from %s.", meaning,
                      describe_change(diff, whole));
    else if (change_is_open(whole))
        sentences_add(&diff->findings, &diff->arena,
                      "The overall change in %s is unknown, since a run ended unseen, as by kill -9.",
                      meaning);
    else if (!count)
        sentences_add(&diff->findings, &diff->arena, "No change in %s%s%s.", meaning,
                      whole->is_exact ? "" : " is above the noise",
                      diff_least_factor(diff, diff->settings.view.weight->metric) > 1
                          ? ", but so few runs show only a gross one"
                          : "");
}

void describe_findings(struct diff *diff)
{
    SCOPED_FREE struct lead *leads = allocate(diff->function_count, sizeof(*leads));
    if (diff_knows(diff, METRIC_CALLS))
        describe_counts(diff, leads);
    if (diff->settings.view.weight->metric != METRIC_CALLS)
        describe_weights(diff, leads);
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
            "The count of %s function%s varies between the runs of a side, and is judged by its spread. "
            "In any other, one call would have shown.",
            format_count(varying).text, plural(varying));
    else
        sentences_add(&diff->noise, &diff->arena, "Counts are exact: one call would have shown.");
}

static void describe_detectable(struct diff *diff)
{
    const struct diff_function *best = NULL;
    for (const struct diff_function *at = diff->functions; at < diff->functions + diff->function_count; at++)
        if (!at->entry.self.is_exact && (!best || at->entry.self.detectable < best->entry.self.detectable))
            best = at;
    const struct change *whole = &diff->upright.entries[ROOT_NODE].total;
    const char *smallest = NULL;
    if (isfinite(whole->detectable) && !whole->is_exact && diff->settings.normalisation != NORMALISE_SHARE)
        smallest = arena_print(&diff->arena, "%s overall", diff_format_ratio(1 + whole->detectable).text);
    if (best && isfinite(best->entry.self.detectable))
        smallest = arena_join(&diff->arena, smallest, ", and ",
                              arena_print(&diff->arena, "%s in %s, the steadiest function",
                                          diff_format_ratio(1 + best->entry.self.detectable).text,
                                          name_of(diff, best)));
    if (smallest)
        sentences_add(&diff->noise, &diff->arena, "The smallest change in %s that could have shown is %s.",
                      diff->settings.view.weight->meaning, smallest);
}

static void describe_set_aside(struct diff *diff)
{
    static const double worth_a_word = 0.05;
    const struct view *view = &diff->upright.view;
    const struct change *whole = &diff->upright.entries[ROOT_NODE].total;
    if (view->settings.weight->metric == METRIC_SELF_NS &&
        (double)view_sum(view, METRIC_PREEMPTED_NS) > worth_a_word * (double)view_sum(view, METRIC_SELF_NS))
        sentences_add(
            &diff->noise, &diff->arena,
            "Waiting for a processor is %s of the time, and is left out. --weight preempted compares it.",
            format_share(view_sum(view, METRIC_PREEMPTED_NS), view_sum(view, METRIC_SELF_NS)).text);
    if (!change_is_real(whole) && !change_is_open(whole) && fabs(whole->ratio - 1) > worth_a_word)
        sentences_add(
            &diff->noise, &diff->arena,
            "The whole differs by %s, which cannot be told from noise or a change in the machine's speed.",
            diff_format_ratio(whole->ratio).text);
}

void describe_noise(struct diff *diff)
{
    const size_t *counts = diff->run_counts;
    bool is_exact = metric_is_exact(diff->settings.view.weight->metric);
    if (is_exact && diff_run_count(diff) == 2)
        sentences_add(&diff->noise, &diff->arena,
                      "With one run a side, run-to-run noise is unknown: the program is taken to do the same "
                      "work every time. For more, write BEFORE... --vs AFTER...");
    else if (!is_exact && diff_has_few_runs(diff))
        sentences_add(
            &diff->noise, &diff->arena,
            "With fewer than %d runs on a side, run-to-run noise is unknown, so only a gross change "
            "in %s counts. Record five a side, and write BEFORE... --vs AFTER...",
            ENOUGH_RUNS, diff->settings.view.weight->meaning);
    else if (!is_exact)
        sentences_add(
            &diff->noise, &diff->arena,
            "Noise is judged by the spread of %zu and %zu runs, corrected for the number of frames tested.",
            counts[BEFORE], counts[AFTER]);
    if (!is_exact && find_schedule(diff) == SCHEDULE_TURNS)
        sentences_add(
            &diff->noise, &diff->arena,
            "Sides that take turns can each keep to one core, and cores can differ in speed. If one "
            "is enough for the program, start every run with 'taskset -c 0'.");
    if (diff_knows(diff, METRIC_CALLS))
        describe_count_noise(diff);
    describe_detectable(diff);
    if (!is_exact)
        describe_set_aside(diff);
}
