/* Turns a thread's events and longest calls into the model's timeline. The runtime keeps the latest events in
 * a ring of *chunks*. It keeps a path's longest call in its node, or its several longest in a *list*. Neither
 * holds the calls that had not ended, which are found from the nodes. */
#ifndef IFLAME_POST_READ_RECORDED_TIMELINE_TIMELINE_H
#define IFLAME_POST_READ_RECORDED_TIMELINE_TIMELINE_H

#include "post/read/recorded/paths/paths.h"

/* The profile owns the result. It is NULL if the reader was not asked for timelines, or the trace has no
 * clock. */
struct timeline *import_timeline(const struct thread_import *thread);

/* The rest is for the files of this folder. */

/* What one of the timeline's paths came from. */
struct timeline_source {
    const struct packed_slot *slot;
    uint64_t open_since; /* when a timed call that is running began or was last resumed, or 0 */
};

struct timeline_import {
    const struct thread_import *thread;
    struct trace_file *trace;
    struct arena *arena; /* the profile's */
    struct timeline *timeline;
    uint32_t *numbers;               /* for each of the thread's paths, the timeline's; 0 if it is no node */
    struct timeline_source *sources; /* for each of the timeline's paths */
    uint64_t end_ticks;              /* of the thread */
    uint64_t since_ns;               /* the moment of a snapshot that has been subtracted, or 0 */
};

/* The timeline's path for a node, or 0. */
uint32_t timeline_path_at(const struct timeline_import *import, uint64_t ref);

/* events.c: the events, or only their number, and what was lost. */
void import_events(const struct timeline_import *import, bool only_counts);

/* slowest.c: the longest calls, and their order for qsort, which is the longest first. */
void import_slowest(const struct timeline_import *import);
int compare_slow_calls(const void *left, const void *right);

/* breakdowns.c: where the time of one call went. The profile owns the results. They are NULL if that is not
 * known. The second is for a call that has been open from `start_ticks` up to the end. */
const struct breakdown *explain_call(const struct timeline_import *import, uint32_t path,
                                     const struct breakdown_entry *entry);
const struct breakdown *explain_open_call(const struct timeline_import *import, uint32_t path,
                                          struct trace_slow_call call);

/* roles.c: gives each of the longest calls its role. */
void assign_roles(const struct timeline_import *import);

/* since.c: leaves what happened from the snapshot on. The events must have been loaded. */
void cut_timeline(const struct timeline_import *import);

#endif
