#include "post/model/paths/distribution.h"

#include "post/support/memory.h"
#include "post/support/numbers.h"
#include "runtime/trace_format.h"

#include <string.h>

enum { FIRST_CAPACITY = 2, GROWTH = 6 };

static size_t size_with(uint32_t step_count)
{
    return sizeof(struct distribution) + step_count * sizeof(struct distribution_step);
}

static void widen(struct distribution *distribution, uint64_t shortest_ns, uint64_t longest_ns)
{
    distribution->shortest_ns = least_number(distribution->shortest_ns, shortest_ns);
    distribution->longest_ns = greatest_number(distribution->longest_ns, longest_ns);
}

/* Adds a step that belongs at index `at` or later, and returns its index. */
static uint32_t add_step(struct distribution **distribution, uint32_t at, struct distribution_step step)
{
    struct distribution *into = *distribution;
    while (at < into->step_count && into->steps[at].position < step.position)
        at++;
    if (at < into->step_count && into->steps[at].position == step.position) {
        into->steps[at].calls += step.calls;
        return at;
    }
    if (into->step_count >= into->capacity) {
        into->capacity = into->step_count + into->step_count / 2 + GROWTH;
        *distribution = into = reallocate(into, 1, size_with(into->capacity));
    }
    memmove(&into->steps[at + 1], &into->steps[at], (into->step_count - at) * sizeof(step));
    into->steps[at] = step;
    into->step_count++;
    return at;
}

void distribution_add(struct distribution **distribution, uint64_t ns, double calls)
{
    if (!*distribution) {
        *distribution = reallocate(NULL, 1, size_with(FIRST_CAPACITY));
        **distribution = (struct distribution){.shortest_ns = ns, .capacity = FIRST_CAPACITY};
    }
    widen(*distribution, ns, ns);
    if (!(calls > 0))
        return;
    /* Durations mostly come in rising order. */
    struct distribution_step step = {trace_histogram_position(ns), (float)calls};
    uint32_t at = (*distribution)->step_count;
    while (at > 0 && (*distribution)->steps[at - 1].position >= step.position)
        at--;
    add_step(distribution, at, step);
}

void distribution_merge(struct distribution **into, const struct distribution *from)
{
    if (!from)
        return;
    if (!*into) {
        size_t size = size_with(from->step_count);
        *into = memcpy(reallocate(NULL, 1, size), from, size);
        (*into)->capacity = from->step_count;
        return;
    }
    widen(*into, from->shortest_ns, from->longest_ns);
    for (uint32_t i = 0, at = 0; i < from->step_count; i++)
        at = add_step(into, at, from->steps[i]);
}

/* The middle of a step, except that the last one stands for the longest call, which is known exactly. */
static uint64_t step_ns(const struct distribution *distribution, uint32_t position)
{
    if (position == trace_histogram_position(distribution->longest_ns))
        return distribution->longest_ns;
    uint64_t least = trace_histogram_ticks(position);
    uint64_t middle = least + (trace_histogram_ticks(position + 1) - least) / 2;
    return middle < distribution->shortest_ns ? distribution->shortest_ns : middle;
}

struct distribution *distribution_scaled(const struct distribution *from, double factor)
{
    struct distribution *scaled = NULL;
    distribution_add(&scaled, scale_number(from->shortest_ns, factor), 0);
    distribution_add(&scaled, scale_number(from->longest_ns, factor), 0);
    for (const struct distribution_step *step = from->steps; step < from->steps + from->step_count; step++)
        distribution_add(&scaled, scale_number(step_ns(from, step->position), factor), step->calls);
    return scaled;
}

double distribution_calls(const struct distribution *distribution)
{
    double calls = 0;
    for (uint32_t i = 0; i < distribution->step_count; i++)
        calls += distribution->steps[i].calls;
    return calls;
}

uint64_t distribution_quantile(const struct distribution *distribution, double share)
{
    double calls = distribution_calls(distribution);
    double seen = 0;
    for (uint32_t i = 0; i < distribution->step_count; i++) {
        seen += distribution->steps[i].calls;
        if (seen >= share * calls)
            return step_ns(distribution, distribution->steps[i].position);
    }
    return distribution->longest_ns;
}
