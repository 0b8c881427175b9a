#include "post/model/measures.h"

#include "post/support/numbers.h"

#include <stdlib.h>

_Static_assert(METRIC_COUNT <= 16, "`known` has a bit for each metric");

void measures_record(struct measures *measures, enum metric metric, uint64_t value)
{
    measures->values[metric] = saturating_add(measures->values[metric], value);
    measures->known |= (uint16_t)(1U << metric);
}

static bool lacks_times_of(const struct measures *untimed, const struct measures *timed)
{
    return untimed->values[METRIC_CALLS] && !measures_know(untimed, METRIC_SELF_NS) &&
           measures_know(timed, METRIC_SELF_NS);
}

void measures_add(struct measures *into, const struct measures *from)
{
    if (lacks_times_of(into, from) || lacks_times_of(from, into))
        into->marks |= MARK_PARTLY_TIMED;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        into->values[metric] = saturating_add(into->values[metric], from->values[metric]);
    into->known |= from->known;
    into->marks |= from->marks;
    distribution_merge(&into->durations, from->durations);
}

void measures_deinit(struct measures *measures)
{
    free(measures->durations);
    *measures = (struct measures){0};
}
