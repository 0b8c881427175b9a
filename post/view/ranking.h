/* A view's nodes by their weight, for the writers that show only the heaviest. */
#ifndef IFLAME_POST_VIEW_RANKING_H
#define IFLAME_POST_VIEW_RANKING_H

#include "post/view/view.h"

struct rank {
    uint64_t weight;
    uint32_t depth;
    uint32_t node;
};

/* The time after a thread was last seen is unknown, and may dwarf all that was recorded. This returns a
 * weight for each node's subtree to stand in for that time, or NULL if there is none. The caller frees the
 * array. */
uint64_t *weigh_unknown_time(const struct view *view);

/* Lists all nodes, heaviest first, with `unknown` added to their weights unless it is NULL. No node ranks
 * before its parent, so any start of the list is a tree. The caller frees the list. */
struct rank *rank_nodes(const struct view *view, const uint64_t *unknown);

#endif
