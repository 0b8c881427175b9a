/* The function table. */
#include "post/support/numbers.h"
#include "post/write/text/imbalance.h"

#include <string.h>

enum {
    CALLS,
    SELF,
    SHARE,
    INTERVAL,
    CPU,
    BLOCKED,
    PREEMPTED,
    SAMPLES,
    HEAP,
    TOTAL = CPU + PART_COUNT,
    MEAN,
    P50,
    P99,
    MAX,
    LABELS,
    NAME,
    SOURCE,
    NOTES,
    COLUMN_COUNT
};

_Static_assert((int)COLUMN_COUNT <= PAGE_COLUMNS_MAX, "a page has room for them");

static const struct grid_column table_columns[COLUMN_COUNT] = {
    [CALLS] = {"calls", false, 0},
    [SELF] = {"self", false, 1},
    [SHARE] = {"share", false, 3},
    [INTERVAL] = {"95%", false, 5},
    [CPU] = {"cpu", false, 11},
    [BLOCKED] = {"blocked", false, 4},
    [PREEMPTED] = {"preempted", false, 10},
    [SAMPLES] = {"samples", false, 0},
    HEAP_COLUMNS(HEAP, 9),
    [TOTAL] = {"total", false, 2},
    [MEAN] = {"mean", false, 7},
    [P50] = {"p50", false, 14},
    [P99] = {"p99", false, 12},
    [MAX] = {"max", false, 13},
    [LABELS] = {"labels", true, 0},
    [NAME] = {"function", true, 0},
    [SOURCE] = {"source", true, 8},
    [NOTES] = {"notes", true, 15},
};

static void add_additive_cells(struct page *page, const struct function *function)
{
    page_add_calls(page, field_value(function, FIELD_CALLS));
    page_add_cost(page, function, FIELD_SELF);
    page_add_share(page, self_share(function));
    page_add_parts(page, function, false);
}

static void add_row(struct page *page, const struct function *function)
{
    add_additive_cells(page, function);
    page_add_cost(page, function, FIELD_TOTAL);
    page_add_cost(page, function, FIELD_MEAN);
    page_add_durations(page, function);
    grid_add(&page->grid, "%s", function->labels ? function->labels : "");
    grid_add(&page->grid, "%s", function->name);
    page_add_source(page, function->frame);
    page_add_notes(page, function);
}

/* Stands for the functions past the limit, so that the columns still add up. */
static void add_rest(struct page *page, const struct function *functions, size_t count)
{
    struct function rest = {.view = page->view, .frame = functions->frame};
    for (size_t i = 0; i < count; i++)
        measures_add(&rest.measures, &functions[i].measures);
    add_additive_cells(page, &rest);
    grid_skip(&page->grid, NAME - TOTAL);
    grid_add(&page->grid, "(%s more)", format_count(count).text);
    grid_skip(&page->grid, COLUMN_COUNT - SOURCE);
    measures_deinit(&rest.measures);
}

/* Keeps the order. A function that has a number to be sorted by stays, as that column is shown. */
static void drop_blank_rows(struct functions *functions, enum field_index sort_field)
{
    size_t kept = 0;
    for (size_t i = 0; i < functions->count; i++) {
        struct function *function = &functions->items[i];
        const struct weight *weight = function->view->settings.weight;
        if (weight_concerns(weight, &function->total) ||
            field_value(function, field_in_weight(sort_field, weight)).type == VALUE_INTEGER)
            functions->items[kept++] = *function;
        else
            measures_deinit(&function->measures);
    }
    functions->count = kept;
}

bool write_table(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    if (options->by_process) {
        write_imbalance_table(out, view, options);
        return true;
    }
    struct grid_column columns[COLUMN_COUNT];
    enum field_index sort_field = field_for_sorting(options->sort, view->settings.weight);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        columns[i] = table_columns[i];
        if (strcmp(columns[i].heading, fields[sort_field].sort_key) == 0)
            columns[i].drop_rank = 0;
    }

    /* Which functions were left by a jump matters more than their percentiles. */
    if (view_sum(view, METRIC_JUMPS))
        columns[NOTES].drop_rank = table_columns[SOURCE].drop_rank + 1;
    if (view_has_kind(view, FRAME_LINE))
        columns[SOURCE].drop_rank = table_columns[SHARE].drop_rank + 1;

    struct functions functions;
    list_functions(&functions, view, options->sort, 0);
    drop_blank_rows(&functions, sort_field);
    size_t shown =
        options->row_limit ? (size_t)least_number(options->row_limit, functions.count) : functions.count;
    struct page page;
    page_begin(&page, out, view, options, columns, COLUMN_COUNT);
    print_imbalance(&page);
    page.sorted_by = sort_field;
    for (size_t i = 0; i < shown; i++)
        add_row(&page, &functions.items[i]);
    if (shown < functions.count)
        add_rest(&page, &functions.items[shown], functions.count - shown);
    page_end(&page, shown < functions.count ? "--limit 0 shows every function." : NULL);
    functions_deinit(&functions);
    return true;
}
