/* --table: a row for each function. */
#include "post/write/text/listing.h"

#include <string.h>

static void begin_table(struct listing *listing)
{
    struct column columns[] = {
        {"calls", FIELD_CALLS, 0},   {"self", FIELD_SELF, 1},      {"share", COLUMN_SHARE, 3},
        {"95%", COLUMN_INTERVAL, 5}, WEIGHT_COLUMNS(11, 4, 10, 9), {"total", FIELD_TOTAL, 2},
        {"mean", FIELD_MEAN, 7},     {"p50", FIELD_P50, 14},       {"p99", FIELD_P99, 12},
        {"max", FIELD_MAX, 13},      {"labels", FIELD_LABELS, 0},  {"function", FIELD_NAME, 0},
        {"source", FIELD_FILE, 8},   {"notes", COLUMN_NOTES, 15},
    };
    for (struct column *column = columns; column < columns + COUNT_OF(columns); column++) {
        if (strcmp(column->heading, listing->sorted_by->sort_key) == 0)
            column->drop_rank = 0;
        /* Which functions were left by a jump matters more than their percentiles, and where rows are
         * source lines, their files matter more than most figures. */
        if (column->content == COLUMN_NOTES && view_sum(listing->view, METRIC_JUMPS))
            column->drop_rank = 9;
        if (column->content == FIELD_FILE && view_has_kind(listing->view, FRAME_LINE))
            column->drop_rank = 4;
    }
    listing_begin(listing, columns, COUNT_OF(columns));
}

static void add_row(struct listing *listing, const struct function *function, bool is_remainder)
{
    listing_add_row(listing, &(struct row){function, shown_calls(function), self_share(function),
                                           .name = function->name, .source = function->frame,
                                           .is_remainder = is_remainder});
}

bool write_table(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    if (options->by_process) {
        write_imbalance_table(out, view, options);
        return true;
    }
    enum field_index sort_field = field_for_sorting(options->sort, view->settings.weight);
    struct listing listing = {out, view, options->columns, .sorted_by = &fields[sort_field]};
    begin_table(&listing);
    listing_print_caption(&listing);
    print_imbalance(&listing);
    print_teams(&listing, options);

    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, view, options->sort);
    struct function rest = {.view = view}; /* those past the limit, so that the columns still add up */
    size_t count = 0;
    for (const struct function *at = functions.items; at < functions.items + functions.count; at++) {
        /* A function that has a number to be sorted by is not blank, as that column is shown. */
        if (!weight_concerns(view->settings.weight, &at->total) &&
            field_value(at, sort_field).type != VALUE_INTEGER)
            continue;
        if (++count <= options->row_limit || !options->row_limit)
            add_row(&listing, at, false);
        else
            measures_add(&rest.measures, &at->measures);
    }
    size_t left_out = count - within_limit(count, options->row_limit);
    rest.name = arena_print(&listing.grid.arena, "(%s more)", format_count(left_out).text);
    if (left_out)
        add_row(&listing, &rest, true);
    listing_end(&listing, left_out ? "--limit 0 shows every function." : NULL);
    measures_deinit(&rest.measures);
    return true;
}
