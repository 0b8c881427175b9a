/* A thread's timeline on its way to the model. */
#ifndef IFLAME_POST_READ_RECORDED_TIMELINE_TIMELINE_H
#define IFLAME_POST_READ_RECORDED_TIMELINE_TIMELINE_H

#include "post/read/recorded/paths/paths.h"

/* What a timeline's path came from. */
struct timeline_source {
    const struct path *path;
    struct trace_node_moments moments; /* zeros if the trace has none */
    uint64_t open_since;               /* when the stretch of a timed call that is running began, or 0 */
};

struct timeline_import {
    const struct thread_import *thread;
    struct trace_file *trace;
    struct arena *arena; /* the profile's */
    struct timeline *timeline;
    uint32_t *numbers;               /* for each of the thread's paths, the timeline's; 0 if it is no node */
    struct timeline_source *sources; /* for each of the timeline's paths */
    uint64_t end_ticks;              /* of the thread */
};

/* trace_timeline.c: returns NULL if the reader was not asked for timelines, or the trace has no clock. */
struct timeline *import_timeline(const struct thread_import *thread);

/* The timeline's path for a node, or 0. */
uint32_t timeline_path_at(const struct timeline_import *import, uint64_t ref);

/* A reading of the trace's clock, as the model has it. */
uint64_t timeline_ns(const struct timeline_import *import, uint64_t ticks);

/* trace_events.c: the events, or only their number, and what was lost. */
void import_events(const struct timeline_import *import, bool only_counts);

/* trace_slowest.c */
void import_slowest(const struct timeline_import *import);

/* For qsort: the longest first. */
int compare_slow_calls(const void *left, const void *right);

/* Gives each path its `sighted_ticks`. Every report needs these. */
void read_sightings(struct thread_import *thread);

#endif
