#include "post/model/paths/tree.h"

#include "post/model/paths/frame.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* Most nodes have few children, and a short list is in the cache more often than a slot of a large map. */
enum { LISTED_CHILDREN = 8 };

/* A list ends with ROOT_NODE. */
struct node_links {
    uint32_t frame; /* a copy, so that a search need not touch the nodes */
    uint32_t first_child;
    uint32_t next_sibling;
};

void tree_reserve(struct tree *tree, uint32_t count)
{
    if (count <= tree->capacity)
        return;
    tree->nodes = grow(tree->nodes, &tree->capacity, count, sizeof(*tree->nodes));
    tree->links = reallocate(tree->links, tree->capacity, sizeof(*tree->links));
}

static uint32_t append(struct tree *tree, uint32_t parent, uint32_t frame)
{
    if (tree->count == MAP_ABSENT - 1)
        out_of_memory();
    tree_reserve(tree, tree->count + 1);
    tree->nodes[tree->count] = (struct node){.parent = parent, .frame = frame};
    tree->links[tree->count] = (struct node_links){.frame = frame};
    return tree->count++;
}

void tree_init(struct tree *tree)
{
    *tree = (struct tree){0};
    append(tree, ROOT_NODE, ROOT_FRAME);
}

struct node *tree_take_nodes(struct tree *tree)
{
    struct node *nodes = tree->nodes;
    free(tree->links);
    map_deinit(&tree->later_children);
    *tree = (struct tree){0};
    return nodes;
}

void tree_deinit(struct tree *tree)
{
    for (uint32_t i = 0; i < tree->count; i++)
        measures_deinit(&tree->nodes[i].measures);
    free(tree_take_nodes(tree));
}

/* Returns the root if there is no such child, and then `passed` is the length of the parent's list. */
static uint32_t search(const struct tree *tree, uint32_t parent, uint32_t frame, unsigned *passed)
{
    *passed = 0;
    for (uint32_t child = tree->links[parent].first_child; child; child = tree->links[child].next_sibling) {
        if (tree->links[child].frame == frame)
            return child;
        ++*passed;
    }
    uint32_t later =
        *passed < LISTED_CHILDREN ? MAP_ABSENT : map_find(&tree->later_children, pair_key(parent, frame));
    return later == MAP_ABSENT ? ROOT_NODE : later;
}

uint32_t tree_find_child(const struct tree *tree, uint32_t parent, uint32_t frame)
{
    unsigned passed;
    return parent < tree->count ? search(tree, parent, frame, &passed) : ROOT_NODE;
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t frame)
{
    unsigned listed;
    uint32_t child = search(tree, parent, frame, &listed);
    if (child != ROOT_NODE)
        return child;
    child = append(tree, parent, frame);
    if (listed == LISTED_CHILDREN)
        return map_intern(&tree->later_children, pair_key(parent, frame), child);
    tree->links[child].next_sibling = tree->links[parent].first_child;
    tree->links[parent].first_child = child;
    return child;
}

bool *tree_find_outermost(const struct tree *tree, uint32_t frame_count)
{
    SCOPED_FREE uint32_t *next_children = allocate(tree->count, sizeof(*next_children));
    SCOPED_FREE uint32_t *siblings = allocate(tree->count, sizeof(*siblings));
    for (uint32_t i = 1; i < tree->count; i++) {
        siblings[i] = next_children[tree->nodes[i].parent];
        next_children[tree->nodes[i].parent] = i;
    }
    bool *outermost = allocate(tree->count, sizeof(*outermost));
    SCOPED_FREE uint32_t *depths = allocate(frame_count, sizeof(*depths));
    for (uint32_t at = ROOT_NODE; at != ROOT_NODE || next_children[at];) {
        uint32_t child = next_children[at];
        if (child) {
            next_children[at] = siblings[child];
            outermost[child] = depths[tree->nodes[child].frame]++ == 0;
            at = child;
        } else {
            depths[tree->nodes[at].frame]--;
            at = tree->nodes[at].parent;
        }
    }
    return outermost;
}

void tree_merge(struct tree *into, uint32_t under, const struct tree *from)
{
    SCOPED_FREE uint32_t *targets = allocate(from->count, sizeof(*targets));
    targets[ROOT_NODE] = under;
    for (uint32_t i = 1; i < from->count; i++) {
        const struct node *node = &from->nodes[i];
        /* Runs of one program meet most paths in the same order, which saves looking them up. */
        uint32_t next = targets[i - 1] + 1;
        bool follows = next < into->count && into->nodes[next].parent == targets[node->parent] &&
                       into->nodes[next].frame == node->frame;
        targets[i] = follows ? next : tree_child(into, targets[node->parent], node->frame);
        measures_add(&into->nodes[targets[i]].measures, &node->measures);
    }
}

struct measures tree_sum(const struct tree *tree)
{
    struct measures sums = {0};
    for (uint32_t i = 0; i < tree->count; i++)
        measures_add_sums(&sums, &tree->nodes[i].measures);
    return sums;
}

uint64_t *tree_totals(const struct tree *tree, enum metric metric)
{
    uint64_t *totals = allocate(tree->count, sizeof(*totals));
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        saturating_add_to(&totals[i], tree->nodes[i].measures.values[metric]);
        saturating_add_to(&totals[tree->nodes[i].parent], totals[i]);
    }
    return totals;
}
