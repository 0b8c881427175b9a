/* Puts a diff into the sentences that its outputs start with: the verdict on the whole, and the largest
 * changes. Its functions must be in the order of order.h. */
#include "post/diff/noise.h"
#include "post/diff/order.h"
#include "post/diff/sentences.h"
#include "post/diff/wording.h"
#include "post/support/text.h"

#include <math.h>
#include <string.h>

enum { FINDINGS_MAX = 5 };

/* Of more calls and slower calls, one that makes up less of a change than this goes unmentioned. */
static const double worth_a_word = 0.25;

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
    return arena_print(&diff->arena, ", %sfrom `%s`", how, diff_short_name(&diff->arena, view->names[most]));
}

static const char *how_often(struct arena *arena, const struct change *calls)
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

/* A sentence without its subject: "is called 40 times as often, from `parse_row`: 100 to 4,000 calls." */
static const char *describe_count(struct diff *diff, const struct diff_function *function)
{
    const struct change *calls = &function->entry.calls;
    return arena_print(&diff->arena, "%s%s: %s to %s call%s.", how_often(&diff->arena, calls),
                       blame_caller(diff, function), diff_format_calls(calls->values[BEFORE]).text,
                       diff_format_calls(calls->values[AFTER]).text, calls->values[AFTER] == 1 ? "" : "s");
}

/* "10 ms to 12 ms (+20%)", with both ratios where the machine's speed set them apart. */
static const char *describe_change(struct diff *diff, const struct change *change)
{
    const double *values = change->values;
    double plain = values[BEFORE] > 0 ? values[AFTER] / values[BEFORE] : INFINITY;
    const struct number judged = diff_format_change(change);
    bool differ = !change->is_bound && isfinite(plain) && fabs(plain - change->ratio) > 0.03 * plain &&
                  strcmp(diff_format_ratio(plain).text, judged.text) != 0;
    const char *ratios = differ ? arena_print(&diff->arena, "%s; %s without the noise",
                                              diff_format_ratio(plain).text, judged.text)
                                : judged.text;
    return arena_print(&diff->arena, "%s to %s (%s)", diff_format_weight(diff, values[BEFORE]).text,
                       diff_format_weight(diff, values[AFTER]).text, ratios);
}

/* ", because of more and slower calls", or "". */
static const char *describe_reason(struct diff *diff, const struct diff_entry *entry,
                                   const struct change *change)
{
    struct diff_entry part = *entry;
    part.total = *change;
    const struct split split = diff_split(diff, &part);
    if (!split.known)
        return "";
    double difference = change_difference(change);
    double by_count = change_is_real(&entry->calls) ? split.by_count / difference : 0;
    bool is_time = diff->settings.view.weight->unit == UNIT_NANOSECONDS;
    const char *count = difference > 0 ? "more" : "fewer";
    const char *cost = difference > 0 ? (is_time ? "slower" : "costlier") : (is_time ? "faster" : "cheaper");
    if (by_count > worth_a_word && 1 - by_count > worth_a_word)
        return arena_print(&diff->arena, ", because of %s and %s calls", count, cost);
    return arena_print(&diff->arena, ", because of %s calls", by_count > worth_a_word ? count : cost);
}

/* The greater of its two changes comes first. */
static void describe_function(struct diff *diff, const struct diff_function *function)
{
    struct arena *arena = &diff->arena;
    const struct diff_entry *entry = &function->entry;
    const char *labels = function->function->labels;
    const char *under = labels ? arena_print(arena, " under %s", labels) : "";
    const char *name = arena_print(arena, "`%s`%s", diff_short_name(arena, function->function->name), under);
    const char *count = change_is_real(&entry->calls) ? describe_count(diff, function) : NULL;
    const struct change *weight = own_weight_change(diff, function);
    if (!weight) {
        sentences_add(&diff->findings, arena, "%s %s", name, count);
        return;
    }
    bool leads_with_count = count && function->count_cause >= function->weight_cause;
    const char *quantity = diff_name_quantity(arena, diff->settings.view.weight, weight == &entry->total,
                                              leads_with_count ? NULL : function->function->name);
    const char *change =
        arena_print(arena, "%s from %s%s.", weight->verdict == VERDICT_MORE ? "rose" : "fell",
                    describe_change(diff, weight), describe_reason(diff, entry, weight));
    if (leads_with_count)
        sentences_add(&diff->findings, arena, "%s %s Its %s %s", name, count, quantity, change);
    else
        sentences_add(&diff->findings, arena, "The %s%s %s%s%s", quantity, under, change, count ? " It " : "",
                      or_empty(count));
}

static bool any_path_count_changed(const struct diff *diff)
{
    for (uint32_t node = 1; node < diff->upright.view.node_count; node++)
        if (change_is_real(&diff->upright.entries[node].calls))
            return true;
    return false;
}

static const char *judge_counts(struct diff *diff)
{
    const struct change *all = &diff->upright.entries[ROOT_NODE].calls;
    size_t changed = 0;
    for (size_t i = 0; i < diff->function_count; i++)
        changed += change_is_real(&diff->functions[i].entry.calls);
    if (!changed && any_path_count_changed(diff))
        return "Every function is called as often as before, but on other paths.";
    if (!changed)
        return all->is_exact ? "No count changed." : "No count changed by more than its noise.";
    const char *functions = arena_print(&diff->arena, "The count%s of %s function%s changed", plural(changed),
                                        format_count(changed).text, plural(changed));
    /* A total that varies is "more" if its steady parts are, even where the means say otherwise. */
    if (!change_is_real(all) || (all->verdict == VERDICT_MORE) != (change_difference(all) > 0))
        return arena_print(&diff->arena, "%s.", functions);
    double ratio = all->values[AFTER] / all->values[BEFORE];
    const struct number change = fabs(ratio - 1) < 0.01
                                     ? print_number("%c%s", ratio > 1 ? '+' : '-',
                                                    diff_format_calls(fabs(change_difference(all))).text)
                                     : diff_format_ratio(ratio);
    return arena_print(&diff->arena, "%s calls overall: %s to %s (%s). %s.",
                       all->verdict == VERDICT_MORE ? "More" : "Fewer",
                       diff_format_calls(all->values[BEFORE]).text,
                       diff_format_calls(all->values[AFTER]).text, change.text, functions);
}

static const char *name_direction(struct diff *diff, bool is_more)
{
    const struct weight *weight = diff->settings.view.weight;
    if (weight->metric == METRIC_SELF_NS)
        return is_more ? "Slower" : "Faster";
    const char *less = weight->unit == UNIT_COUNT ? "Fewer" : "Less";
    return arena_print(&diff->arena, "%s %s", is_more ? "More" : less, weight->meaning);
}

static const char *judge_weight(struct diff *diff)
{
    struct arena *arena = &diff->arena;
    const struct weight *weight = diff->settings.view.weight;
    const struct change *whole = &diff->upright.entries[ROOT_NODE].total;
    if (change_is_real(whole))
        return arena_print(arena, "%s overall: %s.", name_direction(diff, whole->verdict == VERDICT_MORE),
                           describe_change(diff, whole));
    if (change_is_open(whole))
        return arena_print(arena,
                           "The overall change in %s is unknown, since a run ended unseen, as by kill -9.",
                           weight->meaning);
    size_t changed = 0;
    for (size_t i = 0; i < diff->function_count; i++)
        changed += diff->functions[i].weight_cause > 0;
    if (changed && diff->settings.normalisation == NORMALISE_SHARE)
        return arena_print(arena, "The share of %s changed in %s function%s.", weight->meaning,
                           format_count(changed).text, plural(changed));
    if (changed)
        return arena_print(arena, "The %s changed in %s function%s, but overall %s.", weight->meaning,
                           format_count(changed).text, plural(changed),
                           whole->is_exact ? "there is no change" : "no change is above the noise");
    return arena_print(
        arena, "No change in %s%s%s.", weight->meaning, whole->is_exact ? "" : " is above the noise",
        diff_least_factor(diff, weight->metric) > 1 ? ", but so few runs can only show a large one" : "");
}

/* What changed comes before what did not. */
static void describe_verdict(struct diff *diff)
{
    bool has_weight = diff->settings.view.weight->metric != METRIC_CALLS;
    bool weight_leads =
        has_weight &&
        (change_is_real(&diff->upright.entries[ROOT_NODE].total) ||
         (diff->function_count && diff->functions->weight_cause > 0 && !any_path_count_changed(diff)));
    if (weight_leads)
        sentences_add(&diff->verdict, &diff->arena, "%s", judge_weight(diff));
    if (diff_knows(diff, METRIC_CALLS))
        sentences_add(&diff->verdict, &diff->arena, "%s", judge_counts(diff));
    if (has_weight && !weight_leads)
        sentences_add(&diff->verdict, &diff->arena, "%s", judge_weight(diff));
}

void describe_findings(struct diff *diff)
{
    describe_verdict(diff);
    /* If no count can be called a cause, the one that changed most must do. */
    for (size_t i = 0; i < least_number(diff->function_count, FINDINGS_MAX); i++)
        if (diff_cause_size(&diff->functions[i]) > 0 ||
            (i == 0 && change_is_real(&diff->functions[i].entry.calls)))
            describe_function(diff, &diff->functions[i]);
}
