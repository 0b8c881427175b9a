#include "post/write/export/common.h"

#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

static struct column amount_column(struct arena *arena, const struct view *view)
{
    const struct run *run = profile_timed_runs(view->profile);
    while (run && !run->unit.name)
        run = run->next;
    const struct unit unit = run ? run->unit : (struct unit){.name = "amount"};
    struct column column = {METRIC_AMOUNT, unit.name, unit.is_bytes ? "bytes" : "count", unit.decimals};
    for (const struct pprof_type *type = pprof_types; type < pprof_types + PPROF_TYPE_COUNT; type++)
        if (type->name && view_knows(view, type->metric) && strcmp(type->name, unit.name) == 0)
            column.name = arena_print(arena, "imported_%s", unit.name);
    return column;
}

struct columns list_columns(struct arena *arena, const struct view *view)
{
    struct columns columns = {0};
    for (const struct pprof_type *type = pprof_types; type < pprof_types + PPROF_TYPE_COUNT; type++) {
        if (type->metric == view->settings.weight->metric)
            columns.weight = columns.count;
        else if (!view_knows(view, type->metric))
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
