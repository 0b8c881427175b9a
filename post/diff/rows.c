#include "post/diff/rows.h"

#include <math.h>
#include <stdlib.h>

enum { RUNS_TO_CUT_ONE = 4 };

static const struct tree *tree_of(const struct diff *diff, size_t run, bool inverted)
{
    return inverted ? &diff->runs[run].inverted_tree : &diff->runs[run].tree;
}

static void find_nodes(struct layout *layout)
{
    const struct view *view = layout->view;
    struct map children = {0};
    for (uint32_t i = 1; i < view->node_count; i++)
        map_intern(&children, pair_key(view->nodes[i].parent, view->nodes[i].frame), i);
    layout->nodes_of_runs = allocate(layout->run_count, sizeof(*layout->nodes_of_runs));
    for (size_t run = 0; run < layout->run_count; run++) {
        const struct tree *tree = tree_of(layout->diff, run, view->settings.inverted);
        uint32_t *nodes = layout->nodes_of_runs[run] = allocate(tree->count, sizeof(*nodes));
        for (uint32_t i = 1; i < tree->count; i++)
            nodes[i] = map_find(&children, pair_key(nodes[tree->nodes[i].parent], tree->nodes[i].frame));
    }
    map_deinit(&children);
}

/* functions_init lists them in the order in which the nodes first name them. */
static void find_functions(struct layout *layout)
{
    const struct view *view = layout->view;
    if (!view->settings.inverted)
        functions_init(&layout->functions, view);
    layout->outermost = find_outermost_nodes(view);
    layout->row_count = view->node_count + layout->functions.count;
    layout->function_rows = allocate(view->node_count, sizeof(*layout->function_rows));
    struct map rows = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        layout->function_rows[i] = NO_ROW;
        if (i != ROOT_NODE && !view->settings.inverted && !frame_kind_is_heading(view_frame(view, i)->kind))
            layout->function_rows[i] = map_intern(&rows, key_within_labels(view, i, view->nodes[i].frame),
                                                  view->node_count + (uint32_t)rows.count);
    }
    map_deinit(&rows);
}

static void note_presence(struct row_facts *facts, enum side side, const struct measures *measures)
{
    facts->present[side] = true;
    facts->counted[side] |= measures_know(measures, METRIC_CALLS);
    facts->lacks_time |= measures->values[METRIC_CALLS] && !measures_know(measures, METRIC_SELF_NS);
}

static void note_open_end(struct layout *layout, uint32_t node, enum side side)
{
    for (bool is_own = true;; is_own = false, node = layout->view->nodes[node].parent) {
        const uint32_t rows[] = {node, layout->function_rows[node]};
        for (size_t i = 0; i < COUNT_OF(rows) && rows[i] != NO_ROW; i++) {
            layout->facts[rows[i]].open_self[side] |= is_own;
            layout->facts[rows[i]].open_total[side] = true;
        }
        if (node == ROOT_NODE)
            return;
    }
}

static void find_facts(struct layout *layout)
{
    layout->facts = allocate(layout->row_count, sizeof(*layout->facts));
    for (size_t run = 0; run < layout->run_count; run++) {
        const struct tree *tree = tree_of(layout->diff, run, layout->view->settings.inverted);
        enum side side = run < layout->diff->run_counts[BEFORE] ? BEFORE : AFTER;
        for (uint32_t i = 0; i < tree->count; i++) {
            uint32_t node = layout->nodes_of_runs[run][i];
            note_presence(&layout->facts[node], side, &tree->nodes[i].measures);
            if (layout->function_rows[node] != NO_ROW)
                note_presence(&layout->facts[layout->function_rows[node]], side, &tree->nodes[i].measures);
            if (tree->nodes[i].measures.marks & MARK_LAST_SEEN)
                note_open_end(layout, node, side);
        }
    }
}

struct layout *layout_create(struct view *view, const struct profile *profile, const struct diff *diff,
                             bool inverted)
{
    struct layout *layout = allocate(1, sizeof(*layout));
    *layout = (struct layout){
        .diff = diff, .view = view, .run_count = diff->run_counts[BEFORE] + diff->run_counts[AFTER]};
    struct tree merged;
    tree_init(&merged);
    for (size_t run = 0; run < layout->run_count; run++)
        tree_merge(&merged, ROOT_NODE, tree_of(diff, run, inverted));
    struct view_settings settings = diff->settings.view;
    settings.inverted = inverted;
    view_init(view, profile, &merged, &settings);
    tree_deinit(&merged);

    find_nodes(layout);
    find_functions(layout);
    find_facts(layout);
    return layout;
}

void layout_destroy(struct layout *layout)
{
    for (size_t run = 0; run < layout->run_count; run++)
        free(layout->nodes_of_runs[run]);
    free(layout->nodes_of_runs);
    functions_deinit(&layout->functions);
    free(layout->function_rows);
    free(layout->outermost);
    free(layout->facts);
    free(layout);
}

static void add_row(const struct tally *tally, double *into, const double *from)
{
    for (size_t run = 0; run < tally->run_count; run++)
        into[run] += from[run];
}

static void add_up(struct tally *tally, const struct layout *layout)
{
    for (uint32_t node = layout->view->node_count; node-- > 0;) {
        const double *self = tally_row(tally, node, false);
        double *total = tally_row(tally, node, true);
        add_row(tally, total, self);
        if (node != ROOT_NODE)
            add_row(tally, tally_row(tally, layout->view->nodes[node].parent, true), total);
        uint32_t function = layout->function_rows[node];
        if (function != NO_ROW)
            add_row(tally, tally_row(tally, function, false), self);
        if (function != NO_ROW && layout->outermost[node].of_all)
            add_row(tally, tally_row(tally, function, true), total);
    }
}

/* A caller's self time is only comparable if it holds the same callees in every run. */
static uint32_t holder_of_time(const struct layout *layout, uint32_t node)
{
    while (!layout->view->settings.inverted && layout->facts[node].lacks_time &&
           layout->view->nodes[node].parent != ROOT_NODE)
        node = layout->view->nodes[node].parent;
    return node;
}

static void fill_nodes(struct tally *tally, const struct layout *layout, enum metric metric,
                       enum metric without, const bool *left_out)
{
    *tally = (struct tally){
        .run_count = layout->run_count,
        .self = allocate(layout->row_count, layout->run_count * sizeof(double)),
        .total = allocate(layout->row_count, layout->run_count * sizeof(double)),
    };
    for (size_t run = 0; run < layout->run_count; run++) {
        const struct tree *tree = tree_of(layout->diff, run, layout->view->settings.inverted);
        for (uint32_t i = 1; i < tree->count; i++) {
            const uint64_t *values = tree->nodes[i].measures.values;
            uint32_t node = layout->nodes_of_runs[run][i];
            node = metric_is_exact(metric) ? node : holder_of_time(layout, node);
            uint64_t aside = without == METRIC_COUNT ? 0 : least_number(values[without], values[metric]);
            if (!left_out || !left_out[node])
                tally_row(tally, node, false)[run] += (double)(values[metric] - aside);
        }
    }
}

void tally_init(struct tally *tally, const struct layout *layout, enum metric metric, enum metric without)
{
    fill_nodes(tally, layout, metric, without, NULL);
    add_up(tally, layout);
}

/* Lowers the greatest of one side's values to the next, if it stands far above that. */
static void cut_spike(double *values, size_t count)
{
    static const double spike_ratio = 1.25;
    size_t highest = 0;
    double next = 0;
    for (size_t run = 1; run < count; run++) {
        next = fmax(next, fmin(values[run], values[highest]));
        highest = values[run] > values[highest] ? run : highest;
    }
    if (count >= RUNS_TO_CUT_ONE && values[highest] > spike_ratio * next)
        values[highest] = next;
}

/* A sampled value is left alone: its highs and lows make up for those of its neighbours. */
void tally_init_steady(struct tally *tally, const struct layout *layout, enum metric metric,
                       const bool *left_out)
{
    const size_t *counts = layout->diff->run_counts;
    fill_nodes(tally, layout, metric, METRIC_COUNT, left_out);
    bool is_timed =
        (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS) && !layout->view->summary.is_imported;
    for (uint32_t node = 1; is_timed && node < layout->view->node_count; node++) {
        if (layout->view->nodes[node].measures.marks & MARK_SELF_SAMPLED)
            continue;
        cut_spike(tally_row(tally, node, false), counts[BEFORE]);
        cut_spike(tally_row(tally, node, false) + counts[BEFORE], counts[AFTER]);
    }
    add_up(tally, layout);
}

void tally_deinit(struct tally *tally)
{
    free(tally->self);
    free(tally->total);
}
