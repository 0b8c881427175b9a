#include "post/transform/call_sites.h"

#include "post/support/hash.h"

#include <stdlib.h>

/* What is so of some node that has this path of plain functions. */
struct plain_path {
    uint32_t any_line; /* its frame, or ROOT_FRAME */
    bool is_pooled;
};

struct pooling {
    struct tree *tree;
    uint32_t *plain;          /* for each node, an index in `paths` */
    struct plain_path *paths; /* the first is the root's, and that of every heading */
    uint32_t *pools;          /* for each node, where the counts below it are pooled, once that is known */
    uint32_t *unknown;        /* room for the nodes of one path */
    struct map counted_lines; /* the frames of any line that have calls of their own, by callee and caller */
};

void gather_site_trees(struct tree *into, struct profile *profile, const struct run *run,
                       const struct thread_choice *choice)
{
    for (struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread->selected || thread->site_tree.count <= 1)
            continue;
        if (!into->count)
            tree_init(into);
        tree_merge(into, gather_heading(into, profile, thread, choice), &thread->site_tree);
        tree_deinit(&thread->site_tree);
    }
}

static uint64_t ends_of(const struct frame *frame)
{
    return hash_number(frame->function_id, frame->site->caller_id);
}

static uint64_t count_of(const struct measures *measures)
{
    return measures->values[measures_count_metric(measures)];
}

static void survey(struct pooling *pooling, const struct frames *frames)
{
    const struct tree *tree = pooling->tree;
    SCOPED(map_deinit) struct map children = {0};
    SCOPED_FREE bool *is_vague = allocate(tree->count, sizeof(*is_vague));
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        const struct frame *frame = &frames->items[node->frame];
        if (frame_kind_is_heading(frame->kind))
            continue;
        uint64_t key = pair_key(pooling->plain[node->parent], frames_without_site(frames, node->frame));
        struct plain_path *path = &pooling->paths[pooling->plain[i] = map_intern(&children, key, i)];
        path->is_pooled |= is_vague[node->parent] && count_of(&node->measures);
        is_vague[i] = is_vague[node->parent] || frame_is_of_any_line(frame);
        if (frame_is_of_any_line(frame))
            path->any_line = node->frame;
        if (frame_is_of_any_line(frame) && count_of(&node->measures))
            map_intern(&pooling->counted_lines, ends_of(frame), node->frame);
    }
}

static uint32_t pool_of(struct pooling *pooling, uint32_t node)
{
    size_t count = 0;
    for (; pooling->plain[node] && !pooling->pools[node]; node = pooling->tree->nodes[node].parent)
        pooling->unknown[count++] = node;
    uint32_t pool = pooling->plain[node] ? pooling->pools[node] : node;
    while (count > 0) {
        node = pooling->unknown[--count];
        uint32_t any_line = pooling->paths[pooling->plain[node]].any_line;
        pool = pooling->pools[node] =
            tree_child(pooling->tree, pool, any_line ? any_line : pooling->tree->nodes[node].frame);
    }
    return pool;
}

static void move_counts(struct measures *from, struct measures *to)
{
    for (enum metric metric = 0; metric < FIRST_TIME_METRIC; metric++) {
        if (measures_know(from, metric))
            measures_record(to, metric, from->values[metric]);
        from->values[metric] = 0;
        from->known &= ~(1U << metric);
    }
    distribution_merge(&to->durations, from->durations);
    free(from->durations);
    from->durations = NULL;
    from->marks |= MARK_COUNTED_APART;
    to->marks |= from->marks & (MARK_COUNTED_APART | MARK_UNINSTRUMENTED);
}

void pool_site_counts(struct tree *tree, const struct frames *frames)
{
    uint32_t count = tree->count;
    SCOPED_FREE uint32_t *numbers = allocate(count, 3 * sizeof(*numbers));
    SCOPED_FREE struct plain_path *paths = allocate(count, sizeof(*paths));
    struct pooling pooling = {tree, numbers, paths, numbers + count, .unknown = numbers + 2 * (size_t)count};
    survey(&pooling, frames);
    for (uint32_t i = 1; i < count; i++) {
        const struct node node = tree->nodes[i];
        const struct frame *frame = &frames->items[node.frame];
        if (!count_of(&node.measures))
            continue;
        uint32_t any_line = frame->site ? map_find(&pooling.counted_lines, ends_of(frame)) : MAP_ABSENT;
        uint32_t parent = paths[pooling.plain[i]].is_pooled ? pool_of(&pooling, node.parent) : node.parent;
        uint32_t target = tree_child(tree, parent, any_line == MAP_ABSENT ? node.frame : any_line);
        if (target != i)
            move_counts(&tree->nodes[i].measures, &tree->nodes[target].measures);
    }
    map_deinit(&pooling.counted_lines);
}
