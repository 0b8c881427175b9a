/* The call tree as an indented outline, heaviest callee first. */
#include "post/support/numbers.h"
#include "post/view/ranking.h"
#include "post/write/text/page.h"

#include <stdlib.h>

/* Indents start again after this many levels, with the depth spelled out. */
enum { LEVELS_OFF_TERMINAL = 50, COLUMNS_PER_LEVEL = 5, LEVELS_MIN = 2 };

enum {
    SHARE,
    INTERVAL,
    TOTAL,
    CPU,
    BLOCKED,
    PREEMPTED,
    SAMPLES,
    HEAP,
    SELF = CPU + PART_COUNT,
    PER_CALL,
    CALLS,
    NAME,
    NOTES,
    COLUMN_COUNT
};

static const struct grid_column columns[COLUMN_COUNT] = {
    [SHARE] = {"share", false, 0},       [INTERVAL] = {"95%", false, 4},
    [TOTAL] = {"total", false, 1},       [CPU] = {"cpu", false, 6},
    [BLOCKED] = {"blocked", false, 3},   [PREEMPTED] = {"preempted", false, 5},
    [SAMPLES] = {"samples", false, 0},   [SELF] = {"self", false, 2},
    [CALLS] = {"calls", false, 0},       [NAME] = {"function", true, 0},
    [NOTES] = {"notes", true, 7},        HEAP_COLUMNS(HEAP, 5),
    [PER_CALL] = {"per call", false, 3},
};

struct links {
    uint32_t first_child; /* ROOT_NODE for none, here and below */
    uint32_t next_sibling;
};

/* Few paths allocate, and fewer leak. The others would bury them. */
static bool is_listed(const struct view *view, uint32_t node)
{
    const struct weight *weight = view->settings.weight;
    if (weight_is_of_heap(weight))
        return view->places[node].total_weight;
    const struct measures total = view_total(view, node);
    return weight_concerns(weight, &total);
}

/* Links the `count` heaviest of the listed nodes into a tree. The caller frees the array. */
static struct links *link_heaviest(const struct view *view, size_t count)
{
    uint64_t *unknown = weigh_unknown_time(view);
    struct rank *ranks = rank_nodes(view, unknown);
    free(unknown);
    struct links *links = allocate(view->node_count, sizeof(*links));
    for (size_t kept = 0, i = 1; kept < count; i++)
        if (is_listed(view, ranks[i].node))
            ranks[++kept] = ranks[i];
    for (size_t i = count; i > 0; i--) {
        uint32_t node = ranks[i].node;
        struct links *parent = &links[view->nodes[node].parent];
        links[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    free(ranks);
    return links;
}

static uint32_t next_in_outline(const struct view *view, const struct links *links, uint32_t node)
{
    if (links[node].first_child != ROOT_NODE)
        return links[node].first_child;
    while (node != ROOT_NODE && links[node].next_sibling == ROOT_NODE)
        node = view->nodes[node].parent;
    return links[node].next_sibling;
}

static uint32_t indented_levels(const struct page *page)
{
    return page->columns ? (uint32_t)(page->columns / COLUMNS_PER_LEVEL + LEVELS_MIN) : LEVELS_OFF_TERMINAL;
}

static void add_name(struct page *page, uint32_t node)
{
    uint32_t level = page->view->places[node].depth - 1;
    uint32_t levels = indented_levels(page);
    int indent = (int)(level % levels) * (page->columns ? 1 : 2);
    if (level < levels)
        grid_add(&page->grid, "%*s%s", indent, "", view_name(page->view, node));
    else
        grid_add(&page->grid, "%*s[%u] %s", indent, "", level + 1, view_name(page->view, node));
}

/* A frame that stands for omitted calls shows their number, so that the column adds up. */
static struct value calls_of(const struct view *view, uint32_t node)
{
    struct value calls = {.type = VALUE_INTEGER};
    if (view_calls(view, node, &calls.integer))
        return calls;
    const struct node *own = &view->nodes[node];
    calls.integer = own->measures.values[METRIC_CALLS];
    bool holds_calls =
        view_frame(view, node)->kind == FRAME_OMITTED && calls.integer && !view->settings.inverted;
    return holds_calls ? calls : (struct value){0};
}

/* In an inverted view a node's own measures are those of the callee at the head of its path. */
static void add_notes(struct page *page, const struct function *function, uint32_t node)
{
    struct function noted = *function;
    noted.recursive = false;
    if (page->view->settings.inverted)
        noted.measures =
            (struct measures){.marks = view_uninstrumented(page->view, node) ? MARK_UNINSTRUMENTED : 0};
    page_add_notes(page, &noted);
}

static void add_row(struct page *page, uint32_t node)
{
    const struct view *view = page->view;
    struct function function = {0};
    function_add_node(&function, view, node, (struct outermost){true, true});

    page_add_share(page, total_share(&function));
    page_add_cost(page, &function, FIELD_TOTAL);
    page_add_parts(page, &function, true);
    if (view->settings.inverted)
        grid_skip(&page->grid, 1);
    else
        page_add_cost(page, &function, FIELD_SELF);
    if (view->settings.inverted || !weight_replaces_time(view->settings.weight))
        grid_skip(&page->grid, 1);
    else
        page_add_cost(page, &function, FIELD_MEAN);
    page_add_calls(page, calls_of(view, node));
    add_name(page, node);
    add_notes(page, &function, node);
    measures_deinit(&function.measures);
}

static size_t count_paths(const struct view *view)
{
    size_t count = 0;
    for (uint32_t i = 1; i < view->node_count; i++)
        count += is_listed(view, i);
    return count;
}

bool write_tree(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    size_t path_count = count_paths(view);
    size_t shown = options->row_limit && options->row_limit < path_count ? options->row_limit : path_count;
    struct links *links = link_heaviest(view, shown);

    struct page page;
    page_begin(&page, out, view, options, columns, COLUMN_COUNT);
    bool indent_restarts = false;
    for (uint32_t node = links[ROOT_NODE].first_child; node != ROOT_NODE;
         node = next_in_outline(view, links, node)) {
        add_row(&page, node);
        indent_restarts |= view->places[node].depth > indented_levels(&page);
    }
    free(links);

    struct arena *arena = &page.grid.arena;
    const char *remark = NULL;
    if (view->settings.inverted)
        remark = "Inverted: under each function are its callers, with the part of its own weight that came "
                 "through them.";
    if (path_count < view->node_count - 1 && weight_is_of_heap(view->settings.weight))
        remark = arena_join(arena, remark, " ", "Paths that weigh nothing are left out.");
    if (indent_restarts)
        remark = arena_join(arena, remark, " ", "[N] gives the depth where the indent starts again.");
    if (shown < path_count)
        remark =
            arena_join(arena, remark, " ",
                       arena_print(arena, "These are the heaviest %s of %s%s paths; --limit 0 shows all.",
                                   format_count(shown).text, view->settings.is_cut ? "more than " : "",
                                   format_count(path_count).text));
    page_end(&page, remark);
    return true;
}
