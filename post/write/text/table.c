/* --table: a row for each function. */
#include "post/write/text/listing.h"
#include "post/write/text/stacks.h"

static void begin_table(struct listing *listing)
{
    /* The share stands beside the figure that it is of. */
    bool is_of_calls = listing->view->settings.weight->metric == METRIC_CALLS;
    struct column columns[] = {
        {"calls", FIELD_CALLS, 0},
        {"calls each", COLUMN_CALLS_EACH, 0},
        {"inside each", COLUMN_INSIDE_EACH, 1},
        {is_of_calls ? NULL : "self", FIELD_SELF, 1},
        {"share", COLUMN_SHARE, 2},
        {is_of_calls ? "self" : NULL, FIELD_SELF, 3},
        {"95%", COLUMN_INTERVAL, 5},
        WEIGHT_COLUMNS(11, 4, 10, 9),
        {"total", FIELD_TOTAL, 3},
        {"mean", FIELD_MEAN, 7},
        {"p50", FIELD_P50, 14},
        {"p99", FIELD_P99, 12},
        {"max", FIELD_MAX, 13},
        {"labels", FIELD_LABELS, 0},
        {"function", FIELD_NAME, 0},
        {"source", FIELD_FILE, 8},
        {"notes", COLUMN_NOTES, 15},
    };
    for (struct column *column = columns; column < columns + COUNT_OF(columns); column++) {
        if (column->content == listing->sorted_by - fields)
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

/* The rows that the table leaves out. */
struct rest {
    struct function sum; /* so that the columns still add up */
    size_t cut, weightless;
    const struct function *most_called; /* of the weightless */
};

static void add_rows(struct listing *listing, const struct functions *functions,
                     const struct write_options *options, struct rest *rest)
{
    const struct view *view = listing->view;
    size_t count = 0;
    for (const struct function *at = functions->items; at < functions->items + functions->count; at++) {
        /* A function that has a number to be sorted by is not blank, as that column is shown. */
        const struct value key = field_value(at, (enum field_index)(listing->sorted_by - fields));
        if (!weight_concerns(view->settings.weight, &at->total) && key.type != VALUE_INTEGER)
            continue;
        /* A pipe of the default table is searched for counts and totals, and --per-call is mostly about
         * counts. */
        const struct measures *part =
            !listing->width && options->has_default_weight ? &at->total : &at->measures;
        bool keeps_counts = !listing->width || view->settings.per_call.calls;
        if (!key.integer && key.real == 0 && is_weightless(view, options, part, keeps_counts)) {
            rest->weightless++;
            if (shown_calls(at).integer > (rest->most_called ? shown_calls(rest->most_called).integer : 0))
                rest->most_called = at;
        } else if (++count <= options->row_limit || !options->row_limit) {
            add_row(listing, at, false);
            continue;
        } else {
            rest->cut++;
        }
        measures_add(&rest->sum.measures, &at->measures);
    }
}

/* The count of a brief function is worth knowing, so the greatest is named where the list ends. */
static const char *describe_rest(struct listing *listing, const struct rest *rest)
{
    struct arena *arena = &listing->grid.arena;
    const char *remark = describe_left_out(arena, "function", rest->cut, rest->weightless);
    if (rest->cut || !rest->most_called || listing->view->settings.weight->metric != METRIC_SELF_NS)
        return remark;
    return arena_print(
        arena, "%s The most called is %s, with %s.", remark,
        brief_name(arena, listing->view, function_frame_index(rest->most_called)),
        describe_weight(arena, &weights[WEIGHT_CALLS], shown_calls(rest->most_called).integer));
}

bool write_table(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    if (options->by_process) {
        write_imbalance_table(out, view, options);
        return true;
    }
    enum field_index sort_field = field_for_sorting(options->sort, view->settings.weight);
    if (fields[sort_field].weight && fields[sort_field].weight == weight_of_costs(view->settings.weight))
        sort_field = FIELD_SELF;
    struct listing listing = {out, view, options->columns, .sorted_by = &fields[sort_field]};
    begin_table(&listing);
    listing_print_caption(&listing);
    print_imbalance(&listing);
    print_teams(&listing, options);
    print_idleness(&listing, options);

    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, view, options->sort);
    struct rest rest = {.sum.view = view};
    add_rows(&listing, &functions, options, &rest);
    rest.sum.name =
        arena_print(&listing.grid.arena, "(%s more)", format_count(rest.cut + rest.weightless).text);
    if (rest.cut)
        add_row(&listing, &rest.sum, true);
    listing_end(&listing, describe_rest(&listing, &rest));
    measures_deinit(&rest.sum.measures);
    return true;
}
