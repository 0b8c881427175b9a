/* Puts the counts of library calls into the trees. They take no part in the estimate of times. */
#include "post/model/paths/openmp.h"
#include "post/read/recorded/trees/trees.h"

/* Some counts are worse than none, since their sums would be wrong. */
static bool has_all_counts(const struct trace_import *import)
{
    return !(import->trace.header.flags & TRACE_FLAG_CALLS_MISSING) && !run_has_called_hooks(import->run);
}

/* ROOT_FRAME unless it is a library call that the source has. */
static uint32_t callee_of(const struct trace_import *import, const struct call_count *count)
{
    const struct call_entry *call = &import->trace.calls[count->call];
    bool is_hidden = call->is_excluded || (call->callee && is_openmp_entry(call->callee->name));
    return is_hidden ? ROOT_FRAME : import->library_frames[count->call];
}

static struct measures *count_below(struct tree *tree, uint32_t parent, uint32_t callee, uint64_t count)
{
    uint32_t leaf = tree_child(tree, parent, callee);
    struct measures *measures = &tree->nodes[leaf].measures;
    measures_record(measures, METRIC_LIBRARY_CALLS, count);
    measures->marks |= MARK_UNINSTRUMENTED;
    return measures;
}

void add_library_calls(const struct thread_import *thread, struct thread **parts)
{
    if (!has_all_counts(thread->import))
        return;
    for (size_t i = 0; i < thread->entry->call_count_count; i++) {
        const struct call_count *count = &thread->entry->call_counts[i];
        uint32_t callee = callee_of(thread->import, count);
        uint32_t index = count->node == MAP_ABSENT ? MAP_ABSENT : thread->node_paths[count->node];
        if (callee == ROOT_FRAME || index == MAP_ABSENT || is_root(thread, index) ||
            thread->paths[index].unused)
            continue;
        const struct path *caller = &thread->paths[index];
        struct tree *tree = &parts[caller->root]->tree;
        const struct measures *leaf = count_below(tree, caller->tree_node, callee, count->count);
        if (thread_is_sampled(thread) && !measures_know(leaf, METRIC_SELF_NS))
            add_estimated_leaf(tree, caller->tree_node, callee,
                               &(struct path_share){.self_sampled = true, .total_sampled = true});
    }
}

void add_truncated_library_calls(const struct trace_import *import, struct tree *tree, uint32_t parent)
{
    if (!has_all_counts(import))
        return;
    FOR_EACH_ENTRY (thread_entry, thread, import->trace.threads) {
        for (size_t i = 0; i < thread->call_count_count; i++) {
            const struct call_count *count = &thread->call_counts[i];
            uint32_t callee = callee_of(import, count);
            if (count->node == MAP_ABSENT && callee != ROOT_FRAME)
                count_below(tree, parent, callee, count->count);
        }
    }
}
