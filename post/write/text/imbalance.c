/* Compares the processes of a profile that has a spread. */
#include "post/write/text/listing.h"

#include "post/model/spread.h"
#include "post/support/text.h"
#include "post/write/text/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = 1000 };

static const struct column columns[] = {
    {"min", COLUMN_NUMBER, 0}, {"min in", COLUMN_TEXT, 4},  {"mean", COLUMN_NUMBER, 0},
    {"max", COLUMN_NUMBER, 0}, {"max in", COLUMN_TEXT, 0},  {"max/mean", COLUMN_NUMBER, 1},
    {"calls", FIELD_CALLS, 2}, {"function", FIELD_NAME, 0}, {"source", FIELD_FILE, 5},
};

struct spread_row {
    uint32_t frame;
    const char *name;
    struct value_range range;
    bool estimated;
    bool open_ended; /* in some process */
};

static const char *processes_word(const struct spread *spread)
{
    return spread_is_of_ranks(spread) ? "ranks" : "processes";
}

/* The frame in which `process` is furthest ahead of the others, or the root. */
static uint32_t find_lead(const struct view *view, const char *process, struct value_range *lead)
{
    uint32_t found = ROOT_FRAME;
    struct value_range range;
    for (uint32_t frame = 1; frame < view->profile->frames.count; frame++) {
        if (spread_range(view->profile->spread, frame, METRIC_SELF_NS, SPREAD_WORK, &range) &&
            range.greatest_in == process &&
            (found == ROOT_FRAME || range_excess(&range) > range_excess(lead))) {
            found = frame;
            *lead = range;
        }
    }
    return found;
}

void print_imbalance(struct listing *listing)
{
    const struct view *view = listing->view;
    const struct spread *spread = view->profile->spread;
    struct value_range all, lead;
    if (!spread || spread_process_count(spread) < 2 || view->settings.weight->unit != UNIT_NANOSECONDS ||
        !spread_range(spread, ROOT_FRAME, METRIC_SELF_NS, SPREAD_WORK, &all) ||
        all.greatest < LEAST_COMPARED_NS)
        return;
    const char *time = spread_is_of_ranks(spread) ? "time outside MPI" : "time";
    double ratio = (double)all.greatest / all.mean;
    uint32_t frame = find_lead(view, all.greatest_in, &lead);
    if (ratio < LEAST_NOTABLE_RATIO || frame == ROOT_FRAME)
        listing_print(listing, "The %u %s are even: none has a tenth more %s than the mean.",
                      spread_process_count(spread), processes_word(spread), time);
    else
        listing_print(
            listing,
            "Slowest of %u %s: %s, with ~%s of %s, %.1f times the mean. It leads most in %s: ~%s against "
            "~%s.",
            spread_process_count(spread), processes_word(spread), all.greatest_in,
            format_duration((double)all.greatest).text, time, ratio,
            brief_name(&listing->grid.arena, view, frame), format_duration((double)lead.greatest).text,
            format_duration(lead.mean).text);
    fputc('\n', listing->out);
}

static int compare_rows(const void *left, const void *right)
{
    const struct spread_row *a = left;
    const struct spread_row *b = right;
    int order = compare_reals(range_excess(&b->range), range_excess(&a->range));
    if (!order)
        order = compare_numbers(b->range.greatest, a->range.greatest);
    return order ? order : strcmp(a->name, b->name);
}

/* The caller frees the rows. */
static struct spread_row *list_rows(const struct view *view, enum metric metric, enum spread_scope part,
                                    size_t *count)
{
    const struct frames *frames = &view->profile->frames;
    SCOPED_FREE uint16_t *marks = allocate(frames->count, sizeof(*marks));
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct place *place = &view->places[i];
        marks[view->nodes[i].frame] |= part == SPREAD_TOTAL ? (place->marks & MARK_LAST_SEEN) |
                                                                  (place->estimated ? MARK_SELF_ESTIMATED : 0)
                                                            : view->nodes[i].measures.marks;
    }
    struct spread_row *rows = allocate(frames->count, sizeof(*rows));
    *count = 0;
    for (uint32_t frame = 1; frame < frames->count; frame++) {
        struct spread_row row = {frame, view->names[frame], .estimated = marks[frame] & MARK_SELF_ESTIMATED,
                                 .open_ended = marks[frame] & MARK_LAST_SEEN};
        if (!frame_kind_is_heading(frames->items[frame].kind) &&
            spread_range(view->profile->spread, frame, metric, part, &row.range))
            rows[(*count)++] = row;
    }
    qsort(rows, *count, sizeof(*rows), compare_rows);
    return rows;
}

static void add_calls(struct listing *listing, uint32_t frame)
{
    struct value_range calls;
    const struct spread *spread = listing->view->profile->spread;
    if (!spread_range(spread, frame, METRIC_CALLS, SPREAD_SELF, &calls) &&
        !spread_range(spread, frame, METRIC_LIBRARY_CALLS, SPREAD_SELF, &calls))
        listing_add_calls(listing, (struct value){0});
    else if (calls.least == calls.greatest)
        grid_add_text(&listing->grid, format_count(calls.least).text);
    else
        grid_add(&listing->grid, "%s to %s", format_count(calls.least).text,
                 format_count(calls.greatest).text);
}

static void add_value(struct listing *listing, const struct weight *weight, const struct spread_row *row,
                      double value)
{
    bool estimated = row->estimated && weight->unit == UNIT_NANOSECONDS && value > 0;
    listing->shows.estimate |= estimated;
    if (weight->unit == UNIT_COUNT && !weight->decimals && value < FEW && value != floor(value))
        grid_add(&listing->grid, "%.1f", value);
    else
        grid_add(&listing->grid, "%s%s",
                 inexact_signs(row->open_ended && weight->unit == UNIT_NANOSECONDS, estimated),
                 value > 0 ? format_weight(weight, value).text : "0");
}

static void add_row(struct listing *listing, const struct weight *weight, const struct spread_row *row)
{
    const struct value_range *range = &row->range;
    bool differs = range->least != range->greatest;
    add_value(listing, weight, row, (double)range->least);
    grid_add_text(&listing->grid, differs ? range->least_in : "");
    add_value(listing, weight, row, range->mean);
    add_value(listing, weight, row, (double)range->greatest);
    grid_add_text(&listing->grid, differs ? range->greatest_in : "");
    grid_add(&listing->grid, "%.2fx", differs ? (double)range->greatest / range->mean : 1);
    if (weight->metric == METRIC_CALLS)
        grid_add_text(&listing->grid, NULL);
    else
        add_calls(listing, row->frame);
    grid_add_text(&listing->grid, row->name);
    listing_add_source(listing, &listing->view->profile->frames.items[row->frame]);
}

void write_imbalance_table(FILE *out, const struct view *view, const struct write_options *options)
{
    const struct spread *spread = view->profile->spread;
    const char *sort = or_empty(options->sort);
    const struct weight *weight = strcmp(sort, "calls") == 0 ? &weights[WEIGHT_CALLS] : view->settings.weight;
    enum spread_scope part = strcmp(sort, "total") == 0 ? SPREAD_TOTAL : SPREAD_SELF;
    size_t count;
    SCOPED_FREE struct spread_row *rows = list_rows(view, weight->metric, part, &count);

    struct listing listing = {out, view, .width = options->columns};
    listing_begin(&listing, columns, COUNT_OF(columns));
    listing_print_caption(&listing);
    print_imbalance(&listing);
    print_teams(&listing, options);
    listing_print(&listing, "How each function's %s %s varies among the %s, the most uneven first:",
                  part == SPREAD_TOTAL ? "total" : "self", weight->meaning, processes_word(spread));
    /* As in the plain table, a pipe keeps the brief functions for their counts. */
    bool shows_all = options->shows_all || (!listing.width && weight->metric == METRIC_SELF_NS);
    size_t listed = 0;
    for (const struct spread_row *row = rows; row < rows + count; row++)
        if ((shows_all || row->range.greatest || row->open_ended) &&
            (++listed <= options->row_limit || !options->row_limit))
            add_row(&listing, weight, row);
    size_t cut = listed - within_limit(listed, options->row_limit);
    listing_end(&listing, describe_left_out(&listing.grid.arena, "function", cut, count - listed));
}
