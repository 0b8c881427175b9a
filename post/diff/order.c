#include "post/diff/order.h"

#include "post/diff/rows.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The part of a change that it takes to count as one of its causes. */
static const double notable_part = 0.25;

static double real_difference(const struct change *change)
{
    return change_is_real(change) ? fabs(change_difference(change)) : 0;
}

static double part_of(double amount, const struct change *whole)
{
    double greater = fmax(whole->values[BEFORE], whole->values[AFTER]);
    return greater > 0 ? fmin(fabs(amount) / greater, 1) : 0;
}

/* Of two differences, as much as both show in one direction. */
static double common_part(double a, double b)
{
    return a * b > 0 ? copysign(fmin(fabs(a), fabs(b)), a) : 0;
}

uint32_t counted_caller(const struct diff *diff, uint32_t node)
{
    const struct view *view = &diff->upright.view;
    do
        node = view->nodes[node].parent;
    while (node != ROOT_NODE && diff->upright.entries[node].calls.verdict == VERDICT_UNKNOWN);
    return node;
}

/* Calls that came or went, beyond those that followed from a change in the caller's count. */
struct extra_calls {
    double own;
    double with_callees; /* and the calls that they made in turn */
};

/* `below` has the calls of all that the path leads to. */
static struct extra_calls extra_calls_on(const struct diff *diff, uint32_t node, const double *below)
{
    const double *calls = diff->upright.entries[node].calls.values;
    uint32_t caller = counted_caller(diff, node);
    double ratio = caller == ROOT_NODE ? 1 : diff->upright.entries[caller].calls.ratio;
    if (isinf(ratio))
        return (struct extra_calls){0};
    double own = calls[AFTER] - calls[BEFORE] * ratio;
    /* Twice the calls with half the work in each bring no more below them. */
    double expected = calls[BEFORE] > 0 ? own * below[BEFORE] / calls[BEFORE] : below[AFTER];
    return (struct extra_calls){own, own + common_part(expected, below[AFTER] - below[BEFORE] * ratio)};
}

/* Returns the sums for each row of a function. The caller frees the array. */
static struct extra_calls *sum_extra_calls(const struct diff *diff)
{
    const struct view *view = &diff->upright.view;
    struct extra_calls *sums = allocate(diff->rows->count, sizeof(*sums));
    SCOPED_FREE double *below = allocate(view->node_count, SIDE_COUNT * sizeof(*below));
    for (size_t node = view->node_count - 1; node > 0; node--) {
        const double *own = &below[node * SIDE_COUNT];
        for (enum side side = BEFORE; side < SIDE_COUNT; side++)
            below[(size_t)view->nodes[node].parent * SIDE_COUNT + side] +=
                own[side] + diff->upright.entries[node].calls.values[side];
        uint32_t row = diff->rows->function_rows[node];
        if (row == NO_ROW || diff->upright.entries[node].calls.verdict == VERDICT_UNKNOWN)
            continue;
        const struct extra_calls extra = extra_calls_on(diff, (uint32_t)node, own);
        sums[row].own += extra.own;
        sums[row].with_callees += extra.with_callees;
    }
    return sums;
}

/* A count answers for the calls that it brought, or for the weight if that is the greater part. */
static double size_of_count_cause(const struct diff *diff, const struct diff_entry *entry,
                                  struct extra_calls extra)
{
    const struct diff_entry *whole = &diff->upright.entries[ROOT_NODE];
    if (!change_is_real(&entry->calls) || !(extra.own / change_difference(&entry->calls) > notable_part))
        return 0;
    double weight = change_is_real(&entry->total)
                        ? common_part(diff_split(diff, entry).by_count, change_difference(&entry->total))
                        : 0;
    return fmax(part_of(fmax(fabs(extra.own), fabs(extra.with_callees)), &whole->calls),
                part_of(weight, &whole->total));
}

/* Whether real changes in its callees account for much of a path's. */
static bool callees_explain(const struct diff *diff, uint32_t node)
{
    const struct view *view = &diff->upright.view;
    double explained = 0;
    for (uint32_t child = node + 1; child < view->places[node].end; child = view->places[child].end)
        if (change_is_real(&diff->upright.entries[child].total))
            explained += change_difference(&diff->upright.entries[child].total);
    return explained / change_difference(&diff->upright.entries[node].total) > notable_part;
}

const struct change *own_weight_change(const struct diff *diff, const struct diff_function *function)
{
    if (diff->settings.view.weight->metric == METRIC_CALLS)
        return NULL;
    if (change_is_real(&function->entry.self))
        return &function->entry.self;
    bool is_own = change_is_real(&function->entry.total) && !callees_explain(diff, function->node);
    return is_own ? &function->entry.total : NULL;
}

static void find_causes(struct diff *diff)
{
    SCOPED_FREE struct extra_calls *extra = sum_extra_calls(diff);
    for (struct diff_function *at = diff->functions; at < diff->functions + diff->function_count; at++) {
        const struct change *weight = own_weight_change(diff, at);
        at->count_cause = size_of_count_cause(diff, &at->entry, extra[at->row]);
        at->weight_cause =
            weight ? part_of(change_difference(weight), &diff->upright.entries[ROOT_NODE].total) : 0;
    }
}

static double size_of_change(const struct diff_entry *entry, const struct diff_entry *whole)
{
    return fmax(part_of(real_difference(&entry->calls), &whole->calls),
                part_of(real_difference(&entry->self), &whole->total));
}

/* The greater change comes first, and of two that did not change, the heavier. */
static int compare_entries(const struct diff *diff, const struct diff_entry *a, const struct diff_entry *b)
{
    const struct diff_entry *whole = &diff->upright.entries[ROOT_NODE];
    int order = compare_reals(size_of_change(b, whole), size_of_change(a, whole));
    if (!order)
        order = compare_reals(real_difference(&b->total), real_difference(&a->total));
    return order ? order
                 : compare_reals(b->self.values[BEFORE] + b->self.values[AFTER],
                                 a->self.values[BEFORE] + a->self.values[AFTER]);
}

struct sorting {
    const struct diff *diff;
    const char *key; /* of --sort, or NULL */
};

static const struct change *change_named(const struct diff_entry *entry, const char *key)
{
    return strcmp(key, "calls") == 0  ? &entry->calls
           : strcmp(key, "self") == 0 ? &entry->self
                                      : &entry->total;
}

static int compare_by_key(const struct diff_function *a, const struct diff_function *b, const char *key)
{
    if (strcmp(key, "name") == 0)
        return strcmp(a->function->name, b->function->name);
    const struct change *x = change_named(&a->entry, key), *y = change_named(&b->entry, key);
    int order = compare_reals(real_difference(y), real_difference(x));
    return order ? order : compare_reals(fabs(change_difference(y)), fabs(change_difference(x)));
}

static int compare_functions(const void *left, const void *right, void *context)
{
    const struct diff_function *a = left, *b = right;
    const struct sorting *sorting = context;
    int order = sorting->key ? compare_by_key(a, b, sorting->key) : 0;
    if (!order)
        order = compare_reals(diff_cause_size(b), diff_cause_size(a));
    if (!order)
        order = compare_reals(b->count_cause, a->count_cause);
    if (!order)
        order = compare_entries(sorting->diff, &a->entry, &b->entry);
    if (!order)
        order = strcmp(a->function->name, b->function->name);
    return order ? order : compare_numbers(a->node, b->node);
}

bool diff_sorts_by(const char *key)
{
    return strcmp(key, "calls") == 0 || strcmp(key, "self") == 0 || strcmp(key, "total") == 0 ||
           strcmp(key, "name") == 0;
}

void diff_sort_functions(struct diff *diff, const char *key)
{
    qsort_r(diff->functions, diff->function_count, sizeof(*diff->functions), compare_functions,
            &(struct sorting){diff, key});
}

static int compare_paths(const void *left, const void *right, void *context)
{
    const struct diff *diff = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_entries(diff, &diff->paths->entries[a], &diff->paths->entries[b]);
    return order ? order : compare_numbers(a, b);
}

/* An inverted path shows no self value. */
static bool path_changed(const struct diff *diff, uint32_t node)
{
    const struct diff_entry *entry = &diff->paths->entries[node];
    return diff->settings.view.inverted ? change_is_real(&entry->calls) || change_is_real(&entry->total)
                                        : diff_entry_changed(entry);
}

/* A function may have hundreds of paths, so each function shows one of them before any shows a second. */
static void rank_paths(struct diff *diff)
{
    const struct view *view = &diff->paths->view;
    uint32_t *ranks = diff->path_ranks = allocate(view->node_count, sizeof(*ranks));
    uint32_t next_rank = view->node_count;

    SCOPED_FREE uint32_t *tops = allocate(view->profile->frames.count, sizeof(*tops));
    for (uint32_t node = view->node_count - 1; node > 0; node--)
        if (view_is_top(view, node))
            tops[view->nodes[node].frame] = node;
    for (const struct diff_function *at = diff->functions; at < diff->functions + diff->function_count;
         at++) {
        uint32_t node = view->settings.inverted ? tops[function_frame_index(at->function)] : at->node;
        if (node != ROOT_NODE && !ranks[node] && diff_entry_changed(&at->entry) &&
            (diff_cause_size(at) > 0 || path_changed(diff, node)))
            ranks[node] = next_rank--;
    }

    SCOPED_FREE uint32_t *rest = allocate(view->node_count, sizeof(*rest));
    size_t count = 0;
    for (uint32_t node = 1; node < view->node_count; node++)
        if (!ranks[node] && path_changed(diff, node))
            rest[count++] = node;
    qsort_r(rest, count, sizeof(*rest), compare_paths, diff);
    for (size_t i = 0; i < count; i++)
        ranks[rest[i]] = next_rank--;
}

void order_changes(struct diff *diff)
{
    find_causes(diff);
    diff_sort_functions(diff, NULL);
    rank_paths(diff);
}

static int compare_branches(const void *left, const void *right, void *context)
{
    const struct diff_entry *entries = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order =
        compare_reals(fabs(change_difference(&entries[b].total)), fabs(change_difference(&entries[a].total)));
    if (!order)
        order = compare_reals(real_difference(&entries[b].calls), real_difference(&entries[a].calls));
    return order ? order : compare_numbers(a, b);
}

uint32_t *diff_branches(const struct diff *diff, enum presence presence, size_t *count)
{
    const struct diff_paths *paths = &diff->upright;
    uint32_t *nodes = allocate(paths->view.node_count, sizeof(*nodes));
    *count = 0;
    for (uint32_t node = 1; node < paths->view.node_count; node++)
        if (paths->entries[node].presence == presence &&
            paths->entries[paths->view.nodes[node].parent].presence != presence)
            nodes[(*count)++] = node;
    qsort_r(nodes, *count, sizeof(*nodes), compare_branches, paths->entries);
    return nodes;
}
