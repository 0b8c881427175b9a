/* A view added up by function. The view must not be inverted. */
#ifndef IFLAME_POST_MODEL_FUNCTIONS_H
#define IFLAME_POST_MODEL_FUNCTIONS_H

#include "post/model/view.h"

/* The sum of some nodes of one frame. Starts zeroed; measures_deinit frees it. */
struct function {
    const struct frame *frame;
    const char *name; /* in the view's style */
    struct measures measures;
    uint64_t total_ns; /* of outermost calls only, so that recursion counts once */
    bool knows_total;
    bool total_estimated;
    bool recursive;
};

struct functions {
    struct function *items;
    size_t count;
};

/* Returns, for each node, whether no node above it has the same frame. The caller frees the array. */
bool *find_outermost_nodes(const struct view *view);

void function_add_node(struct function *function, const struct view *view, uint32_t node, bool is_outermost);

/* Has an item for each frame in the view but the root and threads, so self values add up to the view's total.
 */
void functions_init(struct functions *functions, const struct view *view);
void functions_deinit(struct functions *functions);

#endif
