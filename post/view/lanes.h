/* A lane is the timeline of one selected thread, placed on an axis of time that all runs share. */
#ifndef IFLAME_POST_VIEW_LANES_H
#define IFLAME_POST_VIEW_LANES_H

#include "post/model/profile.h"

struct lane {
    const struct run *run;
    const struct thread *thread;
    uint64_t offset_ns; /* from the axis's time 0 to its run's start */
};

struct lanes {
    struct lane *items;
    size_t count, capacity;
};

/* What timelines lack, added up. Starts zeroed. See `struct timeline`. */
struct timeline_gaps {
    uint64_t overwritten_events, dropped_events, untimed_calls;
    uint64_t complete_from_ns; /* the latest among those that overwrote events */
};

void timeline_gaps_add(struct timeline_gaps *gaps, const struct timeline *timeline, uint64_t offset_ns);

/* Runs on the first one's machine are shown as they lay in time, from the earliest start among them. Others
 * start at 0. The caller frees the items. */
struct lanes list_lanes(const struct profile *profile);

#endif
