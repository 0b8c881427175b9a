/* Who calls a function, how often, and at what cost. Each function of that name gets its own rows. */
#include "post/support/numbers.h"
#include "post/view/subject.h"
#include "post/write/text/page.h"

#include <stdlib.h>

enum {
    CALLS,
    TOTAL,
    SHARE,
    INTERVAL,
    CPU,
    BLOCKED,
    PREEMPTED,
    SAMPLES,
    HEAP,
    SELF = CPU + PART_COUNT,
    MEAN,
    LABELS,
    NAME,
    SOURCE,
    NOTES,
    COLUMN_COUNT
};

static const struct grid_column columns[COLUMN_COUNT] = {
    [CALLS] = {"calls", false, 0},
    [TOTAL] = {"total", false, 1},
    [SHARE] = {"share", false, 2},
    [INTERVAL] = {"95%", false, 5},
    [CPU] = {"cpu", false, 9},
    [BLOCKED] = {"blocked", false, 3},
    [PREEMPTED] = {"preempted", false, 8},
    [SAMPLES] = {"samples", false, 0},
    HEAP_COLUMNS(HEAP, 8),
    [SELF] = {"self", false, 7},
    [MEAN] = {"mean", false, 4},
    [LABELS] = {"labels", true, 0},
    [NAME] = {"function and its callers", true, 0},
    [SOURCE] = {"source", true, 6},
    [NOTES] = {"notes", true, 10},
};

static const struct frame no_caller = {.name = "[no recorded caller]", .kind = FRAME_OMITTED};
static const struct frame folded_caller = {.name = "[recursion]", .kind = FRAME_OMITTED};

/* The calls of one function from one caller. */
struct edge {
    const struct frame *caller;
    const char *caller_name;
    struct function callee;
    uint64_t weight;
};

struct edges {
    struct edge *items;
    uint32_t count;
    size_t capacity;
    struct map by_frames;
};

static uint64_t weight_of(const struct view *view, const struct function *function)
{
    return view->settings.weight->metric == METRIC_CALLS
               ? function->measures.values[METRIC_CALLS]
               : function->total.values[view->settings.weight->metric];
}

static void add_call_site(struct edges *edges, const struct view *view, uint32_t node,
                          struct outermost outermost)
{
    uint32_t parent = view->nodes[node].parent;
    uint64_t key = pair_key(view->nodes[parent].frame, view->nodes[node].frame);
    uint32_t index = map_intern(&edges->by_frames, key_within_labels(view, node, key), edges->count);
    if (index == edges->count) {
        edges->items = grow(edges->items, &edges->capacity, ++edges->count, sizeof(*edges->items));
        edges->items[index] =
            parent == ROOT_NODE
                ? (struct edge){.caller = &no_caller, .caller_name = no_caller.name}
                : (struct edge){.caller = view_frame(view, parent), .caller_name = view_name(view, parent)};
    }
    function_add_node(&edges->items[index].callee, view, node, outermost);
}

/* Folded calls were made somewhere below their node, so its parent is not their caller. */
static void remove_folded_calls(struct measures *measures)
{
    uint64_t *values = measures->values;
    values[METRIC_CALLS] -=
        values[METRIC_FOLDED] < values[METRIC_CALLS] ? values[METRIC_FOLDED] : values[METRIC_CALLS];
    values[METRIC_FOLDED] = 0;
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    int order = compare_numbers(a->callee.frame->id, b->callee.frame->id);
    if (!order)
        order = compare_numbers(b->weight, a->weight);
    if (!order)
        order =
            compare_numbers(b->callee.measures.values[METRIC_CALLS], a->callee.measures.values[METRIC_CALLS]);
    return order ? order : compare_numbers(a->caller->id, b->caller->id);
}

static void find_edges(struct edges *edges, const struct view *view, const bool *is_wanted)
{
    struct outermost *outermost = find_outermost_nodes(view);
    for (uint32_t i = 1; i < view->node_count; i++)
        if (is_wanted[view->nodes[i].frame])
            add_call_site(edges, view, i, outermost[i]);
    free(outermost);

    for (uint32_t i = 0; i < edges->count; i++) {
        remove_folded_calls(&edges->items[i].callee.measures);
        edges->items[i].weight = weight_of(view, &edges->items[i].callee);
    }
    if (edges->count)
        qsort(edges->items, edges->count, sizeof(*edges->items), compare_edges);
}

static void add_row(struct page *page, const struct function *calls, int indent, const char *name,
                    const struct frame *frame)
{
    bool by_calls = page->view->settings.weight->metric == METRIC_CALLS;
    page_add_calls(page, field_value(calls, FIELD_CALLS));
    page_add_cost(page, calls, FIELD_TOTAL);
    page_add_share(page, by_calls ? self_share(calls) : total_share(calls));
    page_add_parts(page, calls, true);
    page_add_cost(page, calls, FIELD_SELF);
    page_add_cost(page, calls, FIELD_MEAN);
    grid_add(&page->grid, "%s", calls->labels && !indent ? calls->labels : "");
    grid_add(&page->grid, "%*s%s", indent, "", name);
    page_add_source(page, frame);
    page_add_notes(page, calls);
}

/* Returns how many callers the limit left out. */
static size_t add_section(struct page *page, const struct function *function, const struct edges *edges,
                          size_t row_limit)
{
    add_row(page, function, 0, function->name, function->frame);
    size_t count = 0;
    for (uint32_t i = 0; i < edges->count; i++) {
        const struct edge *edge = &edges->items[i];
        if (edge->callee.frame == function->frame && edge->callee.labels == function->labels &&
            (++count <= row_limit || !row_limit))
            add_row(page, &edge->callee, 2, edge->caller_name, edge->caller);
    }
    if (function->measures.values[METRIC_FOLDED]) {
        struct function folded = {.view = page->view, .frame = function->frame};
        measures_record(&folded.measures, METRIC_CALLS, function->measures.values[METRIC_FOLDED]);
        add_row(page, &folded, 2, folded_caller.name, &folded_caller);
    }
    return row_limit && count > row_limit ? count - row_limit : 0;
}

static void print_sections(FILE *out, const struct view *view, const struct write_options *options,
                           const struct functions *functions, const bool *is_wanted)
{
    struct edges edges = {0};
    find_edges(&edges, view, is_wanted);

    struct page page;
    size_t left_out = 0;
    page_begin(&page, out, view, options, columns, COLUMN_COUNT);
    for (size_t i = 0; i < functions->count; i++)
        if (is_wanted[functions->items[i].frame - view->profile->frames.items])
            left_out += add_section(&page, &functions->items[i], &edges, options->row_limit);
    page_end(&page, left_out ? arena_print(&page.grid.arena, "--limit 0 shows %zu more caller%s.", left_out,
                                           plural(left_out))
                             : NULL);

    for (uint32_t i = 0; i < edges.count; i++)
        measures_deinit(&edges.items[i].callee.measures);
    free(edges.items);
    map_deinit(&edges.by_frames);
}

bool write_callers(FILE *out, const struct view *view, const struct write_options *options,
                   struct error *error)
{
    bool *is_wanted = find_subject(view, "--callers", options->function, error);
    if (!is_wanted)
        return false;
    struct functions functions;
    list_functions(&functions, view, NULL, 0);
    print_sections(out, view, options, &functions, is_wanted);
    free(is_wanted);
    functions_deinit(&functions);
    return true;
}
