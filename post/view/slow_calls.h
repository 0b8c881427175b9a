/* Ranks a thread's slow calls by one of their figures. A list of the calls of all functions would be led by
 * main, by threads that wait for work, and by the callers of each slow call, so it leaves those out. */
#ifndef IFLAME_POST_VIEW_SLOW_CALLS_H
#define IFLAME_POST_VIEW_SLOW_CALLS_H

#include "post/model/timeline.h"
#include "post/model/weight.h"

/* The figure that a weight stands for, or FIGURE_COUNT if single calls have none. */
enum figure figure_of_weight(const struct weight *weight);

/* 0 if it is unknown. */
static inline uint64_t slow_call_ns(const struct slow_call *call, enum figure figure)
{
    return figure == FIGURE_WHOLE ? call->duration_ns
           : call->breakdown      ? call->breakdown->figures.ns[figure]
                                  : 0;
}

/* For each path, the greatest figure that one of its timed calls can have and not be ranked by it. The caller
 * frees the array. */
uint64_t *find_unranked_ns(const struct timeline *timeline, enum figure figure);

/* Beside the roles of calls: nearly all of this one is another call of the list. */
enum { CALL_REPEATING = CALL_ROLE_COUNT, OMISSION_COUNT };

/* For each slow call, why such a list leaves it out, or CALL_ORDINARY. `is_wanted` has a flag for each path,
 * or is NULL for all. The caller frees the array. */
uint8_t *find_omissions(const struct timeline *timeline, enum figure figure, const bool *is_wanted);

#endif
