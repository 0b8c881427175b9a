/* To *import* a trace is to add what it says to a profile, as one run. This is the state that the steps of an
 * import share. It owns the trace and the arrays below, and borrows the reader, the profile and the run. */
#ifndef IFLAME_POST_READ_RECORDED_RUN_IMPORT_H
#define IFLAME_POST_READ_RECORDED_RUN_IMPORT_H

#include "post/estimate/times.h"
#include "post/read/format.h"
#include "post/read/recorded/file/clock.h"

struct trace_import {
    struct reader *reader;
    struct trace_file trace;
    struct profile *profile;
    struct run *run;
    struct hook_costs costs;       /* as recorded, whether or not they are taken out of the times */
    struct label_set *label_sets;  /* by their entries' indexes; the profile owns them */
    const struct heap_entry *heap; /* whose accounts go on the paths, or NULL */
    struct lock *locks;            /* by their entries' indexes; the profile owns them */

    /* These two are indexed by the functions' entries. */
    uint32_t *frames;
    bool *is_partly_counted; /* the program also has the function in a form that does not count its calls */

    uint32_t truncated_frame; /* if some construct's origin is truncated */

    /* For each of the trace's calls, the frame of the uncounted function that it leads to, or ROOT_FRAME. */
    uint32_t *library_frames;

    struct map calls_by_ends; /* see call_sites/origins.c */
    uint32_t *next_calls;

    struct code_place *places; /* one for each sampled address; see naming/places.c */
    size_t place_count, place_capacity;
    struct map place_numbers;
    bool shows_outside_samples; /* those outside every instrumented call */

    /* Sums over the threads. */
    double placed_cpu_ns;      /* the CPU time that is on a path, or is the profiler's */
    double sampled_threads_ns; /* the time on the paths of those that were sampled */
    double fallback_ns;        /* the part of it in partly timed paths that had too few samples */
};

void trace_import_deinit(struct trace_import *import);

/* Frees an array from grow(), which may be NULL, and returns a copy that the profile owns. */
void *move_to_profile(const struct trace_import *import, void *items, size_t count, size_t item_size);

#endif
