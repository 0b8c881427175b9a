#include "post/model/tree.h"

#include "post/model/frame.h"

#include <stdlib.h>

static void append(struct tree *tree, uint32_t parent, uint32_t frame)
{
    if (tree->count == MAP_ABSENT - 1)
        out_of_memory();
    tree->nodes = grow(tree->nodes, &tree->capacity, tree->count + 1, sizeof(*tree->nodes));
    tree->nodes[tree->count++] = (struct node){.parent = parent, .frame = frame};
}

void tree_init(struct tree *tree)
{
    *tree = (struct tree){0};
    append(tree, ROOT_NODE, ROOT_FRAME);
}

void tree_deinit(struct tree *tree)
{
    for (uint32_t i = 0; i < tree->count; i++)
        measures_deinit(&tree->nodes[i].measures);
    free(tree->nodes);
    map_deinit(&tree->children);
    *tree = (struct tree){0};
}

static uint64_t child_key(uint32_t parent, uint32_t frame)
{
    return (uint64_t)parent << 32 | frame;
}

uint32_t tree_find_child(const struct tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t child = map_find(&tree->children, child_key(parent, frame));
    return child == MAP_ABSENT ? ROOT_NODE : child;
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t child = map_intern(&tree->children, child_key(parent, frame), tree->count);
    if (child == tree->count)
        append(tree, parent, frame);
    return child;
}

void tree_merge(struct tree *into, uint32_t under, const struct tree *from)
{
    uint32_t *targets = allocate(from->count, sizeof(*targets));
    targets[ROOT_NODE] = under;
    for (uint32_t i = 1; i < from->count; i++) {
        const struct node *node = &from->nodes[i];
        targets[i] = tree_child(into, targets[node->parent], node->frame);
        measures_add(&into->nodes[targets[i]].measures, &node->measures);
    }
    free(targets);
}
