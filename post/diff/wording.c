#include "post/diff/wording.h"

#include "post/model/names.h"

#include <math.h>

enum { PATH_START = 1, PATH_END = 3, NAME_WIDTH = 32 };

struct number diff_format_weight(const struct diff *diff, double value)
{
    return diff->settings.normalisation == NORMALISE_SHARE ? format_fraction(value)
                                                           : format_weight(diff->settings.view.weight, value);
}

struct number diff_format_difference(const struct diff *diff, double difference)
{
    const char *sign = difference > 0 ? "+" : difference < 0 ? "-" : "";
    return print_number("%s%s", sign, diff_format_weight(diff, fabs(difference)).text);
}

const char *diff_value_signs(const struct diff *diff, const struct change *change, enum side side,
                             bool estimated)
{
    estimated &= change->values[side] > 0;
    if (change->open_ended[side] && diff->settings.normalisation != NORMALISE_SHARE)
        return inexact_signs(true, estimated);
    return inexact_signs(false, estimated || change->open_ended[side]);
}

struct number diff_format_calls(double calls)
{
    return format_weight(&weights[WEIGHT_CALLS], calls);
}

struct number diff_format_factor(double ratio)
{
    if (ratio >= 9.95)
        return format_count(scale_number(1, ratio));
    return print_number("%.2g", ratio);
}

struct number diff_format_percent(double fraction)
{
    double percent = 100 * fraction;
    if (percent > 0 && percent < 0.05)
        return print_number("<0.1%%");
    /* Something that is left must not read as if all had gone. */
    bool needs_decimal = percent < 9.95 || (percent > 99.5 && percent < 100);
    return print_number("%.*f%%", needs_decimal && percent > 0,
                        percent < 100 ? fmin(percent, 99.9) : percent);
}

struct number diff_format_ratio(double ratio)
{
    if (isinf(ratio) || ratio == 0)
        return print_number("%s", ratio == 0 ? "gone" : "new");
    if (ratio >= 2)
        return print_number("x%s", diff_format_factor(ratio).text);
    return print_number("%s%s",
                        ratio > 1   ? "+"
                        : ratio < 1 ? "-"
                                    : "",
                        diff_format_percent(fabs(ratio - 1)).text);
}

struct number diff_format_change(const struct change *change)
{
    return print_number("%s%s", change->is_bound ? ">" : "", diff_format_ratio(change->ratio).text);
}

const char *diff_short_name(struct arena *arena, const char *name)
{
    return trim_name(arena, name, NAME_WIDTH);
}

const char *diff_name_quantity(struct arena *arena, const struct weight *weight, bool is_total,
                               const char *function)
{
    const char *of = function ? arena_print(arena, " of `%s`", diff_short_name(arena, function)) : "";
    if (weight->metric == METRIC_CALLS)
        return arena_print(arena, "%s%s", weight->meaning, of);
    if (is_total || weight->metric == METRIC_SELF_NS)
        return arena_print(arena, "%s %s%s", is_total ? "total" : "self", weight->meaning, of);
    return function ? arena_print(arena, "%s%s itself", weight->meaning, of)
                    : arena_print(arena, "own %s", weight->meaning);
}

const char *diff_path_text(struct arena *arena, const struct view *view, uint32_t node)
{
    uint32_t depth = view->places[node].depth;
    const char *text = diff_short_name(arena, view_name(view, node));
    for (uint32_t at = view->nodes[node].parent; at != ROOT_NODE; at = view->nodes[at].parent) {
        uint32_t level = view->places[at].depth;
        if (level <= PATH_START || level + PATH_END > depth || depth == PATH_START + PATH_END + 1)
            text = arena_print(arena, "%s > %s", diff_short_name(arena, view_name(view, at)), text);
        else if (level + PATH_END == depth)
            text = arena_print(arena, "(%u more) > %s", level - PATH_START, text);
    }
    return text;
}

void sentences_add(struct sentences *sentences, struct arena *arena, const char *format, ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    sentences->items = arena_make_room(arena, sentences->items, sentences->count, sizeof(*sentences->items));
    sentences->items[sentences->count++] = arena_copy(arena, text);
}
