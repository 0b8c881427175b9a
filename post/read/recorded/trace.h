/* The steps that turn a checked trace into a run of the profile, in the order trace.c takes them. */
#ifndef IFLAME_POST_READ_RECORDED_TRACE_H
#define IFLAME_POST_READ_RECORDED_TRACE_H

#include "post/estimate/times.h"
#include "post/read/format.h"
#include "post/read/recorded/file/entries.h"

extern const struct format trace_format;

struct trace_import {
    struct reader *reader;
    struct trace_file trace;
    struct profile *profile;
    struct run *run;
    struct hook_costs costs;       /* as recorded, whether or not they are taken out of the times */
    uint32_t *frames;              /* for each function, by its entry's index */
    const struct heap_entry *heap; /* whose accounts go on the paths, or NULL */
    struct places *places;         /* see trace_places.h */

    bool may_be_in_truncated_call; /* some thread or coroutine, at the end */
    bool has_lost_track;           /* some thread; see TRACE_THREAD_LOST_TRACK */

    double oversampled_ns;      /* without hooks: how far their samples have exceeded their CPU time */
    double placed_cpu_ns;       /* the threads' CPU time that is on a path, or is the profiler's */
    bool shows_outside_samples; /* those outside every instrumented call */
    double sampled_threads_ns;  /* the time on all their paths */
    double fallback_ns;         /* the part of it in partly timed paths that had too few samples */
};

/* trace_run.c: the facts about the run, and `costs`. */
void import_run(struct trace_import *import);

/* trace_run.c: those of `costs` that hold for most of its functions. */
struct hook_costs usual_costs(const struct trace_import *import);

/* trace_facts.c: the compiler, the machine and the tags. */
void import_facts(const struct trace_import *import);

/* trace_sampling.c: how the run was sampled. */
void import_sampling(const struct trace_import *import);

/* trace_sites.c: asks for the place of every sampled address. */
void import_site_requests(struct trace_import *import);

/* trace_frames.c: the run's modules, and `frames`. */
void import_frames(struct trace_import *import);

/* trace_tree.c: the threads with their trees, and the run's overhead. */
void import_threads(struct trace_import *import);

/* trace_run.c: the command line, once the run has the modules and threads that name its program. */
void import_command(const struct trace_import *import);

/* trace_run.c: a notice for whatever the trace lacks. */
void import_warnings(const struct trace_import *import);

/* trace_misuse.c: a notice for each way in which the program misused iflame.h. */
void import_misuse_warnings(const struct trace_import *import);

/* trace_sampling.c: a notice for whatever makes sampled times doubtful. */
void import_sampling_warnings(const struct trace_import *import);

/* trace_cpu_time.c: once the threads are read, finds the CPU time that is on no path. */
void import_cpu_time(const struct trace_import *import);

#endif
