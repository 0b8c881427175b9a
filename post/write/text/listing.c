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

/* The view's own weight is in the columns of self and total. Another gets a column if it is the sort key, a
 * notable part of wall time, or what goes with a weight of memory. */
static bool shows_weight(const struct listing *listing, const struct field *field)
{
    const struct view *view = listing->view;
    const struct weight *weight = view->settings.weight;
    enum metric metric = field->weight->metric;
    if (!view_knows(view, metric) || metric == weight->metric)
        return false;
    if (listing->sorted_by == field)
        return true;
    if (weight->metric != METRIC_SELF_NS)
        return weight_is_of_heap(weight) && (metric == METRIC_ALLOC_BYTES || metric == METRIC_ALLOC_COUNT);
    if (metric == METRIC_CPU_NS)
        return view_shows_wait(view, METRIC_BLOCKED_NS) || view_shows_wait(view, METRIC_PREEMPTED_NS);
    return metric < METRIC_SAMPLES && view_shows_wait(view, metric);
}

static bool shows_column(const struct listing *listing, int content)
{
    const struct view *view = listing->view;
    const struct per_call *per_call = &view->settings.per_call;
    if (content == COLUMN_CALLS_EACH || content == COLUMN_INSIDE_EACH)
        return per_call->calls && (content == COLUMN_CALLS_EACH || per_call->keeps_all_calls);
    if (content == COLUMN_TOTAL_CALLS)
        return view->settings.weight->metric == METRIC_CALLS;
    if (content == FIELD_CALLS || content >= FIELD_COUNT)
        return true;
    bool is_sort_key = listing->sorted_by == &fields[content];
    if (content == FIELD_MEAN)
        return view_knows(view, METRIC_CALLS) && (is_sort_key || !per_call->calls);
    if (content >= FIELD_P50 && content <= FIELD_MAX)
        return has_durations(view) &&
               (is_sort_key ||
                (weight_of_costs(view->settings.weight)->metric == METRIC_SELF_NS && !per_call->calls));
    return !fields[content].weight || shows_weight(listing, &fields[content]);
}

/* Whether --per-call divides the column. */
static bool is_sum(int content)
{
    return content == FIELD_SELF || content == FIELD_TOTAL || content == COLUMN_TOTAL_CALLS ||
           (content < FIELD_COUNT && content != FIELD_CALLS && fields[content].weight);
}

/* A heading says so where its figures are not what the caption calls 100%. */
static const char *heading_of(const struct listing *listing, const struct column *column, struct arena *arena)
{
    const struct view_settings *settings = &listing->view->settings;
    const char *heading = column->heading;
    if (column->content == FIELD_MEAN && weight_of_costs(settings->weight)->metric != METRIC_SELF_NS)
        return "per call";
    if (column->content >= FIELD_TOTAL && column->content <= FIELD_MEAN &&
        settings->weight->metric == METRIC_CALLS)
        heading = arena_print(arena, "%s time", heading);
    return settings->per_call.calls && is_sum(column->content) ? arena_print(arena, "%s each", heading)
                                                               : heading;
}

static bool is_text(int content)
{
    return content == FIELD_NAME || content == FIELD_FILE || content == FIELD_LABELS ||
           content == COLUMN_NOTES || content == COLUMN_TEXT;
}

bool is_weightless(const struct view *view, const struct write_options *options, const struct measures *part,
                   bool keeps_counts)
{
    const struct weight *weight = view->settings.weight;
    if (options->shows_all || part->values[weight->metric])
        return false;
    if (weight_is_charged(weight))
        return true;
    if (!measures_know(part, weight->metric) ||
        (measures_open_ended(part) && weight->unit == UNIT_NANOSECONDS))
        return false;
    if (weight->metric != METRIC_SELF_NS)
        return true;
    return view_sum(view, METRIC_SELF_NS) &&
           !(keeps_counts && measures_know(part, measures_count_metric(part)));
}

const char *describe_left_out(struct arena *arena, const char *noun, size_t cut, size_t weightless)
{
    const char *rows = arena_print(arena, "%s more %s%s", format_count(cut + weightless).text, noun,
                                   plural(cut + weightless));
    if (cut && weightless)
        return arena_print(arena, "--limit 0 shows %s, %s of them at 0%%.", rows,
                           format_count(weightless).text);
    return cut + weightless ? arena_print(arena, "--limit 0 shows %s%s.", rows, cut ? "" : " at 0%") : NULL;
}

void listing_begin(struct listing *listing, const struct column *columns, size_t column_count)
{
    assert(column_count <= LISTING_COLUMNS_MAX);
    SCOPED(arena_deinit) struct arena arena = {0};
    bool keeps_names = listing->view->settings.name_style == NAMES_FULL && !listing->width;
    uint32_t verbatim = 0;
    size_t count = 0;
    for (const struct column *column = columns; column < columns + column_count; column++) {
        if (!column->heading || !shows_column(listing, column->content))
            continue;
        if (keeps_names || column->content == FIELD_LABELS)
            verbatim |= 1U << count;
        listing->contents[count] = column->content;
        listing->layout[count++] = (struct grid_column){heading_of(listing, column, &arena),
                                                        is_text(column->content), column->drop_rank};
    }
    grid_init(&listing->grid, listing->layout, count);
    listing->grid.verbatim = verbatim;
    for (size_t i = 0; i < count; i++)
        listing->layout[i].heading = listing->grid.cells[i]; /* the grid's copy outlives the arena */
}

static void add_value(struct listing *listing, const struct weight *weight, struct value value,
                      bool is_bare_zero)
{
    bool is_lower_bound = value.too_low || value.open_ended;
    double number = value.type == VALUE_REAL ? value.real : (double)value.integer;
    /* A column that the whole view lacks stays empty, and so is left out. */
    bool has_column =
        view_knows(listing->view, weight->unit == UNIT_NANOSECONDS ? METRIC_SELF_NS : weight->metric);
    listing->shows.estimate |= value.estimated;
    listing->shows.lower_bound |= is_lower_bound;
    listing->shows.unknown |= value.type == VALUE_UNKNOWN && has_column;
    if (value.type == VALUE_UNKNOWN)
        grid_add_text(&listing->grid, has_column ? "-" : "");
    else if (is_bare_zero && number == 0 && !is_lower_bound)
        grid_add_text(&listing->grid, "0");
    else if (weight->metric == METRIC_CALLS && value.type == VALUE_INTEGER) /* a double would round it */
        grid_add(&listing->grid, "%s%s", inexact_signs(is_lower_bound, false),
                 format_count(value.integer).text);
    else
        grid_add(&listing->grid, "%s%s", inexact_signs(is_lower_bound, value.estimated),
                 format_weight(weight, number).text);
}

void listing_add_calls(struct listing *listing, struct value calls)
{
    add_value(listing, &weights[WEIGHT_CALLS], calls, false);
}

void listing_add_source(struct listing *listing, const struct frame *frame)
{
    grid_add_text(&listing->grid, describe_source(&listing->grid.arena, frame, !listing->width));
}

static struct value divide_if_asked(const struct view *view, struct value sum)
{
    return view->settings.per_call.calls ? value_for_each(view, sum) : sum;
}

static void add_figure(struct listing *listing, const struct function *function, enum field_index field)
{
    const struct weight *further = fields[field].weight;
    const struct weight *weight = further              ? further
                                  : field >= FIELD_P50 ? &weights[WEIGHT_TIME]
                                                       : weight_of_costs(listing->view->settings.weight);
    const struct value value = further && listing->with_callees ? total_value(function, further->metric)
                                                                : field_value(function, field);
    add_value(listing, weight, is_sum((int)field) ? divide_if_asked(listing->view, value) : value, further);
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
    listing->shows.uncertain |= share.uncertain;
    if (share.longer > listing->shows.longer)
        listing->shows.longer = share.longer;
}

/* Where nothing was counted, a note on every row would say nothing. */
static const char *note_on_hooks(struct listing *listing, const struct row *row)
{
    const struct function *function = row->function;
    listing->shows.any_line |= frame_is_of_any_line(function->frame);
    listing->shows.untimed |= view_knows(listing->view, METRIC_SELF_NS) &&
                              !listing->view->settings.inverted && !frame_is_of_any_line(function->frame) &&
                              !(function->measures.marks & (MARK_COUNTED_APART | MARK_PARTLY_TIMED)) &&
                              frame_is_function(function->frame) &&
                              !measures_know(&function->measures, METRIC_SELF_NS);
    if (function->frame->kind == FRAME_ZONE)
        return "zone";
    if (measures_count_metric(&function->measures) == METRIC_LIBRARY_CALLS) {
        listing->shows.uninstrumented = true;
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
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        uint64_t count = measures->values[counted[i].metric];
        if (count)
            notes = arena_join(arena, notes, ", ",
                               arena_print(arena, "%s %s", format_count(count).text, counted[i].word));
    }
    if (function->recursive && !measures->values[METRIC_FOLDED])
        notes = arena_join(arena, notes, ", ", "recursive");
    listing->shows.open |= measures->values[METRIC_OPEN] > 0;
    listing->shows.folded |= measures->values[METRIC_FOLDED] > 0;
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
        else if (content == COLUMN_CALLS_EACH)
            listing_add_calls(listing, value_for_each(listing->view, row->calls));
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
        else if (content == COLUMN_INSIDE_EACH)
            listing_add_calls(listing, value_for_each(listing->view, calls_inside(row->function)));
        else if (content == COLUMN_TOTAL_CALLS)
            listing_add_calls(listing,
                              divide_if_asked(listing->view, total_value(row->function, METRIC_CALLS)));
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
    struct grid *grid = &listing->grid;
    if (grid->cell_count > grid->column_count) {
        const char *dropped = grid_print(grid, listing->out, listing->width);
        listing->owes_blank_line = true;
        if (dropped)
            remark = arena_join(&grid->arena, remark, " ",
                                arena_print(&grid->arena, "A wider terminal adds: %s.", dropped));
    }
    if (remark)
        listing_print(listing, "%s", remark);
}

bool listing_has_column(const struct listing *listing, int content)
{
    for (size_t i = 0; listing->grid.widths && i < listing->grid.column_count; i++)
        if (listing->contents[i] == content && listing->grid.widths[i])
            return true;
    return false;
}
