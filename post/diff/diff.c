#include "post/diff/diff.h"

#include "post/diff/comparison.h"
#include "post/diff/facts.h"
#include "post/diff/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The two comparisons that entries are made of. */
struct results {
    const struct layout *layout;
    struct comparison weight;
    struct comparison calls; /* has no rows unless every run has counts */
};

bool diff_knows(const struct diff *diff, enum metric metric)
{
    for (size_t run = 0; run < diff->run_counts[BEFORE] + diff->run_counts[AFTER]; run++)
        if (!measures_know(&diff->runs[run].sums, metric))
            return false;
    return true;
}

static void results_init(struct results *results, const struct layout *layout)
{
    *results = (struct results){.layout = layout};
    if (diff_knows(layout->diff, METRIC_CALLS))
        comparison_init(&results->calls, layout, METRIC_CALLS, NULL, NULL);
    comparison_init(&results->weight, layout, layout->view->settings.weight->metric,
                    results->calls.self ? &results->calls : NULL, NULL);
}

static void results_deinit(struct results *results)
{
    comparison_deinit(&results->weight);
    comparison_deinit(&results->calls);
}

static struct change calls_of(const struct results *results, size_t row)
{
    const struct view *view = results->layout->view;
    if (!results->calls.self)
        return (struct change){0};
    if (row == ROOT_NODE)
        return results->calls.total[row];
    uint64_t unused;
    if (view->settings.inverted)
        return view_calls(view, (uint32_t)row, &unused) ? results->calls.total[row] : (struct change){0};
    return layout_is_counted(results->layout, row) ? results->calls.self[row] : (struct change){0};
}

/* What only samples see comes and goes by chance. */
static enum presence presence_of(const struct row_facts *facts, const struct diff_entry *entry)
{
    if ((facts->present[BEFORE] && facts->present[AFTER]) ||
        !(change_is_real(&entry->calls) || change_is_real(&entry->total)))
        return PRESENT_IN_BOTH;
    return facts->present[AFTER] ? PRESENT_APPEARED : PRESENT_VANISHED;
}

static struct diff_entry entry_of(const struct results *results, size_t row)
{
    const struct layout *layout = results->layout;
    struct diff_entry entry = {results->weight.self[row], results->weight.total[row], calls_of(results, row),
                               PRESENT_IN_BOTH, false};
    entry.presence = presence_of(&layout->facts[row], &entry);
    enum metric metric = layout->view->settings.weight->metric;
    if (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS)
        entry.estimated = row < layout->view->node_count ? layout->view->places[row].estimated
                                                         : layout_function(layout, row)->total_estimated;
    return entry;
}

static void fill_paths(struct diff_paths *paths, const struct results *results)
{
    paths->entries = allocate(paths->view.node_count, sizeof(*paths->entries));
    for (uint32_t node = 0; node < paths->view.node_count; node++)
        paths->entries[node] = entry_of(results, node);
}

static double real_difference(const struct change *change)
{
    return change_is_real(change) ? fabs(change_difference(change)) : 0;
}

static int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_functions(const void *left, const void *right)
{
    const struct diff_function *a = left, *b = right;
    const struct diff_entry *x = &a->entry, *y = &b->entry;
    int order = compare_reals(real_difference(&y->calls), real_difference(&x->calls));
    if (!order)
        order = compare_reals(real_difference(&y->self), real_difference(&x->self));
    if (!order)
        order = compare_reals(real_difference(&y->total), real_difference(&x->total));
    if (!order)
        order = compare_reals(y->self.values[BEFORE] + y->self.values[AFTER],
                              x->self.values[BEFORE] + x->self.values[AFTER]);
    if (!order)
        order = strcmp(a->function->name, b->function->name);
    return order ? order : compare_numbers(a->node, b->node);
}

static const struct sort_key {
    const char *name;
    size_t change_at; /* in an entry; SIZE_MAX to go by the name */
} sort_keys[] = {
    {"calls", offsetof(struct diff_entry, calls)},
    {"self", offsetof(struct diff_entry, self)},
    {"total", offsetof(struct diff_entry, total)},
    {"name", SIZE_MAX},
};

static const struct sort_key *find_sort_key(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(sort_keys); i++)
        if (strcmp(sort_keys[i].name, name) == 0)
            return &sort_keys[i];
    return NULL;
}

static int compare_changes(const struct change *a, const struct change *b)
{
    int order = compare_reals(real_difference(b), real_difference(a));
    return order ? order : compare_reals(fabs(change_difference(b)), fabs(change_difference(a)));
}

static int compare_by_key(const void *left, const void *right, void *context)
{
    const struct diff_function *a = left, *b = right;
    size_t at = *(const size_t *)context;
    int order = at == SIZE_MAX ? strcmp(a->function->name, b->function->name)
                               : compare_changes((const void *)((const char *)&a->entry + at),
                                                 (const void *)((const char *)&b->entry + at));
    return order ? order : compare_functions(left, right);
}

bool diff_sorts_by(const char *key)
{
    return find_sort_key(key) != NULL;
}

void diff_sort_functions(struct diff *diff, const char *key)
{
    size_t at = find_sort_key(key)->change_at;
    qsort_r(diff->functions, diff->function_count, sizeof(*diff->functions), compare_by_key, &at);
}

static double path_change(const struct diff *diff, const struct diff_function *function, uint32_t node)
{
    const struct diff_entry *entry = &diff->upright.entries[node];
    return fabs(change_difference(change_is_real(&function->entry.calls) ? &entry->calls : &entry->total));
}

static void fill_functions(struct diff *diff, const struct results *results)
{
    const struct layout *layout = diff->layout;
    uint32_t node_count = layout->view->node_count;
    diff->function_count = layout->functions.count;
    diff->functions = allocate(diff->function_count, sizeof(*diff->functions));
    for (size_t i = 0; i < diff->function_count; i++)
        diff->functions[i] =
            (struct diff_function){&layout->functions.items[i], entry_of(results, node_count + i), ROOT_NODE};
    for (uint32_t node = 1; node < node_count; node++) {
        if (layout->function_rows[node] == NO_ROW)
            continue;
        struct diff_function *function = &diff->functions[layout->function_rows[node] - node_count];
        if (function->node == ROOT_NODE ||
            path_change(diff, function, node) > path_change(diff, function, function->node))
            function->node = node;
    }
    qsort(diff->functions, diff->function_count, sizeof(*diff->functions), compare_functions);
}

/* The head of an inverted path is a function's self value, and must have the verdict that the table gives. */
static void fill_inverted(struct diff *diff, const struct profile *profile)
{
    struct layout *layout = layout_create(&diff->inverted.view, profile, diff, true);
    struct results results;
    results_init(&results, layout);
    fill_paths(&diff->inverted, &results);
    results_deinit(&results);
    layout_destroy(layout);

    const struct view *view = &diff->inverted.view;
    struct map by_frame = {0};
    for (uint32_t i = 0; i < diff->function_count; i++)
        map_intern(&by_frame, diff->functions[i].function->frame->id, i);
    for (uint32_t node = 1; node < view->node_count; node = view->places[node].end) {
        uint32_t index = map_find(&by_frame, view_frame(view, node)->id);
        if (index != MAP_ABSENT)
            diff->inverted.entries[node].total = diff->functions[index].entry.self;
    }
    diff->inverted.entries[ROOT_NODE] = diff->upright.entries[ROOT_NODE];
    map_deinit(&by_frame);
    diff->paths = &diff->inverted;
}

static double find_common_ratio(const struct diff *diff)
{
    double sums[SIDE_COUNT] = {0};
    for (size_t i = 0; i < diff->function_count; i++) {
        const struct diff_entry *entry = &diff->functions[i].entry;
        for (enum side side = BEFORE; side < SIDE_COUNT; side++)
            if (!change_is_real(&entry->self) && !change_is_real(&entry->calls))
                sums[side] += entry->self.values[side];
    }
    return sums[BEFORE] > 0 && sums[AFTER] > 0 ? sums[AFTER] / sums[BEFORE] : 1;
}

void diff_init(struct diff *diff, const struct profile *profile, const struct diff_run *runs,
               const size_t run_counts[SIDE_COUNT], const struct diff_settings *settings)
{
    *diff = (struct diff){.settings = *settings,
                          .runs = runs,
                          .run_counts = {run_counts[BEFORE], run_counts[AFTER]},
                          .paths = &diff->upright};
    diff->layout = layout_create(&diff->upright.view, profile, diff, false);
    struct results results;
    results_init(&results, diff->layout);
    fill_paths(&diff->upright, &results);
    fill_functions(diff, &results);
    results_deinit(&results);
    if (settings->view.inverted)
        fill_inverted(diff, profile);
    diff->common_ratio = find_common_ratio(diff);
    describe_sides(diff);
    describe_findings(diff);
    describe_noise(diff);
}

void diff_deinit(struct diff *diff)
{
    layout_destroy(diff->layout);
    if (diff->inverted.entries)
        view_deinit(&diff->inverted.view);
    view_deinit(&diff->upright.view);
    free(diff->inverted.entries);
    free(diff->upright.entries);
    free(diff->functions);
    free(diff->findings.items);
    free(diff->noise.items);
    free(diff->warnings.items);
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
