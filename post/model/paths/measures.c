#include "post/model/paths/measures.h"

#include "post/support/numbers.h"

#include <stdlib.h>

_Static_assert(METRIC_COUNT < 32, "`known` has a bit for each metric");

void measures_record(struct measures *measures, enum metric metric, uint64_t value)
{
    saturating_add_to(&measures->values[metric], value);
    measures->known |= 1U << metric;
}

static bool lacks_times_of(const struct measures *untimed, const struct measures *timed)
{
    return untimed->values[METRIC_CALLS] && !measures_know(untimed, METRIC_SELF_NS) &&
           !(untimed->marks & MARK_COUNTED_APART) && measures_know(timed, METRIC_SELF_NS);
}

/* `metrics` has a bit for each metric to add. */
static void add_metrics(struct measures *into, const struct measures *from, uint32_t metrics)
{
    for (uint32_t left = from->known & metrics; left; left &= left - 1) {
        enum metric metric = (enum metric)__builtin_ctz(left);
        measures_record(into, metric, from->values[metric]);
    }
}

void measures_add_time(struct measures *into, const struct measures *from)
{
    add_metrics(into, from, (1U << FIRST_HEAP_METRIC) - (1U << FIRST_TIME_METRIC));
}

void measures_add_heap(struct measures *into, const struct measures *from)
{
    add_metrics(into, from, ~0U << FIRST_HEAP_METRIC);
}

void measures_add_sums(struct measures *into, const struct measures *from)
{
    add_metrics(into, from, ~0U);
    into->marks |= from->marks;
}

void measures_add(struct measures *into, const struct measures *from)
{
    if (lacks_times_of(into, from) || lacks_times_of(from, into))
        into->marks |= MARK_PARTLY_TIMED;
    measures_add_sums(into, from);
    distribution_merge(&into->durations, from->durations);
    spells_merge(&into->spells, from->spells);
}

static void copy_mark(struct measures *measures, enum mark from, enum mark to)
{
    measures->marks = (uint16_t)(measures->marks & from ? measures->marks | to : measures->marks & ~to);
}

void measures_mark_self_like_total(struct measures *measures)
{
    copy_mark(measures, MARK_TOTAL_ESTIMATED, MARK_SELF_ESTIMATED);
    copy_mark(measures, MARK_TOTAL_SAMPLED, MARK_SELF_SAMPLED);
}

void measures_mark_total_like_self(struct measures *measures)
{
    copy_mark(measures, MARK_SELF_ESTIMATED, MARK_TOTAL_ESTIMATED);
    copy_mark(measures, MARK_SELF_SAMPLED, MARK_TOTAL_SAMPLED);
}

void measures_deinit(struct measures *measures)
{
    free(measures->durations);
    free(measures->spells);
    *measures = (struct measures){0};
}
