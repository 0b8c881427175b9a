/* A view added up by function: all paths that end in one frame become one item. Self values simply add up. A
 * total takes only the outermost calls, which have no call of the same function above them, so that recursion
 * counts once. The view must not be inverted, and must outlive the items. */
#ifndef IFLAME_POST_VIEW_FUNCTIONS_H
#define IFLAME_POST_VIEW_FUNCTIONS_H

#include "post/view/view.h"

/* The sum of some nodes of one frame. Starts zeroed; measures_deinit frees it. */
struct function {
    const struct view *view;
    const struct frame *frame;
    const char *name;   /* in the view's style */
    const char *labels; /* see view_labels */
    struct measures measures;
    struct measures total; /* without durations */
    uint64_t counted_ns;   /* the total time of the calls that were counted */
    bool counted_ns_mixed; /* it also holds time of calls that were not */
    bool total_estimated;
    bool total_sampled;
    bool recursive;
    bool calls_inside_too_low; /* some calls have no path, and may have been made inside too */
    uint64_t calls_inside;     /* with --per-call, those made during a call of its function */
    uint32_t caller;           /* a frame; only from functions_init_by_caller */
};

static inline uint32_t function_frame_index(const struct function *function)
{
    return (uint32_t)(function->frame - function->view->profile->frames.items);
}

struct functions {
    struct function *items;
    size_t count;
};

/* Whether no node above has the same frame, and whether no counted one does. */
struct outermost {
    bool of_all;
    bool of_counted;
};

/* Returns that for each node. The caller frees the array. */
struct outermost *find_outermost_nodes(const struct view *view);

void function_add_node(struct function *function, const struct view *view, uint32_t node,
                       struct outermost outermost);

/* Calls that were folded onto an outer call, or truncated, have no recorded caller. Returns, for each node,
 * whether it has such calls that a chosen frame may have made. The caller frees the array. */
bool *find_strayed_calls(const struct view *view, const bool *chosen, uint32_t frame_count);

/* Tells apart what has the same `key`, but is under other labels than this node. */
uint64_t key_within_labels(const struct view *view, uint32_t node, uint64_t key);

/* Has an item for each frame in the view but the root and headings, so self values add up to the view's
 * total. Where labels head the paths, a frame has an item for each of them. */
void functions_init(struct functions *functions, const struct view *view);

/* Has an item for each caller of each frame that `callees` marks. */
void functions_init_by_caller(struct functions *functions, const struct view *view, const bool *callees);

void functions_deinit(struct functions *functions);

#endif
