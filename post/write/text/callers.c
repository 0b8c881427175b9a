/* --callers: who calls a function, from which lines, how often, and at what cost. Each function of that name
 * has a section. */
#include "post/support/text.h"
#include "post/view/call_sites.h"
#include "post/view/subject.h"
#include "post/write/text/listing.h"

#include <stdlib.h>

static const struct column columns[] = {
    {"calls", FIELD_CALLS, 0},   {"total", FIELD_TOTAL, 1},   {"share", COLUMN_SHARE, 2},
    {"95%", COLUMN_INTERVAL, 5}, WEIGHT_COLUMNS(9, 3, 8, 8),  {"self", FIELD_SELF, 7},
    {"mean", FIELD_MEAN, 4},     {"labels", FIELD_LABELS, 0}, {"function and its callers", FIELD_NAME, 0},
    {"source", FIELD_FILE, 6},   {"notes", COLUMN_NOTES, 10},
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
    return order ? order : compare_numbers(caller_of(a)->id, caller_of(b)->id);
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

static void add_row(struct listing *listing, const struct function *calls, int indent, const char *name,
                    const struct frame *source)
{
    struct share share =
        listing->view->settings.weight->metric == METRIC_CALLS ? self_share(calls) : total_share(calls);
    listing_add_row(listing, &(struct row){calls, shown_calls(calls), share, indent, name, .source = source});
}

/* A caller of MAP_ABSENT stands for the folded calls of all. */
static void add_sites(struct listing *listing, const struct function *function, uint32_t caller,
                      const struct call_sites *sites)
{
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
        const struct frame_site *place = calls.frame->site;
        uint32_t host = frames_site_caller(frames, calls.frame);
        const char *name =
            place->line ? arena_print(&listing->grid.arena, "line %u", place->line) : "(any line)";
        if (host != caller)
            name = arena_print(&listing->grid.arena, "%s of %s", name, listing->view->names[host]);
        add_row(listing, &calls, 4, name, &(struct frame){.file = place->file, .line = place->line});
    }
}

/* Returns how many callers the limit left out. */
static size_t add_section(struct listing *listing, const struct function *function,
                          const struct functions *by_caller, const struct call_sites *sites, size_t row_limit)
{
    add_row(listing, function, 0, function->name, function->frame);
    size_t count = 0;
    for (const struct function *at = by_caller->items; at < by_caller->items + by_caller->count; at++) {
        const char *name = at->caller == ROOT_FRAME ? no_caller.name : listing->view->names[at->caller];
        if (at->frame == function->frame && at->labels == function->labels &&
            (++count <= row_limit || !row_limit)) {
            add_row(listing, at, 2, name, caller_of(at));
            add_sites(listing, function, at->caller, sites);
        }
    }
    if (function->measures.values[METRIC_FOLDED]) {
        struct function folded = {.view = listing->view, .frame = function->frame};
        measures_record(&folded.measures, METRIC_CALLS, function->measures.values[METRIC_FOLDED]);
        add_row(listing, &folded, 2, folded_caller.name, &folded_caller);
        add_sites(listing, function, MAP_ABSENT, sites);
    }
    return count - within_limit(count, row_limit);
}

bool write_callers(FILE *out, const struct view *view, const struct write_options *options,
                   struct error *error)
{
    SCOPED_FREE bool *is_wanted = find_subject(view, "--callers", options->function, error);
    if (!is_wanted)
        return false;
    SCOPED(functions_deinit) struct functions functions, by_caller;
    list_functions(&functions, view, NULL);
    list_by_caller(&by_caller, view, is_wanted);
    SCOPED(call_sites_deinit) struct call_sites sites;
    call_sites_init(&sites, view, is_wanted, false);

    struct listing listing = {out, view, options->columns, .with_callees = true};
    listing_begin(&listing, columns, COUNT_OF(columns));
    listing_print_caption(&listing);
    size_t left_out = 0;
    for (size_t i = 0; i < functions.count; i++)
        if (is_wanted[function_frame_index(&functions.items[i])])
            left_out += add_section(&listing, &functions.items[i], &by_caller, &sites, options->row_limit);
    const char *remark =
        arena_print(&listing.grid.arena, "--limit 0 shows %zu more caller%s.", left_out, plural(left_out));
    listing_end(&listing, left_out ? remark : NULL);

    return true;
}
