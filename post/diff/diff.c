#include "post/diff/diff.h"

#include "post/diff/comparison.h"
#include "post/diff/order.h"
#include "post/diff/sentences.h"
#include "post/view/subject.h"

#include <math.h>
#include <stdlib.h>

bool *diff_find_function(const struct view *view, const char *option, const char *name, struct error *error)
{
    bool *is_named = find_subject(view, option, name, error);
    if (!is_named && !error->remedy)
        fail(error, "--limit 0 lists the functions. For a library function, add --library-calls.",
             "%s: no function named '%s' is compared", option, name);
    return is_named;
}

bool diff_knows(const struct diff *diff, enum metric metric)
{
    for (size_t run = 0; run < diff_run_count(diff); run++)
        if (!measures_know(&diff->runs[run].sums, metric))
            return false;
    return true;
}

/* The change in the count that stands beside a row's name, where there is such a count. */
static struct change calls_of(const struct rows *rows, const struct change *calls, uint32_t row)
{
    uint64_t unused;
    if (!calls)
        return (struct change){0};
    if (row == ROOT_NODE)
        return calls[total_cell(row)];
    if (rows->view->settings.inverted)
        return view_calls(rows->view, row, &unused) && !view_uninstrumented(rows->view, row)
                   ? calls[total_cell(row)]
                   : (struct change){0};
    return row_is_counted(rows, row) ? calls[self_cell(row)] : (struct change){0};
}

/* What only samples see comes and goes by chance. */
static enum presence presence_of(const struct row_facts *facts, const struct diff_entry *entry)
{
    if ((facts->present[BEFORE] && facts->present[AFTER]) ||
        !(change_is_real(&entry->calls) || change_is_real(&entry->total)))
        return PRESENT_IN_BOTH;
    return facts->present[AFTER] ? PRESENT_APPEARED : PRESENT_VANISHED;
}

/* Returns an entry for each row. The caller frees the array. */
static struct diff_entry *judge_entries(const struct rows *rows)
{
    const struct view *view = rows->view;
    enum metric metric = view->settings.weight->metric;
    SCOPED_FREE struct change *calls =
        diff_knows(rows->diff, METRIC_CALLS) ? compare_metric(rows, METRIC_CALLS, NULL, NULL) : NULL;
    SCOPED_FREE struct change *weight = compare_metric(rows, metric, calls, NULL);
    struct diff_entry *entries = allocate(rows->count, sizeof(*entries));
    for (uint32_t row = 0; row < rows->count; row++) {
        struct diff_entry *entry = &entries[row];
        entry->self = weight[self_cell(row)];
        entry->total = weight[total_cell(row)];
        entry->calls = calls_of(rows, calls, row);
        entry->presence = presence_of(&rows->facts[row], entry);
        if (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS)
            entry->estimated = row < view->node_count ? view->places[row].estimated
                                                      : row_function(rows, row)->total_estimated;
    }
    return entries;
}

static double path_change(const struct diff *diff, const struct diff_function *function, uint32_t node)
{
    const struct diff_entry *entry = &diff->upright.entries[node];
    return fabs(change_difference(change_is_real(&function->entry.calls) ? &entry->calls : &entry->total));
}

/* Takes the entries that follow those of the upright paths. */
static void fill_functions(struct diff *diff)
{
    const struct rows *rows = diff->rows;
    uint32_t node_count = rows->view->node_count;
    diff->function_count = rows->functions.count;
    diff->functions = allocate(diff->function_count, sizeof(*diff->functions));
    for (uint32_t row = node_count; row < rows->count; row++)
        diff->functions[row - node_count] = (struct diff_function){
            row_function(rows, row), diff->upright.entries[row], row, .node = ROOT_NODE};
    for (uint32_t node = 1; node < node_count; node++) {
        if (rows->function_rows[node] == NO_ROW)
            continue;
        struct diff_function *function = &diff->functions[rows->function_rows[node] - node_count];
        if (function->node == ROOT_NODE ||
            path_change(diff, function, node) > path_change(diff, function, function->node))
            function->node = node;
    }
    diff->upright.entries = reallocate(diff->upright.entries, node_count, sizeof(struct diff_entry));
}

/* The first frame of an inverted path has a function's self value, and must get the verdict that the table
 * gives. */
static void fill_inverted(struct diff *diff, const struct profile *profile)
{
    struct rows *rows = rows_create(&diff->inverted.view, profile, diff, true);
    diff->inverted.entries = judge_entries(rows);
    rows_destroy(rows);

    const struct view *view = &diff->inverted.view;
    SCOPED(map_deinit) struct map by_frame = {0};
    for (uint32_t i = 0; i < diff->function_count; i++)
        map_intern(&by_frame, diff->functions[i].function->frame->id, i);
    for (uint32_t node = 1; node < view->node_count; node = view->places[node].end) {
        uint32_t index = map_find(&by_frame, view_frame(view, node)->id);
        if (index != MAP_ABSENT)
            diff->inverted.entries[node].total = diff->functions[index].entry.self;
    }
    diff->inverted.entries[ROOT_NODE] = diff->upright.entries[ROOT_NODE];
    diff->paths = &diff->inverted;
}

void diff_init(struct diff *diff, const struct profile *profile, const struct diff_run *runs,
               const size_t run_counts[SIDE_COUNT], const struct diff_settings *settings)
{
    *diff = (struct diff){.settings = *settings,
                          .runs = runs,
                          .run_counts = {run_counts[BEFORE], run_counts[AFTER]},
                          .paths = &diff->upright};
    diff->rows = rows_create(&diff->upright.view, profile, diff, false);
    diff->upright.entries = judge_entries(diff->rows);
    fill_functions(diff);
    if (settings->view.inverted)
        fill_inverted(diff, profile);
    order_changes(diff);
    describe_sides(diff);
    describe_findings(diff);
    describe_noise(diff);
}

void diff_deinit(struct diff *diff)
{
    rows_destroy(diff->rows);
    if (diff->inverted.entries)
        view_deinit(&diff->inverted.view);
    view_deinit(&diff->upright.view);
    free(diff->inverted.entries);
    free(diff->upright.entries);
    free(diff->functions);
    free(diff->path_ranks);

    arena_deinit(&diff->arena);
}

struct split diff_split(const struct diff *diff, const struct diff_entry *entry)
{
    const double *calls = entry->calls.values;
    if (entry->calls.verdict == VERDICT_UNKNOWN || diff->settings.view.weight->metric == METRIC_CALLS ||
        diff->settings.normalisation == NORMALISE_SHARE || calls[BEFORE] + calls[AFTER] == 0)
        return (struct split){0};
    double difference = change_difference(&entry->total);
    double by_count = calls[BEFORE] == 0 || calls[AFTER] == 0
                          ? difference
                          : entry->total.values[BEFORE] * (calls[AFTER] - calls[BEFORE]) / calls[BEFORE];
    return (struct split){true, by_count, difference - by_count};
}

bool *diff_changed_branches(const struct diff_paths *paths)
{
    bool *changed = allocate(paths->view.node_count, sizeof(*changed));
    for (uint32_t node = paths->view.node_count - 1; node > 0; node--) {
        changed[node] |= diff_entry_changed(&paths->entries[node]);
        changed[paths->view.nodes[node].parent] |= changed[node];
    }
    return changed;
}
