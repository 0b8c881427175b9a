#include "post/model/stability.h"

#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

struct part {
    uint32_t frame;
    uint64_t value;
};

/* One metric in one run. */
struct sheet {
    const struct run *run;
    enum metric metric;
    uint64_t sum;
    struct part *parts; /* none is 0 */
    uint32_t part_count;
};

struct stability {
    struct sheet *sheets;
    size_t count, capacity;
    uint32_t frame_count;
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
    if (!stability)
        return;
    for (size_t i = 0; i < stability->count; i++)
        free(stability->sheets[i].parts);
    free(stability->sheets);
    free(stability);
}

static void add_sheet(struct stability *stability, const struct frames *frames, const struct run *run,
                      const struct tree *tree, enum metric metric)
{
    struct sheet sheet = {
        .run = run, .metric = metric, .parts = allocate(frames->count, sizeof(struct part))};
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        uint64_t *value = &sheet.parts[node->frame].value;
        *value = saturating_add(*value, node->measures.values[metric]);
        sheet.sum = saturating_add(sheet.sum, node->measures.values[metric]);
    }
    for (uint32_t frame = 0; frame < frames->count; frame++)
        if (sheet.parts[frame].value)
            sheet.parts[sheet.part_count++] = (struct part){frame, sheet.parts[frame].value};
    if (!sheet.part_count) {
        free(sheet.parts);
        return;
    }
    sheet.parts = reallocate(sheet.parts, sheet.part_count, sizeof(*sheet.parts));
    stability->sheets = grow(stability->sheets, &stability->capacity, stability->count + 1, sizeof(sheet));
    stability->sheets[stability->count++] = sheet;
    stability->frame_count = frames->count;
}

void stability_add(struct stability *stability, const struct frames *frames, const struct run *run,
                   const struct tree *tree, enum metric metric)
{
    add_sheet(stability, frames, run, tree, METRIC_CALLS);
    if (metric != METRIC_CALLS)
        add_sheet(stability, frames, run, tree, metric);
}

void stability_scale(struct stability *stability, enum metric metric, uint64_t factor)
{
    for (size_t i = 0; i < stability->count; i++) {
        struct sheet *sheet = &stability->sheets[i];
        if (sheet->metric != metric)
            continue;
        sheet->sum = saturating_multiply(sheet->sum, factor);
        for (uint32_t part = 0; part < sheet->part_count; part++)
            sheet->parts[part].value = saturating_multiply(sheet->parts[part].value, factor);
    }
}

static double share_in(const struct sheet *sheet, const struct part *part)
{
    return (double)part->value / (double)sheet->sum;
}

static void add_to_columns(struct column *columns, const struct sheet *sheet)
{
    for (const struct part *part = sheet->parts; part < sheet->parts + sheet->part_count; part++) {
        struct column *column = &columns[part->frame];
        column->shares += share_in(sheet, part);
        if (!column->run_count++)
            column->first = part->value;
        column->varies |= part->value != column->first;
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
                                const struct sheet *sheet)
{
    double overlap = 0;
    const struct part *top = sheet->parts;
    for (const struct part *part = sheet->parts; part < sheet->parts + sheet->part_count; part++) {
        double own = share_in(sheet, part);
        overlap += fmin(own, fmax(0, columns[part->frame].shares - own) / (double)(agreement->run_count - 1));
        if (part->value > top->value || (part->value == top->value && part->frame == agreement->top_frame))
            top = part;
    }
    agreement->top_count += top->frame == agreement->top_frame;
    agreement->mean_overlap += overlap / (double)agreement->run_count;
    if (!agreement->least_typical || overlap < agreement->least_overlap) {
        agreement->least_overlap = overlap;
        agreement->least_typical = sheet->run;
    }
}

struct agreement stability_agreement(const struct stability *stability, enum metric metric)
{
    struct agreement agreement = {.least = UINT64_MAX};
    struct column *columns = allocate(stability->frame_count, sizeof(*columns));
    const struct sheet *end = stability->sheets ? stability->sheets + stability->count : NULL;
    double sum = 0, squares = 0;
    for (const struct sheet *sheet = stability->sheets; sheet != end; sheet++) {
        if (sheet->metric != metric)
            continue;
        agreement.run_count++;
        agreement.least = least_number(agreement.least, sheet->sum);
        agreement.greatest = sheet->sum > agreement.greatest ? sheet->sum : agreement.greatest;
        sum += (double)sheet->sum;
        add_to_columns(columns, sheet);
    }
    if (agreement.run_count < 2) {
        free(columns);
        return (struct agreement){.run_count = agreement.run_count};
    }
    count_functions(&agreement, columns, stability->frame_count);
    for (const struct sheet *sheet = stability->sheets; sheet != end; sheet++) {
        if (sheet->metric != metric)
            continue;
        compare_with_others(&agreement, columns, sheet);
        squares += pow((double)sheet->sum * (double)agreement.run_count / sum - 1, 2);
    }
    agreement.deviation = sqrt(squares / (double)(agreement.run_count - 1));
    free(columns);
    return agreement;
}
