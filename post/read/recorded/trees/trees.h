/* The last step of an import: each thread's paths get their estimated times, and become trees of the model.
 * A thread has one tree for each set of labels that it had, called a *part*, and the first is for none. */
#ifndef IFLAME_POST_READ_RECORDED_TREES_TREES_H
#define IFLAME_POST_READ_RECORDED_TREES_TREES_H

#include "post/read/recorded/paths/paths.h"

/* threads.c: adds the run's threads, with their trees and timelines, and its overhead. */
void import_threads(struct trace_import *import);

/* The rest is for the files of this folder. The profile owns the threads that they make. */

/* tree.c: adds a thread whose times have been estimated to the run, and returns its first part. */
struct thread *build_thread(struct thread_import *thread);

void record_counts(struct measures *measures, const struct slot *slot);

/* Adds running time that is only an estimate to a child of `parent`. */
void add_estimated_leaf(struct tree *tree, uint32_t parent, uint32_t frame, const struct path_share *share);

/* The profiler's costs, or none if the user wants raw times. */
const struct hook_costs *costs_to_take_out(const struct trace_import *import);

/* A call keeps its whole duration when a change of labels splits its time, so it is judged against what its
 * path took under all labels. The caller frees both arrays, which are NULL if the thread had no labels. */
struct whole_paths {
    uint32_t *of_path; /* an index into `times` */
    struct path_time *times;
};

/* durations.c. No duration exceeds the path's total, and that of an only call equals it. */
struct whole_paths add_up_whole_paths(const struct thread_import *thread);
void record_durations(const struct thread_import *thread, uint32_t path, const struct slot *slot,
                      const struct whole_paths *whole, struct measures *measures);

/* origins.c: adds the nodes of a construct's origin to a tree, and returns the one that it belongs below. The
 * second tells each part of a finished thread which path has created it. */
uint32_t add_origin_nodes(struct thread_import *thread, const struct path *path, struct tree *tree);
void note_creator(const struct thread_import *thread, struct thread *first_part);

/* open_loops.c: warns if the thread may be in a loop that has yet to count its calls, and marks those counts
 * if the process has died. `parts` holds the thread's finished trees, at the index of each one's root. */
void note_open_loops(const struct thread_import *thread, struct thread **parts);

/* library_calls.c: counts the calls of uncounted functions, on leaves below their callers. The second does so
 * for all truncated callers, below one node. */
void add_library_calls(const struct thread_import *thread, struct thread **parts);
void add_truncated_library_calls(const struct trace_import *import, struct tree *tree, uint32_t parent);

#endif
