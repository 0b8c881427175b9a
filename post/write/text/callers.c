/* --callers and --callees: who calls a function and from which lines, or what it calls, with the counts and
 * the costs. Both give the same figures for the same pair of functions. Each function of that name has a
 * section. */
#include "post/support/text.h"
#include "post/view/call_sites.h"
#include "post/view/subject.h"
#include "post/write/text/listing.h"

#include <stdlib.h>

struct sections {
    struct listing listing;
    const struct write_options *options;
    struct functions pairs;  /* the calls of each callee from each caller */
    struct call_sites sites; /* for the callers */
    bool *lacks_calls; /* for the callees: for each frame, whether the subject may have made more of its calls
                        */
    size_t cut, weightless; /* the rows that are left out */
};

static const struct frame no_caller = {.name = "[no recorded caller]", .kind = FRAME_OMITTED};
static const struct frame folded_caller = {.name = "[recursion]", .kind = FRAME_OMITTED};

static const struct frame *caller_of(const struct function *calls)
{
    return calls->caller == ROOT_FRAME ? &no_caller : &calls->view->profile->frames.items[calls->caller];
}

static uint64_t weight_of(const struct function *calls)
{
    enum metric metric = calls->view->settings.weight->metric;
    return metric == METRIC_CALLS ? calls->measures.values[metric] : calls->total.values[metric];
}

static int compare_callers(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    int order = compare_numbers(weight_of(b), weight_of(a));
    if (!order)
        order = compare_numbers(shown_calls(b).integer, shown_calls(a).integer);
    if (!order)
        order = compare_numbers(caller_of(a)->id, caller_of(b)->id);
    return order ? order : compare_numbers(a->frame->id, b->frame->id);
}

static void list_by_caller(struct functions *by_caller, const struct view *view, const bool *is_wanted)
{
    functions_init_by_caller(by_caller, view, is_wanted);
    /* Folded calls were made somewhere below their node, so its parent is not their caller. */
    for (size_t i = 0; i < by_caller->count; i++) {
        uint64_t *values = by_caller->items[i].measures.values;
        values[METRIC_CALLS] = saturating_subtract(values[METRIC_CALLS], values[METRIC_FOLDED]);
        values[METRIC_FOLDED] = 0;
    }
    qsort(by_caller->items, by_caller->count, sizeof(*by_caller->items), compare_callers);
}

static struct row row_of(const struct function *calls, int indent, const char *name,
                         const struct frame *source)
{
    struct share share =
        calls->view->settings.weight->metric == METRIC_CALLS ? self_share(calls) : total_share(calls);
    return (struct row){calls, shown_calls(calls), share, indent, name, .source = source};
}

static void add_row(struct listing *listing, const struct function *calls, int indent, const char *name,
                    const struct frame *source)
{
    const struct row row = row_of(calls, indent, name, source);
    listing_add_row(listing, &row);
}

/* A caller of MAP_ABSENT stands for the folded calls of all. */
static void add_sites(struct sections *sections, const struct function *function, uint32_t caller)
{
    struct listing *listing = &sections->listing;
    const struct call_sites *sites = &sections->sites;
    const struct frames *frames = &listing->view->profile->frames;
    for (const struct call_site *site = sites->items; site < sites->items + sites->count; site++) {
        struct function calls = site->calls;
        uint64_t *values = calls.measures.values, folded = values[METRIC_FOLDED];
        bool is_listed = caller == MAP_ABSENT
                             ? folded
                             : calls.caller == caller && (!folded || folded < values[METRIC_CALLS]);
        if (!is_listed || site->callee != function_frame_index(function) ||
            strcmp(or_empty(calls.labels), or_empty(function->labels)) != 0)
            continue;
        if (caller == MAP_ABSENT) {
            calls = (struct function){.view = calls.view, .frame = calls.frame};
            measures_record(&calls.measures, METRIC_CALLS, folded);
        }
        values[METRIC_CALLS] -= caller == MAP_ABSENT ? 0 : folded;
        values[METRIC_FOLDED] = 0;
        if (shown_calls(&calls).type == VALUE_UNKNOWN &&
            is_weightless(calls.view, sections->options, &calls.total, false))
            continue;
        const struct frame_site *place = calls.frame->site;
        uint32_t host = frames_site_caller(frames, calls.frame);
        const char *name =
            place->line ? arena_print(&listing->grid.arena, "line %u", place->line) : "(any line)";
        if (host != caller)
            name = arena_print(&listing->grid.arena, "%s of %s", name, listing->view->names[host]);
        add_row(listing, &calls, 4, name, &(struct frame){.file = place->file, .line = place->line});
    }
}

/* `count` is of the section's rows so far. Under a function that weighs nothing itself, all rows stay. So do
 * recursive calls, whose weight is in the total of an outer call. */
static bool gets_row(struct sections *sections, const struct function *subject, const struct function *pair,
                     size_t *count)
{
    const struct write_options *options = sections->options;
    if (weight_of(subject) && !pair->recursive && is_weightless(subject->view, options, &pair->total, true)) {
        sections->weightless++;
        return false;
    }
    bool fits = ++*count <= options->row_limit || !options->row_limit;
    sections->cut += !fits;
    return fits;
}

static void add_callers(struct sections *sections, const struct function *function)
{
    struct listing *listing = &sections->listing;
    const struct functions *pairs = &sections->pairs;
    size_t count = 0;
    for (const struct function *at = pairs->items; at < pairs->items + pairs->count; at++) {
        const char *name = at->caller == ROOT_FRAME ? no_caller.name : listing->view->names[at->caller];
        if (at->frame == function->frame && at->labels == function->labels &&
            gets_row(sections, function, at, &count)) {
            add_row(listing, at, 2, name, caller_of(at));
            add_sites(sections, function, at->caller);
        }
    }
    if (function->measures.values[METRIC_FOLDED]) {
        struct function folded = {.view = listing->view, .frame = function->frame};
        measures_record(&folded.measures, METRIC_CALLS, function->measures.values[METRIC_FOLDED]);
        add_row(listing, &folded, 2, folded_caller.name, &folded_caller);
        add_sites(sections, function, MAP_ABSENT);
    }
}

static void add_callees(struct sections *sections, const struct function *function)
{
    const struct functions *pairs = &sections->pairs;
    size_t count = 0;
    for (const struct function *at = pairs->items; at < pairs->items + pairs->count; at++) {
        if (at->caller != function_frame_index(function) || at->labels != function->labels ||
            !gets_row(sections, function, at, &count))
            continue;
        struct row row = row_of(at, 2, at->name, at->frame);
        row.calls.too_low = sections->lacks_calls[function_frame_index(at)];
        listing_add_row(&sections->listing, &row);
    }
}

static void begin_sections(struct listing *listing, const char *heading)
{
    /* The share stands beside the figure that it is of. */
    bool is_of_calls = listing->view->settings.weight->metric == METRIC_CALLS;
    const struct column columns[] = {
        {"calls", FIELD_CALLS, 0},
        {"calls each", COLUMN_CALLS_EACH, 0},
        {is_of_calls ? NULL : "total", FIELD_TOTAL, 1},
        {"share", COLUMN_SHARE, 2},
        {is_of_calls ? "total" : NULL, FIELD_TOTAL, 3},
        {"95%", COLUMN_INTERVAL, 6},
        WEIGHT_COLUMNS(9, 5, 8, 8),
        {"self", FIELD_SELF, 7},
        {"mean", FIELD_MEAN, 4},
        {"labels", FIELD_LABELS, 0},
        {heading, FIELD_NAME, 0},
        {"source", FIELD_FILE, 6},
        {"notes", COLUMN_NOTES, 10},
    };
    listing_begin(listing, columns, COUNT_OF(columns));
    listing_print_caption(listing);
}

/* Frees the pairs. `noun` is what the rows under a function are to it, and `remark` may be NULL. */
static void print_sections(struct sections *sections, const bool *is_wanted, const char *noun,
                           void (*add_rows)(struct sections *, const struct function *), const char *remark)
{
    struct listing *listing = &sections->listing;
    SCOPED(arena_deinit) struct arena arena = {0};
    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, listing->view, NULL);
    begin_sections(listing, arena_print(&arena, "function and its %ss", noun));
    if (sections->options->why_uncounted) {
        listing_print(listing, "%s", sections->options->why_uncounted);
        fputc('\n', listing->out);
    }
    for (const struct function *at = functions.items; at < functions.items + functions.count; at++) {
        if (is_wanted[function_frame_index(at)]) {
            add_row(listing, at, 0, at->name, at->frame);
            add_rows(sections, at);
        }
    }
    const char *left_out = describe_left_out(&arena, noun, sections->cut, sections->weightless);
    listing_end(listing, left_out ? arena_join(&arena, remark, " ", left_out) : remark);
    functions_deinit(&sections->pairs);
}

bool write_callers(FILE *out, const struct view *view, const struct write_options *options,
                   struct error *error)
{
    SCOPED_FREE bool *is_wanted = find_subject(view, "--callers", options->function, error);
    if (!is_wanted)
        return false;
    struct sections sections = {{out, view, options->columns, .with_callees = true}, .options = options};
    list_by_caller(&sections.pairs, view, is_wanted);
    call_sites_init(&sections.sites, view, is_wanted, false);
    print_sections(&sections, is_wanted, "caller", add_callers, NULL);
    call_sites_deinit(&sections.sites);
    return true;
}

bool write_callees(FILE *out, const struct view *view, const struct write_options *options,
                   struct error *error)
{
    SCOPED_FREE bool *is_wanted = find_subject(view, "--callees", options->function, error);
    if (!is_wanted)
        return false;
    uint32_t frame_count = view->profile->frames.count;
    SCOPED_FREE bool *has_strays = find_strayed_calls(view, is_wanted, frame_count);
    SCOPED_FREE bool *is_callee = allocate(frame_count, sizeof(*is_callee));
    SCOPED_FREE bool *lacks_calls = allocate(frame_count, sizeof(*lacks_calls));
    const char *remark = "It calls no function that was recorded.";
    bool lacks_any = false;
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];
        is_callee[node->frame] |= is_wanted[view->nodes[node->parent].frame];
        lacks_calls[node->frame] |= has_strays[i];
        lacks_any |= has_strays[i];
        remark = is_callee[node->frame] ? NULL : remark;
    }
    if (options->why_uncounted && view_knows(view, METRIC_CALLS))
        remark = "Any counted function that it calls is listed as a callee of its caller.";
    else if (lacks_any)
        remark = "Folded or truncated calls have no known caller, and are missing here.";
    struct sections sections = {
        {out, view, options->columns, .with_callees = true}, .options = options, .lacks_calls = lacks_calls};
    list_by_caller(&sections.pairs, view, is_callee);
    print_sections(&sections, is_wanted, "callee", add_callees, remark);
    return true;
}
