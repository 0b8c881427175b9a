#include "post/write/export/common.h"

#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

static struct column amount_column(struct arena *arena, const struct view *view)
{
    const struct weight amount = amount_weight(view->profile);
    struct column column = {METRIC_AMOUNT, amount.name, amount.unit == UNIT_BYTES ? "bytes" : "count",
                            amount.decimals};
    for (const struct pprof_type *type = pprof_types; type < pprof_types + PPROF_TYPE_COUNT; type++)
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
    if (metric == METRIC_FOLDED)
        return view_sum(view, metric) != 0;
    return view_knows(view, metric) && (metric != METRIC_AMOUNT || !amount_repeats_samples(view));
}

struct columns list_columns(struct arena *arena, const struct view *view)
{
    enum metric weight = view->settings.weight->metric;
    if (weight == METRIC_AMOUNT && amount_repeats_samples(view))
        weight = METRIC_SAMPLES;
    struct columns columns = {0};
    for (const struct pprof_type *type = pprof_types; type < pprof_types + PPROF_TYPE_COUNT; type++) {
        if (type->metric == weight)
            columns.weight = columns.count;
        else if (!has_column(view, type->metric))
            continue;
        columns.items[columns.count++] = type->name ? (struct column){type->metric, type->name, type->unit, 0}
                                                    : amount_column(arena, view);
    }
    return columns;
}

const char *column_whole_unit(struct arena *arena, const struct column *column)
{
    return column->decimals
               ? arena_print(arena, PPROF_FRACTION_PREFIX "%u %s", column->decimals, column->unit)
               : column->unit;
}

bool has_estimated_times(const struct view *view)
{
    return view_knows(view, METRIC_SELF_NS) && (view->sums.marks & (SELF_MARKS | TOTAL_MARKS));
}

bool is_above_stacks(const struct view *view, uint32_t node)
{
    return node == ROOT_NODE || frame_kind_is_heading(view_frame(view, node)->kind);
}

bool is_line_of_parent(const struct view *view, uint32_t node)
{
    return view_frame(view, node)->kind == FRAME_LINE &&
           frame_is_function(view_frame(view, view->nodes[node].parent));
}

uint32_t line_in_parent(const struct view *view, uint32_t node)
{
    const struct frame *line = view_frame(view, node);
    const char *file = view_frame(view, view->nodes[node].parent)->file;
    return !file || !line->file || strcmp(file, line->file) == 0 ? line->line : 0;
}

const char *profile_title(const struct profile *profile)
{
    const struct run *run = profile->runs;
    return !run ? "profile" : run->command ? run->command : run->input;
}

json_t *export_text(const char *raw)
{
    struct arena arena = {0};
    json_t *string = json_string(text_repair(&arena, raw));
    arena_deinit(&arena);
    return string;
}

const char *spell_json(struct arena *arena, json_t *value)
{
    char *spelled = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!spelled)
        out_of_memory();
    const char *copy = arena_copy(arena, spelled);
    free(spelled);
    json_decref(value);
    return copy;
}
