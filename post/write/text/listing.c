#include "post/write/text/listing.h"

#include "post/support/text.h"
#include "post/write/phrases.h"

#include <assert.h>
#include <string.h>

enum { PARAGRAPH_INDENT = 2 };

static bool has_durations(const struct view *view)
{
    bool found = !view->summary.is_imported;
    for (uint32_t i = 0; i < view->node_count && !found; i++)
        found = view->nodes[i].measures.durations;
    return found && view_knows(view, METRIC_CALLS);
}

/* Weights other than calls and wall time get a column only where they matter. */
static bool shows_weight(const struct listing *listing, const struct field *field)
{
    const struct view *view = listing->view;
    const struct weight *weight = view->settings.weight;
    enum metric metric = field->weight->metric;
    if (!view_knows(view, metric))
        return false;
    if (metric == weight->metric)
        return !weight_replaces_time(weight);
    if (listing->sorted_by == field)
        return true;
    if (weight_replaces_time(weight))
        return weight_is_of_heap(weight) && (metric == METRIC_ALLOC_BYTES || metric == METRIC_ALLOC_COUNT);
    if (metric == METRIC_CPU_NS)
        return view_shows_wait(view, METRIC_BLOCKED_NS) || view_shows_wait(view, METRIC_PREEMPTED_NS);
    return metric < METRIC_SAMPLES && view_shows_wait(view, metric);
}

static bool shows_column(const struct listing *listing, int content)
{
    const struct view *view = listing->view;
    if (content == FIELD_MEAN)
        return view_knows(view, METRIC_CALLS);
    if (content >= FIELD_P50 && content <= FIELD_MAX)
        return has_durations(view) &&
               (!weight_replaces_time(view->settings.weight) || listing->sorted_by == &fields[content]);
    return content == FIELD_CALLS || content >= FIELD_COUNT || !fields[content].weight ||
           shows_weight(listing, &fields[content]);
}

static bool is_text(int content)
{
    return content == FIELD_NAME || content == FIELD_FILE || content == FIELD_LABELS ||
           content == COLUMN_NOTES || content == COLUMN_TEXT;
}

void listing_begin(struct listing *listing, const struct column *columns, size_t column_count)
{
    assert(column_count <= LISTING_COLUMNS_MAX);
    const struct weight *weight = listing->view->settings.weight;
    size_t count = 0;
    for (const struct column *column = columns; column < columns + column_count; column++) {
        if (!column->heading || !shows_column(listing, column->content))
            continue;
        bool is_per_call = column->content == FIELD_MEAN && column->drop_rank && weight_replaces_time(weight);
        /* The column that shares are of stays on the narrowest terminal. */
        unsigned drop_rank = strcmp(column->heading, weight->name) == 0 ? 0 : column->drop_rank;
        listing->contents[count] = column->content;
        listing->layout[count++] = (struct grid_column){is_per_call ? "per call" : column->heading,
                                                        is_text(column->content), drop_rank};
    }
    grid_init(&listing->grid, listing->layout, count);
}

void listing_add_calls(struct listing *listing, struct value calls)
{
    const char *unknown = view_knows(listing->view, METRIC_CALLS) ? "-" : "";
    grid_add_text(&listing->grid, calls.type == VALUE_UNKNOWN ? unknown : format_count(calls.integer).text);
}

void listing_add_source(struct listing *listing, const struct frame *frame)
{
    grid_add_text(&listing->grid, describe_source(&listing->grid.arena, frame, !listing->width));
}

static void add_figure(struct listing *listing, const struct function *function, enum field_index field)
{
    const struct weight *further = fields[field].weight;
    const struct weight *weight = further              ? further
                                  : field >= FIELD_P50 ? &weights[WEIGHT_TIME]
                                                       : weight_of_costs(listing->view->settings.weight);
    const struct value value = further && listing->with_callees ? total_value(function, further->metric)
                                                                : field_value(function, field);
    bool is_lower_bound = value.too_low || value.open_ended;
    double number = value.type == VALUE_REAL ? value.real : (double)value.integer;
    listing->shows.estimate |= value.estimated;
    listing->shows.partly_timed |= value.too_low;
    listing->shows.per_call |= field == FIELD_MEAN && weight_replaces_time(weight);
    if (value.type == VALUE_UNKNOWN)
        grid_add_text(
            &listing->grid,
            view_knows(listing->view, weight->unit == UNIT_NANOSECONDS ? METRIC_SELF_NS : weight->metric)
                ? "-"
                : "");
    else if (further && number == 0 && !is_lower_bound)
        grid_add_text(&listing->grid, "0");
    else
        grid_add(&listing->grid, "%s%s", inexact_signs(is_lower_bound, value.estimated),
                 format_weight(weight, number).text);
}

static void add_share(struct listing *listing, struct share share)
{
    const struct number fraction = format_fraction(share.value);
    /* "<0.1%" and the like have a sign already. */
    grid_add(&listing->grid, "%.*s%s", strchr("<>", *fraction.text) == NULL, &share.sign,
             share.known ? fraction.text : "-");
}

static void add_interval(struct listing *listing, struct share share)
{
    grid_add(&listing->grid, "%s%s", share.uncertain ? "?" : "",
             share.has_interval ? format_interval(thousandths(share.low), thousandths(share.high)).text : "");
    listing->shows.interval |= share.has_interval;
    listing->shows.uncertain |= share.uncertain;
    if (share.longer > listing->shows.longer)
        listing->shows.longer = share.longer;
}

/* Where nothing was counted, a note on every row would say nothing. */
static const char *note_on_hooks(struct listing *listing, const struct row *row)
{
    const struct function *function = row->function;
    listing->shows.any_line |= frame_is_of_any_line(function->frame);
    listing->shows.untimed |=
        view_knows(listing->view, METRIC_SELF_NS) && !frame_is_of_any_line(function->frame) &&
        !(function->measures.marks & (MARK_COUNTED_APART | MARK_PARTLY_TIMED)) &&
        frame_is_function(function->frame) && !measures_know(&function->measures, METRIC_SELF_NS);
    if (function->frame->kind == FRAME_ZONE)
        return "zone";
    if (measures_count_metric(&function->measures) == METRIC_LIBRARY_CALLS) {
        listing->shows.library = true;
        bool names_caller = row->source && row->source != function->frame;
        return names_caller ? NULL : "uninstrumented";
    }
    if (!view_knows(listing->view, METRIC_CALLS) || !frame_is_function(function->frame) ||
        !(function->measures.marks & MARK_UNINSTRUMENTED))
        return NULL;
    bool counted = measures_know(&function->measures, METRIC_CALLS);
    listing->shows.uninstrumented |= !counted;
    listing->shows.partly_counted |= counted;
    return counted ? "partly counted" : "uninstrumented";
}

static void add_notes(struct listing *listing, const struct row *row)
{
    const struct function *function = row->function;
    const struct measures *measures = &function->measures;
    static const struct {
        enum metric metric;
        const char *word;
    } counted[] = {{METRIC_JUMPS, "jumped"},
                   {METRIC_OPEN, "open"},
                   {METRIC_UNDECIDED, "undecided"},
                   {METRIC_FOLDED, "folded"}};

    struct arena *arena = &listing->grid.arena;
    const char *notes = note_on_hooks(listing, row);
    listing->shows.outside |= function->frame->kind == FRAME_UNPLACED &&
                              measures_know(measures, METRIC_ALLOC_COUNT) &&
                              !listing->view->summary.is_imported;
    listing->shows.lines |= function->frame->kind == FRAME_LINE;
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        uint64_t count = measures->values[counted[i].metric];
        if (count)
            notes = arena_join(arena, notes, ", ",
                               arena_print(arena, "%s %s", format_count(count).text, counted[i].word));
    }
    if (function->recursive && !measures->values[METRIC_FOLDED])
        notes = arena_join(arena, notes, ", ", "recursive");
    listing->shows.recursion |= function->recursive;
    grid_add_text(&listing->grid, notes);
}

static bool adds_up(int content)
{
    return content == FIELD_SELF || (content < FIELD_COUNT && fields[content].weight);
}

void listing_add_row(struct listing *listing, const struct row *row)
{
    for (size_t i = 0; i < listing->grid.column_count; i++) {
        int content = listing->contents[i];
        if (content == FIELD_NAME)
            grid_add(&listing->grid, "%*s%s", row->indent, "", row->name);
        else if (content == FIELD_CALLS)
            listing_add_calls(listing, row->calls);
        else if (content == COLUMN_SHARE)
            add_share(listing, row->share);
        else if (content == COLUMN_INTERVAL)
            add_interval(listing, row->share);
        else if (row->is_remainder && !adds_up(content))
            grid_add_text(&listing->grid, NULL);
        else if (content == FIELD_LABELS) /* an indented row has those of the row that it is under */
            grid_add_text(&listing->grid, row->indent ? NULL : row->function->labels);
        else if (content == FIELD_FILE)
            listing_add_source(listing, row->source);
        else if (content == COLUMN_NOTES)
            add_notes(listing, row);
        else
            add_figure(listing, row->function, (enum field_index)content);
    }
}

void listing_print(struct listing *listing, const char *format, ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    fputs(listing->owes_blank_line ? "\n" : "", listing->out);
    listing->owes_blank_line = false;
    print_wrapped(listing->out, listing->width, PARAGRAPH_INDENT, "%s", text);
}

void listing_print_rows(struct listing *listing, const char *remark)
{
    const char *dropped = grid_print(&listing->grid, listing->out, listing->width);
    listing->owes_blank_line = true;
    if (remark)
        listing_print(listing, "%s", remark);
    if (dropped)
        listing_print(listing, "A wider terminal, or a pipe, also gets: %s.", dropped);
}
