/* A call tree has a node for each call path, in one array. Node 0 is a root that stands for no call, and a
 * parent comes before its children: a forward loop goes down the tree and a backward loop goes up. Never walk
 * a tree by recursion, since it can be a million deep. A tree owns its nodes and their measures. */
#ifndef IFLAME_POST_MODEL_PATHS_TREE_H
#define IFLAME_POST_MODEL_PATHS_TREE_H

#include "post/model/paths/measures.h"
#include "post/support/map.h"

enum { ROOT_NODE = 0 };

struct node {
    uint32_t parent; /* for the root, the root */
    uint32_t frame;
    struct measures measures;
};

struct tree {
    struct node *nodes; /* moves when a node is added */
    uint32_t count;
    size_t capacity;
    /* These find a child: the first few of each node are in a list, and the others in the map. */
    struct node_links *links; /* for each node */
    struct map later_children;
};

void tree_init(struct tree *tree);

/* Leaves no nodes, not even the root. May be repeated. */
void tree_deinit(struct tree *tree);

/* Frees what finds children, and leaves an empty tree like tree_deinit. The caller owns the nodes. */
struct node *tree_take_nodes(struct tree *tree);

/* Makes room for `count` nodes in all. */
void tree_reserve(struct tree *tree, uint32_t count);

/* Returns the child of `parent` with this frame, adding an empty one if there is none. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t frame);

/* The same, but returns the root if there is none. */
uint32_t tree_find_child(const struct tree *tree, uint32_t parent, uint32_t frame);

/* Returns, for each node, whether none above it has the same frame. The caller frees the array. */
bool *tree_find_outermost(const struct tree *tree, uint32_t frame_count);

/* Adds every path of `from` to `into`, below the node `under`. */
void tree_merge(struct tree *into, uint32_t under, const struct tree *from);

/* The measures of all its nodes together, without durations. */
struct measures tree_sum(const struct tree *tree);

/* Returns, for each node, the sum of a metric over its subtree. The caller frees the array. */
uint64_t *tree_totals(const struct tree *tree, enum metric metric);

#endif
