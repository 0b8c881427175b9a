#include "post/model/stability.h"

#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

struct function_value {
    uint32_t frame;
    uint64_t value;
};

/* One metric in one run. */
struct run_values {
    struct run_values *next;
    const struct run *run;
    uint64_t sum;
    uint32_t count;
    struct function_value items[]; /* none is 0 */
};

struct stability {
    struct run_values *first[METRIC_COUNT], *last[METRIC_COUNT]; /* a list for each metric */
    uint32_t frame_count;
    struct arena arena;
};

/* One function over all runs. */
struct column {
    double shares; /* summed */
    uint64_t first;
    size_t run_count;
    bool varies;
};

struct stability *stability_create(void)
{
    return allocate(1, sizeof(struct stability));
}

void stability_destroy(struct stability *stability)
{
    if (stability)
        arena_deinit(&stability->arena);
    free(stability);
}

static void add_run(struct stability *stability, const struct run *run, const struct tree *tree,
                    enum metric metric)
{
    SCOPED_FREE uint64_t *sums = allocate(stability->frame_count, sizeof(*sums));
    size_t count = 0;
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        count += !sums[node->frame] && node->measures.values[metric];
        saturating_add_to(&sums[node->frame], node->measures.values[metric]);
    }
    if (count) {
        struct run_values *values =
            arena_allocate(&stability->arena, 1, sizeof(*values) + count * sizeof(*values->items));
        values->run = run;
        for (uint32_t frame = 0; frame < stability->frame_count; frame++) {
            saturating_add_to(&values->sum, sums[frame]);
            if (sums[frame])
                values->items[values->count++] = (struct function_value){frame, sums[frame]};
        }
        *(stability->last[metric] ? &stability->last[metric]->next : &stability->first[metric]) = values;
        stability->last[metric] = values;
    }
}

void stability_add(struct stability *stability, const struct frames *frames, const struct run *run,
                   const struct tree *tree, enum metric metric)
{
    stability->frame_count = frames->count;
    add_run(stability, run, tree, METRIC_CALLS);
    if (metric != METRIC_CALLS)
        add_run(stability, run, tree, metric);
}

void stability_scale(struct stability *stability, enum metric metric, uint64_t factor)
{
    for (struct run_values *values = stability->first[metric]; values; values = values->next) {
        values->sum = saturating_multiply(values->sum, factor);
        for (uint32_t i = 0; i < values->count; i++)
            values->items[i].value = saturating_multiply(values->items[i].value, factor);
    }
}

static void add_to_columns(struct column *columns, const struct run_values *values)
{
    for (const struct function_value *item = values->items; item < values->items + values->count; item++) {
        struct column *column = &columns[item->frame];
        column->shares += (double)item->value / (double)values->sum;
        if (!column->run_count++)
            column->first = item->value;
        column->varies |= item->value != column->first;
    }
}

static void count_functions(struct agreement *agreement, const struct column *columns, uint32_t count)
{
    for (uint32_t frame = 0; frame < count; frame++) {
        const struct column *column = &columns[frame];
        bool is_shared = column->run_count == agreement->run_count;
        agreement->function_count += column->run_count > 0;
        agreement->shared_count += is_shared;
        agreement->varying_count += column->run_count && (column->varies || !is_shared);
        if (column->shares > columns[agreement->top_frame].shares)
            agreement->top_frame = frame;
    }
}

static void compare_with_others(struct agreement *agreement, const struct column *columns,
                                const struct run_values *values)
{
    double overlap = 0;
    const struct function_value *top = values->items;
    for (const struct function_value *item = values->items; item < values->items + values->count; item++) {
        double own = (double)item->value / (double)values->sum;
        overlap += fmin(own, fmax(0, columns[item->frame].shares - own) / (double)(agreement->run_count - 1));
        if (item->value > top->value || (item->value == top->value && item->frame == agreement->top_frame))
            top = item;
    }
    agreement->top_count += top->frame == agreement->top_frame;
    agreement->mean_overlap += overlap / (double)agreement->run_count;
    if (!agreement->least_typical || overlap < agreement->least_overlap) {
        agreement->least_overlap = overlap;
        agreement->least_typical = values->run;
    }
}

struct agreement stability_agreement(const struct stability *stability, enum metric metric)
{
    if (!stability || stability->first[metric] == stability->last[metric])
        return (struct agreement){0};
    struct agreement agreement = {.least = UINT64_MAX};
    SCOPED_FREE struct column *columns = allocate(stability->frame_count, sizeof(*columns));
    double sum = 0, squares = 0;
    for (const struct run_values *values = stability->first[metric]; values; values = values->next) {
        agreement.run_count++;
        agreement.least = least_number(agreement.least, values->sum);
        agreement.greatest = greatest_number(agreement.greatest, values->sum);
        sum += (double)values->sum;
        add_to_columns(columns, values);
    }
    count_functions(&agreement, columns, stability->frame_count);
    for (const struct run_values *values = stability->first[metric]; values; values = values->next) {
        compare_with_others(&agreement, columns, values);
        squares += pow((double)values->sum * (double)agreement.run_count / sum - 1, 2);
    }
    agreement.deviation = sqrt(squares / (double)(agreement.run_count - 1));
    return agreement;
}
