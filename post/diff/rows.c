#include "post/diff/rows.h"

#include <math.h>
#include <stdlib.h>

enum { RUNS_TO_CUT_ONE = 4 };

static const struct tree *tree_of(const struct diff *diff, size_t run, bool inverted)
{
    return inverted ? &diff->runs[run].inverted_tree : &diff->runs[run].tree;
}

static void find_nodes(struct rows *rows)
{
    const struct view *view = rows->view;
    SCOPED(map_deinit) struct map children = {0};
    for (uint32_t i = 1; i < view->node_count; i++)
        map_intern(&children, pair_key(view->nodes[i].parent, view->nodes[i].frame), i);
    rows->nodes_of_runs = arena_allocate(&rows->arena, rows->run_count, sizeof(*rows->nodes_of_runs));
    for (size_t run = 0; run < rows->run_count; run++) {
        const struct tree *tree = tree_of(rows->diff, run, view->settings.inverted);
        uint32_t *nodes = rows->nodes_of_runs[run] =
            arena_allocate(&rows->arena, tree->count, sizeof(*nodes));
        for (uint32_t i = 1; i < tree->count; i++)
            nodes[i] = map_find(&children, pair_key(nodes[tree->nodes[i].parent], tree->nodes[i].frame));
    }
}

/* functions_init lists them in the order in which the nodes first name them. */
static void find_functions(struct rows *rows)
{
    const struct view *view = rows->view;
    if (!view->settings.inverted)
        functions_init(&rows->functions, view);
    rows->outermost = find_outermost_nodes(view);
    rows->count = view->node_count + rows->functions.count;
    rows->function_rows = arena_allocate(&rows->arena, view->node_count, sizeof(*rows->function_rows));
    SCOPED(map_deinit) struct map by_frame = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        rows->function_rows[i] = NO_ROW;
        if (i != ROOT_NODE && !view->settings.inverted && !frame_kind_is_heading(view_frame(view, i)->kind))
            rows->function_rows[i] = map_intern(&by_frame, key_within_labels(view, i, view->nodes[i].frame),
                                                view->node_count + (uint32_t)by_frame.count);
    }
}

static void note_presence(struct row_facts *facts, enum side side, const struct measures *measures)
{
    facts->present[side] = true;
    facts->counted[side] |= measures_know(measures, METRIC_CALLS);
    facts->lacks_time |= measures->values[METRIC_CALLS] && !measures_know(measures, METRIC_SELF_NS);
    facts->open_self[side] |= (measures->marks & MARK_LAST_SEEN) != 0;
}

static void find_facts(struct rows *rows)
{
    struct row_facts *facts = rows->facts = arena_allocate(&rows->arena, rows->count, sizeof(*facts));
    for (size_t run = 0; run < rows->run_count; run++) {
        const struct tree *tree = tree_of(rows->diff, run, rows->view->settings.inverted);
        enum side side = run < rows->diff->run_counts[BEFORE] ? BEFORE : AFTER;
        for (uint32_t i = 0; i < tree->count; i++) {
            uint32_t node = rows->nodes_of_runs[run][i];
            note_presence(&facts[node], side, &tree->nodes[i].measures);
            if (rows->function_rows[node] != NO_ROW)
                note_presence(&facts[rows->function_rows[node]], side, &tree->nodes[i].measures);
        }
    }
    for (uint32_t node = rows->view->node_count; node-- > 0;) {
        for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
            bool is_open = facts[node].open_total[side] || facts[node].open_self[side];
            facts[node].open_total[side] = is_open;
            facts[rows->view->nodes[node].parent].open_total[side] |= is_open;
            if (rows->function_rows[node] != NO_ROW)
                facts[rows->function_rows[node]].open_total[side] |= is_open;
        }
    }
}

struct rows *rows_create(struct view *view, const struct profile *profile, const struct diff *diff,
                         bool inverted)
{
    struct rows *rows = allocate(1, sizeof(*rows));
    *rows = (struct rows){.diff = diff, .view = view, .run_count = diff_run_count(diff)};
    struct tree merged;
    tree_init(&merged);
    for (size_t run = 0; run < rows->run_count; run++)
        tree_merge(&merged, ROOT_NODE, tree_of(diff, run, inverted));
    struct view_settings settings = diff->settings.view;
    settings.inverted = inverted;
    view_init(view, profile, &merged, &settings);
    tree_deinit(&merged);

    find_nodes(rows);
    find_functions(rows);
    find_facts(rows);
    return rows;
}

void rows_destroy(struct rows *rows)
{
    functions_deinit(&rows->functions);
    free(rows->outermost);
    arena_deinit(&rows->arena);
    free(rows);
}

static void add_cell(const struct rows *rows, double *tally, size_t into, size_t from)
{
    for (size_t run = 0; run < rows->run_count; run++)
        tally_values(rows, tally, into)[run] += tally_values(rows, tally, from)[run];
}

/* Fills in all other cells from the self values of the nodes, and returns the tally. */
static double *add_up(const struct rows *rows, double *tally)
{
    for (uint32_t node = rows->view->node_count; node-- > 0;) {
        add_cell(rows, tally, total_cell(node), self_cell(node));
        if (node != ROOT_NODE)
            add_cell(rows, tally, total_cell(rows->view->nodes[node].parent), total_cell(node));
        uint32_t function = rows->function_rows[node];
        if (function != NO_ROW)
            add_cell(rows, tally, self_cell(function), self_cell(node));
        if (function != NO_ROW && rows->outermost[node].of_all)
            add_cell(rows, tally, total_cell(function), total_cell(node));
    }
    return tally;
}

/* A caller's self time is only comparable if it holds the same callees in every run. */
static uint32_t holder_of_time(const struct rows *rows, uint32_t node)
{
    while (!rows->view->settings.inverted && rows->facts[node].lacks_time &&
           rows->view->nodes[node].parent != ROOT_NODE)
        node = rows->view->nodes[node].parent;
    return node;
}

static double *tally_nodes(const struct rows *rows, enum metric metric, enum metric without,
                           const bool *left_out)
{
    double *tally = allocate(2 * rows->count, rows->run_count * sizeof(*tally));
    for (size_t run = 0; run < rows->run_count; run++) {
        const struct tree *tree = tree_of(rows->diff, run, rows->view->settings.inverted);
        for (uint32_t i = 1; i < tree->count; i++) {
            const uint64_t *values = tree->nodes[i].measures.values;
            uint32_t node = rows->nodes_of_runs[run][i];
            node = metric_is_exact(metric) ? node : holder_of_time(rows, node);
            uint64_t aside = without == METRIC_COUNT ? 0 : least_number(values[without], values[metric]);
            if (!left_out || !left_out[node])
                tally_values(rows, tally, self_cell(node))[run] += (double)(values[metric] - aside);
        }
    }
    return tally;
}

double *rows_tally(const struct rows *rows, enum metric metric, enum metric without)
{
    return add_up(rows, tally_nodes(rows, metric, without, NULL));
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
double *rows_tally_steady(const struct rows *rows, enum metric metric, const bool *left_out)
{
    const size_t *counts = rows->diff->run_counts;
    double *tally = tally_nodes(rows, metric, METRIC_COUNT, left_out);
    bool is_timed = (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS) && !rows->view->summary.is_imported;
    for (uint32_t node = 1; is_timed && node < rows->view->node_count; node++) {
        if (rows->view->nodes[node].measures.marks & MARK_SELF_SAMPLED)
            continue;
        cut_spike(tally_values(rows, tally, self_cell(node)), counts[BEFORE]);
        cut_spike(tally_values(rows, tally, self_cell(node)) + counts[BEFORE], counts[AFTER]);
    }
    return add_up(rows, tally);
}
