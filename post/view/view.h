/* A view is what a writer is given: the one tree that the selected threads were gathered into, in a fixed
 * order and with its totals worked out. It is upright, from callers to callees, unless it is inverted.
 *
 * Nodes are in depth-first order, with siblings sorted bytewise by name and then by frame id, so equal
 * profiles give equal views. The children of node `n` are
 *     for (child = n + 1; child < view->places[n].end; child = view->places[child].end) */
#ifndef IFLAME_POST_VIEW_VIEW_H
#define IFLAME_POST_VIEW_VIEW_H

#include "post/model/weight.h"

enum name_style { NAMES_PLAIN, NAMES_FULL, NAMES_SHORT };

/* With --per-call, figures are divided by the calls of one function, such as the one that serves a request.
 */
struct per_call {
    const char *function; /* as the user named it */
    uint64_t calls;       /* counted before any shaping; 0 without the option */
    const bool *is_frame; /* whether each of the first `frame_count` frames is that function */
    uint32_t frame_count;
    bool keeps_all_calls; /* the view has all its calls, with the counts of their callees below them */
};

struct view_settings {
    const struct weight *weight;
    enum name_style name_style;
    bool raw_times;        /* times include the profiler's own cost */
    bool inverted;         /* the tree runs from callees to callers */
    bool is_cut;           /* it is inverted, and lacks some of its lightest paths */
    bool writer_inverts;   /* it is upright, and the writer turns each path round and cuts it */
    const char *heap;      /* the name after --heap, or NULL */
    const char *selection; /* the options that chose and shaped the paths ("--focus parse"), or NULL */
    struct per_call per_call;
};

/* What follows from a node's place in the tree. Totals are sums over its subtree. */
struct place {
    uint64_t total_weight;
    uint32_t known; /* this and `marks` are those of view_total */
    uint32_t end;   /* the first node after its subtree */
    uint32_t depth; /* 0 for the root */
    uint16_t marks;
    bool estimated; /* its total time is an estimate */
    bool sampled;   /* and one that samples decided */
};

/* The runs as a whole, whatever paths the view leaves out. */
struct summary {
    uint64_t calls;        /* in the selected threads */
    uint64_t thread_count; /* selected ones; 0 for an imported profile that tells of none */
    bool may_have_fewer_threads;
    uint64_t duration_ns; /* the runs' wall times, added up */
    uint64_t paused_ns;   /* the part of that in which recording was paused */
    bool end_unknown;     /* of some run, so the duration is a lower bound */
    bool is_imported;     /* other tools wrote all inputs */
    bool knows_overhead;
    uint64_t overhead_ns; /* of all threads, selected or not */
    uint64_t truncated_calls;
    uint64_t lost_calls;
};

struct view {
    const struct profile *profile;
    struct view_settings settings;
    struct summary summary;
    const struct view *by_site; /* of the same threads' site trees, which may be itself; or NULL */
    const struct heap *heaps;   /* of the runs as a whole; see heaps_merge */

    struct node *nodes;
    struct place *places;           /* for each node */
    uint64_t *totals[METRIC_COUNT]; /* for each node; NULL for a metric that is 0 everywhere */
    struct measures sums;           /* the root's total */
    uint32_t node_count;
    uint32_t max_depth;
    const char **names;  /* for each frame, in the chosen style */
    const char **labels; /* see view_labels; NULL unless labels head the paths */
    struct arena arena;
};

/* Takes over the nodes of `tree`. The profile must outlive the view, and gain no more frames. */
void view_init(struct view *view, const struct profile *profile, struct tree *tree,
               const struct view_settings *settings);
void view_deinit(struct view *view);

static inline bool view_knows(const struct view *view, enum metric metric)
{
    return measures_know(&view->sums, metric);
}

/* Whether it is of a range of time, in which even blocked time is an estimate. */
static inline bool view_is_range(const struct view *view)
{
    return view->profile->runs && view->profile->runs->history.is_range;
}

static inline const struct frame *view_frame(const struct view *view, uint32_t node)
{
    return &view->profile->frames.items[view->nodes[node].frame];
}

/* Whether the node is the root or a heading, and so stands for no call. */
static inline bool view_is_above_calls(const struct view *view, uint32_t node)
{
    return node == ROOT_NODE || frame_kind_is_heading(view_frame(view, node)->kind);
}

static inline const char *view_name(const struct view *view, uint32_t node)
{
    return view->names[view->nodes[node].frame];
}

/* The labels that head the node's path, as "request=get, tenant=7", or NULL. Equal texts have one address. */
static inline const char *view_labels(const struct view *view, uint32_t node)
{
    return view->labels ? view->labels[node] : NULL;
}

static inline uint64_t view_self_weight(const struct view *view, uint32_t node)
{
    return view->nodes[node].measures.values[view->settings.weight->metric];
}

/* A metric, added up over all nodes. */
static inline uint64_t view_sum(const struct view *view, enum metric metric)
{
    return view->sums.values[metric];
}

/* A metric, added up over the node's subtree. */
static inline uint64_t view_total_value(const struct view *view, uint32_t node, enum metric metric)
{
    return view->totals[metric] ? view->totals[metric][node] : 0;
}

/* All metrics of the subtree, without durations. It has the marks of all its nodes. */
struct measures view_total(const struct view *view, uint32_t node);

/* Whether the view's total of a metric is a lower bound; see MARK_LAST_SEEN. Only times can be. */
bool view_is_open_ended(const struct view *view, enum metric metric);

bool view_has_kind(const struct view *view, enum frame_kind kind);

/* Whether the view is weighted by this kind of wait, or has enough of it to be worth showing. */
bool view_shows_wait(const struct view *view, enum metric metric);

/* Whether the node is a call from any line that has nothing of its own, and below it only counts. */
static inline bool view_only_heads_counts(const struct view *view, uint32_t node)
{
    return frame_is_of_any_line(view_frame(view, node)) && !view->nodes[node].measures.known &&
           !(view->places[node].known >> FIRST_TIME_METRIC);
}

/* Whether nothing but the root and headings is above the node. */
bool view_is_top(const struct view *view, uint32_t node);

/* Whether the node is a source line of the function above it, and that line's number within the function's
 * file, or 0 if it lies in another. The line of a wait is its caller's, and gives 0 too. */
bool view_is_line_of_parent(const struct view *view, uint32_t node);
uint32_t view_line_in_parent(const struct view *view, uint32_t node);

/* Whether the node is an uninstrumented function, in a view that has counts for others. */
bool view_uninstrumented(const struct view *view, uint32_t node);

/* Gets the count to show beside a node's name: how often its function was called there. Returns false
 * where no such count exists: for a frame that is no function, one that was not counted, and the callers
 * in an inverted view, whose total calls are those of the callee at the top of their path. */
bool view_calls(const struct view *view, uint32_t node, uint64_t *calls);

#endif
