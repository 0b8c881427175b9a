/* Follows constructs back to their origins, as runtime/trace_constructs.h defines them. */
#include "post/read/recorded/trees/trees.h"

#include <stdlib.h>

/* The calls of an origin, from the outermost. NULL stands for truncated ones. */
struct origin_path {
    const struct function_entry **items;
    size_t count, capacity;
};

static bool is_thread(const struct function_entry *function)
{
    return function->construct->record.kind == TRACE_CONSTRUCT_THREAD;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TRACE_DEEPEST_CONSTRUCTS deep
static void add_origin(struct origin_path *path, const struct construct_entry *construct,
                       bool crosses_threads)
{
    const struct function_entry *parent = construct->parent;
    if (parent && (crosses_threads || !is_thread(parent)))
        add_origin(path, parent->construct, crosses_threads);
    if (parent && !is_thread(parent))
        APPEND_TO(path->items, path->count, path->capacity, parent);
    for (uint32_t i = 0; i < construct->record.step_count; i++)
        APPEND_TO(path->items, path->count, path->capacity, construct->steps[i]);
    if (construct->record.flags & TRACE_ORIGIN_TRUNCATED)
        APPEND_TO(path->items, path->count, path->capacity, NULL);
}

static uint32_t frame_of(const struct trace_import *import, const struct function_entry *function)
{
    return function ? import->frames[function->entry.index] : import->truncated_frame;
}

uint32_t add_origin_nodes(struct thread_import *thread, const struct path *path, struct tree *tree)
{
    struct origin_path origin = {0};
    add_origin(&origin, path->construct, false);
    uint32_t known = thread_is_sampled(thread)                ? COUNT_METRICS | TIME_METRICS
                     : trace_is_timed(&thread->import->trace) ? COUNT_METRICS | 1U << METRIC_SELF_NS
                                                              : COUNT_METRICS;
    uint32_t node = ROOT_NODE;
    for (size_t i = 0; i < origin.count; i++) {
        uint32_t count = tree->count;
        node = tree_child(tree, node, frame_of(thread->import, origin.items[i]));
        tree->nodes[node].measures.known |= origin.items[i] ? known : 0;
        if (tree->count > count && origin.items[i])
            APPEND_TO(thread->borrowed, thread->borrowed_count, thread->borrowed_capacity,
                      (struct borrowed_node){origin.items[i], path->root, node});
    }
    free(origin.items);
    return node;
}

/* The paths of an OpenMP thread already start where those of its team's first thread do. */
void note_creator(const struct thread_import *thread, struct thread *first_part)
{
    const struct trace_import *import = thread->import;
    const struct function_entry *creator =
        trace_file_entry(&import->trace, thread->record->creator, TRACE_RECORD_FUNCTION);
    if (!creator || !creator->construct)
        return;
    if (thread_serves_teams(thread))
        while ((creator = creator->construct->parent) && !is_thread(creator))
            continue;
    struct origin_path origin = {0};
    if (creator)
        add_origin(&origin, creator->construct, true);
    uint32_t *frames = arena_allocate(&import->profile->arena, origin.count, sizeof(*frames));
    for (size_t i = 0; i < origin.count; i++)
        frames[i] = frame_of(import, origin.items[i]);
    for (struct thread *part = first_part; part; part = thread_next_part(part)) {
        part->creator = frames;
        part->creator_depth = (uint32_t)origin.count;
    }
    free(origin.items);
}
