/* --tree: the call tree as an indented outline, heaviest callee first. */
#include "post/view/ranking.h"
#include "post/write/text/listing.h"

#include <stdlib.h>

/* Indents start again after this many levels, with the depth spelled out. */
enum { LEVELS_OFF_TERMINAL = 50, COLUMNS_PER_LEVEL = 5, LEVELS_MIN = 2 };

struct links {
    uint32_t first_child; /* ROOT_NODE for none, here and below */
    uint32_t next_sibling;
};

/* The paths that have rows unless a limit cuts them. A path is listed only if its parent is. */
struct paths {
    bool *is_listed; /* for each node */
    size_t count, weightless;
};

static struct paths choose_paths(const struct view *view, const struct write_options *options)
{
    struct paths paths = {.is_listed = allocate(view->node_count, sizeof(bool))};
    paths.is_listed[ROOT_NODE] = true;
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct measures total = view_total(view, i);
        if (!weight_concerns(view->settings.weight, &total))
            continue;
        bool keeps_counts = !options->columns || view->settings.per_call.calls;
        paths.is_listed[i] =
            paths.is_listed[view->nodes[i].parent] && !is_weightless(view, options, &total, keeps_counts);
        paths.count += paths.is_listed[i];
        paths.weightless += !paths.is_listed[i];
    }
    return paths;
}

/* Links the `count` heaviest of the listed nodes into a tree. The caller frees the array. */
static struct links *link_heaviest(const struct view *view, const bool *is_listed, size_t count)
{
    uint64_t *unknown = weigh_unknown_time(view);
    SCOPED_FREE struct rank *ranks = rank_nodes(view, unknown);
    free(unknown);
    struct links *links = allocate(view->node_count, sizeof(*links));
    for (size_t kept = 0, i = 1; kept < count; i++)
        if (is_listed[ranks[i].node])
            ranks[++kept] = ranks[i];
    for (size_t i = count; i > 0; i--) {
        uint32_t node = ranks[i].node;
        struct links *parent = &links[view->nodes[node].parent];
        links[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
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

static uint32_t indented_levels(const struct listing *listing)
{
    return listing->width ? (uint32_t)(listing->width / COLUMNS_PER_LEVEL + LEVELS_MIN) : LEVELS_OFF_TERMINAL;
}

/* A frame that stands for omitted calls shows their number, so that the column adds up. */
static struct value calls_of(const struct view *view, uint32_t node)
{
    uint64_t calls = view->nodes[node].measures.values[METRIC_CALLS];
    bool holds_calls = view_frame(view, node)->kind == FRAME_OMITTED && calls && !view->settings.inverted;
    bool is_known = holds_calls || view_calls(view, node, &calls);
    return integer_value(is_known, calls);
}

static void add_row(struct listing *listing, uint32_t node)
{
    const struct view *view = listing->view;
    struct function function = {0};
    function_add_node(&function, view, node, (struct outermost){true, true});
    function.recursive = false; /* the outline itself shows that */
    /* In an inverted view a node's own measures are those of the callee at the top of its path. */
    if (view->settings.inverted) {
        uint16_t marks = function.measures.marks & MARK_PARTLY_TIMED;
        measures_deinit(&function.measures);
        function.measures.marks = view_uninstrumented(view, node) ? marks | MARK_UNINSTRUMENTED : marks;
        if (view_uninstrumented(view, node) && calls_of(view, node).type != VALUE_UNKNOWN)
            measures_record(&function.measures, METRIC_LIBRARY_CALLS, calls_of(view, node).integer);
    }

    uint32_t level = view->places[node].depth - 1, levels = indented_levels(listing);
    struct row row = {&function, calls_of(view, node), total_share(&function), .name = function.name};
    row.indent = (int)(level % levels) * (listing->width ? 1 : 2);
    if (level >= levels)
        row.name = arena_print(&listing->grid.arena, "[%u] %s", level + 1, function.name);
    listing_add_row(listing, &row);
    measures_deinit(&function.measures);
}

static void begin_outline(struct listing *listing)
{
    bool has_self = !listing->view->settings.inverted;
    bool has_mean = has_self && weight_replaces_time(listing->view->settings.weight);
    bool is_of_calls = listing->view->settings.weight->metric == METRIC_CALLS;
    const struct column columns[] = {
        {"share", COLUMN_SHARE, 0},
        {"95%", COLUMN_INTERVAL, 5},
        {"total calls", COLUMN_TOTAL_CALLS, 1},
        {"total", FIELD_TOTAL, is_of_calls ? 4 : 1},
        WEIGHT_COLUMNS(6, 4, 5, 5),
        {has_self ? "self" : NULL, FIELD_SELF, is_of_calls ? 5 : 3},
        {has_mean ? "per call" : NULL, FIELD_MEAN, 4},
        {"calls", FIELD_CALLS, 0},
        {"calls each", COLUMN_CALLS_EACH, 0},
        {"function", FIELD_NAME, 0},
        {"notes", COLUMN_NOTES, 7},
    };
    listing_begin(listing, columns, COUNT_OF(columns));
}

bool write_tree(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    const struct paths paths = choose_paths(view, options);
    size_t shown = within_limit(paths.count, options->row_limit);
    SCOPED_FREE struct links *links = link_heaviest(view, paths.is_listed, shown);
    free(paths.is_listed);

    struct listing listing = {out, view, options->columns, .with_callees = true};
    begin_outline(&listing);
    listing_print_caption(&listing);
    print_idleness(&listing, options);
    if (view->settings.inverted)
        listing_print(&listing, "Under each function are its callers, with their parts of its own %s:",
                      view->settings.weight->meaning);
    bool indent_restarts = false;
    for (uint32_t node = links[ROOT_NODE].first_child; node != ROOT_NODE;
         node = next_in_outline(view, links, node)) {
        add_row(&listing, node);
        indent_restarts |= view->places[node].depth > indented_levels(&listing);
    }

    struct arena *arena = &listing.grid.arena;
    const char *remark = describe_left_out(arena, "path", paths.count - shown, paths.weightless);
    if (view->settings.is_cut && shown < paths.count)
        remark = arena_print(arena, "These are the heaviest %s of more than %s paths; --limit 0 shows all.",
                             format_count(shown).text, format_count(paths.count).text);
    if (indent_restarts)
        remark = arena_join(arena, remark, " ", "[N] is the depth, where the indent starts again.");
    listing_end(&listing, remark);
    return true;
}
