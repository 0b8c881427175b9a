/* A weight is the metric that a report is about, as --weight chooses it: widths, shares and the order of rows
 * follow it. Besides the metric, it has the words and the unit with which its values are written. */
#ifndef IFLAME_POST_MODEL_WEIGHT_H
#define IFLAME_POST_MODEL_WEIGHT_H

#include "post/model/profile.h"
#include "post/support/numbers.h"

enum weight_unit { UNIT_NANOSECONDS, UNIT_COUNT, UNIT_BYTES };

extern const char *const weight_unit_names[]; /* "ns", "count", "bytes" */

struct weight {
    const char *name;     /* as --weight takes it; for an imported amount, any text that its file gave */
    const char *meaning;  /* for people: "running time", "allocations" */
    const char *singular; /* the meaning of a count of one, or NULL if it is the same */
    enum metric metric;
    enum weight_unit unit;
    uint32_t decimals; /* values are multiplied by ten to this power */
};

enum {
    WEIGHT_TIME,
    WEIGHT_CALLS,
    WEIGHT_CPU,
    WEIGHT_BLOCKED,
    WEIGHT_PREEMPTED,
    WEIGHT_SAMPLES,
    WEIGHT_ALLOC_BYTES,
    WEIGHT_ALLOC_COUNT,
    WEIGHT_LEAKED_BYTES,
    WEIGHT_PEAK_BYTES,
    WEIGHT_CONTENTION,
    WEIGHT_AMOUNT, /* only a request for amount_weight, which has the name and unit */
    WEIGHT_COUNT
};
extern const struct weight weights[WEIGHT_COUNT];

/* Whether it is a cost of another kind than time, such as memory, so that times say nothing about it. */
static inline bool weight_replaces_time(const struct weight *weight)
{
    return weight->metric >= METRIC_AMOUNT;
}

/* The weight that tables give self, total and mean values in. Calls have a column of their own. */
static inline const struct weight *weight_of_costs(const struct weight *weight)
{
    return weight->metric == METRIC_CALLS ? &weights[WEIGHT_TIME] : weight;
}

/* Whether the runtime charges it to counted paths, with no help from samples. Few paths have any. */
static inline bool weight_is_charged(const struct weight *weight)
{
    return weight->metric >= FIRST_HEAP_METRIC;
}

static inline bool weight_is_of_heap(const struct weight *weight)
{
    return weight_is_charged(weight) && weight->metric != METRIC_CONTENTION_NS;
}

/* Whether a frame with these totals has a place in a report in this weight. One that only holds allocations
 * has nothing to show beside times, and one that only samples saw has nothing beside bytes. */
static inline bool weight_concerns(const struct weight *weight, const struct measures *total)
{
    if (weight_is_charged(weight))
        return measures_know(total, weight->metric) || measures_know(total, METRIC_CALLS);
    return !(total->known >> FIRST_HEAP_METRIC) || (total->known & ((1U << FIRST_HEAP_METRIC) - 1));
}

/* The weight of METRIC_AMOUNT, in the unit of the first run that has one. Its texts are the profile's. */
struct weight amount_weight(const struct profile *profile);

/* For people: "1.23 ms", "1,234", "1,234.5", "12.5 MiB". `value` is as stored, and may be a mean. */
struct number format_weight(const struct weight *weight, double value);

/* For programs, with every digit and no unit: "1230000", "1234.5". */
struct number format_weight_exactly(const struct weight *weight, uint64_t value);

/* With its meaning: "1.23 ms of running time", "1 call", "12.5 MiB of leaked memory". */
const char *describe_weight(struct arena *arena, const struct weight *weight, uint64_t value);

/* What a stored value is divided by: ten to the power of its decimals. */
uint64_t weight_divisor(const struct weight *weight);

#endif
