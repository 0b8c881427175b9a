#include "post/view/slow_calls.h"

/* How far up to look for the caller that a call repeats, and through how many calls of each path. Only
 * untimed callers lie in between, and only a damaged input has more calls on a path. */
enum { FARTHEST_CALLER = 16, MOST_CALLS_OF_PATH = 128 };

enum figure figure_of_weight(const struct weight *weight)
{
    static const enum metric metrics[FIGURE_COUNT] = {METRIC_CPU_NS, METRIC_BLOCKED_NS, METRIC_PREEMPTED_NS,
                                                      METRIC_SELF_NS};
    enum figure figure = 0;
    while (figure < FIGURE_COUNT && metrics[figure] != weight->metric)
        figure++;
    return figure;
}

uint64_t *find_unranked_ns(const struct timeline *timeline, enum figure figure)
{
    uint64_t *bounds = allocate(timeline->path_count, sizeof(*bounds));
    for (uint32_t i = 0; i < timeline->path_count; i++)
        bounds[i] = figure != FIGURE_WHOLE && timeline->unexplained ? timeline->unexplained[i].ns[figure]
                    : timeline->unlisted_ns                         ? timeline->unlisted_ns[i]
                                                                    : 0;
    for (size_t i = 0; figure != FIGURE_WHOLE && i < timeline->slowest_count; i++) {
        const struct slow_call *call = &timeline->slowest[i];
        if (!call->breakdown && (call->flags || !timeline->unexplained))
            bounds[call->path] = greatest_number(bounds[call->path], call->duration_ns);
    }
    return bounds;
}

/* The calls of each path as a chain. Indexes count from 1. */
struct chains {
    size_t *first, *next;
};

static bool overlap(const struct slow_call *a, const struct slow_call *b)
{
    return a->start_ns < b->start_ns ? b->start_ns - a->start_ns < a->duration_ns
                                     : a->start_ns - b->start_ns < b->duration_ns;
}

/* The innermost listed call around `inner`, or NULL. */
static const struct slow_call *find_outer(const struct timeline *timeline, struct chains chains,
                                          const struct slow_call *inner)
{
    uint32_t path = timeline->paths[inner->path].parent;
    for (int steps = 0; path && steps < FARTHEST_CALLER; path = timeline->paths[path].parent, steps++)
        for (size_t at = chains.first[path], seen = 0; at && seen < MOST_CALLS_OF_PATH;
             at = chains.next[at], seen++)
            if (overlap(&timeline->slowest[at - 1], inner))
                return &timeline->slowest[at - 1];
    return NULL;
}

uint8_t *find_omissions(const struct timeline *timeline, enum figure figure, const bool *is_wanted)
{
    uint8_t *omissions = allocate(timeline->slowest_count, sizeof(*omissions));
    SCOPED_FREE size_t *first = allocate(timeline->path_count, sizeof(*first));
    SCOPED_FREE size_t *next = allocate(timeline->slowest_count + 1, sizeof(*next));
    bool counts_sleep = figure == FIGURE_WHOLE || figure == FIGURE_BLOCKED;
    for (size_t i = timeline->slowest_count; i > 0; i--) {
        const struct slow_call *call = &timeline->slowest[i - 1];
        omissions[i - 1] = call->role != CALL_IDLE || counts_sleep ? call->role : CALL_ORDINARY;
        if (slow_call_ns(call, figure) > 0 && (!is_wanted || is_wanted[call->path])) {
            next[i] = first[call->path];
            first[call->path] = i;
        }
    }
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct slow_call *inner = &timeline->slowest[i];
        uint64_t ns = !is_wanted || is_wanted[inner->path] ? slow_call_ns(inner, figure) : 0;
        /* An estimated call seems shorter than it was, so it cannot speak for the calls around it. */
        const struct slow_call *outer = inner;
        while (ns && (outer == inner || outer->flags & EVENT_ESTIMATED) &&
               (outer = find_outer(timeline, (struct chains){first, next}, outer)) &&
               (double)ns >= 0.9 * (double)slow_call_ns(outer, figure))
            if (!omissions[outer - timeline->slowest])
                omissions[outer - timeline->slowest] = CALL_REPEATING;
    }
    return omissions;
}
