/* A view's nodes by their weight, for the writers that show only the heaviest. */
#ifndef IFLAME_POST_MODEL_RANKING_H
#define IFLAME_POST_MODEL_RANKING_H

#include "post/model/view.h"

struct rank {
    uint64_t weight;
    uint32_t depth;
    uint32_t node;
};

/* Lists all nodes, heaviest first. No node ranks before its parent, so any start of the list is a tree.
 * The caller frees the list. */
struct rank *rank_nodes(const struct view *view);

#endif
