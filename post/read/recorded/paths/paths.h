/* One thread of a trace on its way to the model: a list of paths, in which parents come first. */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_PATHS_H
#define IFLAME_POST_READ_RECORDED_PATHS_PATHS_H

#include "post/estimate/shares.h"
#include "post/read/recorded/trace.h"
#include "post/support/numbers.h"

/* A node that is in use, the `[truncated]` leaf of one, a path that only sites tell of, or a root.
 * The root of a set of labels stays unused, and its children have path 0 for their parent. */
struct path {
    const struct nodes_entry *nodes; /* NULL unless it is a node */
    uint64_t sighted_ticks;          /* the longest that the sampler saw an untimed call last */
    uint32_t slot;
    uint32_t frame;
    uint32_t root;         /* the one that it is under, or itself */
    uint32_t tree_node;    /* in the tree of the thread's part with its labels */
    uint32_t open_child;   /* the one that the thread was in, or 0 */
    bool may_be_in_callee; /* one with undecided calls; see trace_open_calls.h */
    bool is_zone;
    bool is_partly_counted;     /* see function_entry */
    bool has_truncated_callees; /* which no clock has measured */
    bool is_truncated;          /* `[truncated]`, or a counted function below it, that only sites tell of */
    bool is_uninstrumented;     /* a function that only sites tell of */
    bool hides_brief_calls;     /* it has samples that cannot tell which of its brief callees was running */
    bool unused; /* a caller below which no sample stayed, or a node that has been idle since a snapshot */
};

/* Some of a path's own samples. */
struct line_tally {
    uint32_t path;
    uint32_t frame;
    struct tally samples;
    struct sample_sizes sizes;
};

struct thread_import {
    struct trace_import *import;
    const struct thread_entry *entry;
    const struct trace_thread *record;
    double truncated_calls_per_tick;
    struct path *paths;        /* path 0 is the root */
    struct path_time *times;   /* for each path */
    struct path_share *shares; /* for each path, if the thread was sampled */
    uint32_t count;
    size_t path_capacity;
    struct line_tally *lines;
    size_t line_count, line_capacity;
    struct node_block *blocks; /* for each of its NODES records, in the order of the file */
    size_t block_count;
    uint32_t *slot_paths;  /* for each of their slots, its path or MAP_ABSENT */
    struct map site_paths; /* by the sites' refs */
    struct map label_sets; /* from a root to the ref of its LABELS record */
    bool has_calls;
    bool has_sites;
};

/* Adds the root and a path for each node. */
void read_paths(struct thread_import *thread);
void thread_import_deinit(struct thread_import *thread);

/* Returns the new path's index. It is its own owner. `time.parent` may be any root. */
uint32_t add_path(struct thread_import *thread, struct path path, struct path_time time);

/* The path of a node or site that has been read, or MAP_ABSENT. */
uint32_t find_path(const struct thread_import *thread, trace_ref ref);

/* Those of the path's root, or NULL. */
const struct label_set *labels_of(const struct thread_import *thread, const struct path *path);

static inline bool thread_has_labels(const struct thread_import *thread)
{
    return thread->label_sets.count > 0;
}

static inline bool is_root(const struct thread_import *thread, uint32_t path)
{
    return thread->paths[path].root == path;
}

/* For the path of a node. All zero unless a snapshot has been subtracted. */
static inline struct node_cut cut_of(const struct path *path)
{
    return path->nodes->cuts ? path->nodes->cuts[path->slot] : (struct node_cut){0};
}

/* Clears `unused` on a path and those above it. */
void use_path(struct thread_import *thread, uint32_t path);

/* From the start of the record, as it is in the file. */
static inline uint64_t node_offset(const struct trace_nodes *record, uint32_t index)
{
    return record->nodes_at + (uint64_t)index * record->node_stride;
}

/* Returns false for a slot that is not in use. */
bool read_slot(const struct nodes_entry *nodes, uint32_t index, struct slot *slot);

/* The time of its callees without a node, as far as a clock has measured it. */
static inline uint64_t truncated_ticks(const struct slot *slot)
{
    return slot->details.truncated_ticks == TRACE_UNTIMED_TRUNCATION ? 0 : slot->details.truncated_ticks;
}

uint64_t open_calls(const struct slot *slot);

/* The current stretch of a call that has not ended, or 0. */
uint64_t running_ticks(const struct thread_import *thread, const struct slot *slot);

/* How long a sampled thread had been waiting when the run ended. */
uint64_t open_wait_ticks(const struct thread_import *thread);

static inline bool thread_is_sampled(const struct thread_import *thread)
{
    return thread->record->samplers != 0;
}

#endif
