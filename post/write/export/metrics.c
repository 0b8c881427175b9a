#include "post/write/export/metrics.h"

#include "post/support/numbers.h"

#include <string.h>

static struct metric_column amount_column(struct arena *arena, const struct view *view)
{
    const struct weight amount = amount_weight(view->profile);
    struct metric_column column = {METRIC_AMOUNT, amount.decimals, amount.name,
                                   amount.unit == UNIT_BYTES ? "bytes" : "count"};
    for (const struct metric_column *type = metric_names; type < metric_names + METRIC_NAME_COUNT; type++)
        if (type->name && view_knows(view, type->metric) && strcmp(type->name, amount.name) == 0)
            column.name = arena_print(arena, "imported_%s", amount.name);
    return column;
}

/* An importer gives a number of samples as its amount too. */
static bool amount_repeats_samples(const struct view *view)
{
    return view_knows(view, METRIC_SAMPLES) &&
           view_sum(view, METRIC_SAMPLES) == view_sum(view, METRIC_AMOUNT) &&
           strcmp(amount_weight(view->profile).name, weights[WEIGHT_SAMPLES].name) == 0;
}

static bool has_column(const struct view *view, enum metric metric)
{
    if (metric == METRIC_FOLDED || metric == METRIC_CONTENTION_NS)
        return view_sum(view, metric) != 0;
    return view_knows(view, metric) && (metric != METRIC_AMOUNT || !amount_repeats_samples(view));
}

struct columns list_columns(struct arena *arena, const struct view *view)
{
    enum metric weight = view->settings.weight->metric;
    if (weight == METRIC_AMOUNT && amount_repeats_samples(view))
        weight = METRIC_SAMPLES;
    struct columns columns = {0};
    for (const struct metric_column *type = metric_names; type < metric_names + METRIC_NAME_COUNT; type++) {
        if (type->metric == weight)
            columns.weight = columns.count;
        else if (!has_column(view, type->metric))
            continue;
        columns.items[columns.count++] = type->name ? *type : amount_column(arena, view);
    }
    return columns;
}

const char *column_whole_unit(struct arena *arena, const struct metric_column *column)
{
    return column->decimals ? arena_print(arena, UNIT_FRACTION_PREFIX "%u %s", column->decimals, column->unit)
                            : column->unit;
}

bool has_estimated_times(const struct view *view)
{
    return view_knows(view, METRIC_SELF_NS) && (view->sums.marks & (SELF_MARKS | TOTAL_MARKS));
}

const char *note_unknown_times(struct arena *arena, const struct view *view,
                               const struct write_options *options, const char *option)
{
    enum { MOST_NAMED = 10 };
    SCOPED(map_deinit) struct map seen = {0};
    const char *names = NULL;
    for (uint32_t i = 1; view_knows(view, METRIC_SELF_NS) && i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];

        if (frame_is_function(view_frame(view, i)) && !measures_know(&node->measures, METRIC_SELF_NS) &&
            map_add(&seen, node->frame) && seen.count <= MOST_NAMED)
            names = arena_join(arena, names, ", ", view->names[node->frame]);
    }
    if (seen.count > MOST_NAMED)
        names = arena_print(arena, "%s and %s more", names, format_count(seen.count - MOST_NAMED).text);
    if (!names)
        return NULL;
    if (options->notices)
        profile_notice(options->notices, NOTICE_WARNING,
                       "%s: the format cannot say that a time is unknown, so it has 0 for %s.", option,
                       names);
    return arena_print(arena, "Unknown times: %s", names);
}
