/* One thread of a trace on its way to the model, as a list of call paths in which parents come first.
 *
 * Each node of the trace is a path, and samples add more, for code that counts no calls. A path's index is
 * also that of its path_time and its path_share, which are what post/estimate works on. Its counts are not
 * copied: they stay in its node's slot until the tree is built. */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_PATHS_H
#define IFLAME_POST_READ_RECORDED_PATHS_PATHS_H

#include "post/estimate/shares.h"
#include "post/read/recorded/run/import.h"

/* Path 0 is the root of the calls without labels. Each set of labels has a root too, which stays unused: its
 * children have path 0 for their parent, since times are estimated for the whole thread at once. */
struct path {
    const struct packed_slot *slot; /* NULL for a root, for `[truncated]`, and if only samples tell of it */
    const struct construct_entry *construct; /* or NULL */
    uint64_t sighted_ticks;                  /* the longest that the sampler saw an untimed call last */
    uint32_t frame;
    uint32_t root;         /* the one that it is under, or itself */
    uint32_t tree_node;    /* in the tree of the thread's part with its labels */
    uint32_t open_child;   /* the one that the thread was in at the end, or 0 */
    bool may_be_in_callee; /* a callee has calls that may or may not be open; see file/open_calls.h */
    bool is_zone;
    bool runs_tasks;        /* it is a barrier, whose calls have lasted longer for that */
    bool is_partly_counted; /* see trace_import */
    bool is_truncated;      /* `[truncated]`, or a counted function below it, that only samples tell of */
    bool is_uninstrumented; /* a function that only samples tell of */
    bool hides_brief_calls; /* it has samples that cannot tell which of its brief callees was running */
    bool unused; /* a caller below which no sample stayed, or a node that has been idle since a snapshot */
};

/* Those of a path's own samples that were at one instruction, or the waits of a library call from one line.
 */
struct line_tally {
    uint32_t path;
    uint32_t frame; /* of the instruction's source line */
    struct tally samples;
    double blocked_ns;
};

/* What has become of a site of samples or waits. Only site trees need this. */
struct placed_site {
    const struct site_entry *entry; /* NULL for a wait that had not ended */
    const struct code_place *place; /* or NULL */
    uint32_t path;
    uint32_t call; /* that was being made, or MAP_ABSENT */
    uint32_t top;  /* the path that the runtime had found */
    uint32_t line; /* the frame that its time has moved to below `path`, or ROOT_FRAME */
    enum spell_kind kind;
    double ns;
};

/* A node of a tree that only leads to a construct, since another thread made its calls. */
struct borrowed_node {
    const struct function_entry *function;
    uint32_t root, tree_node; /* as in a path */
};

/* It borrows the first three pointers, and owns the others. */
struct thread_import {
    struct trace_import *import;
    const struct thread_entry *entry;
    const struct trace_thread *record;
    double truncated_calls_per_tick;
    uint64_t open_wait_ticks; /* how long it had been waiting when the run ended; 0 if it was not sampled */
    uint32_t open_wait_path;  /* that has that wait, or 0 */

    struct path *paths;
    struct path_time *times;
    struct path_share *shares; /* NULL unless the thread was sampled */
    uint32_t count;
    size_t path_capacity;
    struct line_tally *lines;
    size_t line_count, line_capacity;
    struct placed_spell *spells; /* see history.h */
    size_t spell_count, spell_capacity;
    trace_ref site; /* the one that is being read, or 0 */
    struct placed_site *placed;
    size_t placed_count, placed_capacity;
    struct borrowed_node *borrowed;
    size_t borrowed_count, borrowed_capacity;

    uint32_t *node_paths;   /* for each node, its path or MAP_ABSENT */
    struct map site_paths;  /* by the sites' references */
    struct map label_sets;  /* from a root to an index in the import's `label_sets` */
    struct map label_roots; /* and back */
    bool has_calls;
    bool has_sites;
};

/* Adds the root and a path for each node. */
void read_paths(struct thread_import *thread);
void thread_import_deinit(struct thread_import *thread);

/* Returns the new path's index. `time.parent` may be any root. Its share starts as that of a counted path. */
uint32_t add_path(struct thread_import *thread, struct path path, struct path_time time);

/* The path of a node or site that has been read, or MAP_ABSENT. A reference of 0 gives path 0. */
uint32_t find_path(const struct thread_import *thread, trace_ref ref);

/* Clears `unused` on a path and those above it. */
void use_path(struct thread_import *thread, uint32_t path);

/* The path that the thread was on at the end, or 0. */
uint32_t innermost_open_path(const struct thread_import *thread);

/* Those of the path's root, or NULL. */
static inline const struct label_set *labels_of(const struct thread_import *thread, const struct path *path)
{
    return path->root ? &thread->import->label_sets[map_find(&thread->label_sets, path->root)] : NULL;
}

static inline bool is_root(const struct thread_import *thread, uint32_t path)
{
    return thread->paths[path].root == path;
}

static inline bool thread_is_sampled(const struct thread_import *thread)
{
    return thread->record->samplers != 0;
}

/* Whether an OpenMP library has started it. */
static inline bool thread_serves_teams(const struct thread_import *thread)
{
    return thread->record->team_number > 1;
}

static inline bool is_barrier(const struct path *path)
{
    return path->construct && path->construct->record.kind == TRACE_CONSTRUCT_BARRIER;
}

static inline bool has_origin(const struct path *path)
{
    return path->construct && !is_barrier(path);
}

/* Asks for the place of every sampled address. Call it before import_frames(). */
void request_sampled_places(struct trace_import *import);

/* Fills in the shares and lines of a sampled thread, adds paths for code without hooks, and adds to the
 * run's numbers of samples. */
void read_sites(struct thread_import *thread);

#endif
