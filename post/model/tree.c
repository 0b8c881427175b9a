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

void tree_reserve(struct tree *tree, uint32_t count)
{
    tree->nodes = grow(tree->nodes, &tree->capacity, count, sizeof(*tree->nodes));
    map_reserve(&tree->children, count);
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

bool *tree_find_outermost(const struct tree *tree, uint32_t frame_count)
{
    uint32_t *next_children = allocate(tree->count, sizeof(*next_children));
    uint32_t *siblings = allocate(tree->count, sizeof(*siblings));
    for (uint32_t i = 1; i < tree->count; i++) {
        siblings[i] = next_children[tree->nodes[i].parent];
        next_children[tree->nodes[i].parent] = i;
    }
    bool *outermost = allocate(tree->count, sizeof(*outermost));
    uint32_t *depths = allocate(frame_count, sizeof(*depths));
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
    free(depths);
    free(siblings);
    free(next_children);
    return outermost;
}

void tree_merge(struct tree *into, uint32_t under, const struct tree *from)
{
    uint32_t *targets = allocate(from->count, sizeof(*targets));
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
    free(targets);
}
