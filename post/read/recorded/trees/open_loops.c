/* In a loop that can be vectorized, the pass adds up the inlined calls in registers, and counts them when the
 * loop ends. A process that dies or is read in such a loop has yet to count them. */
#include "post/model/names.h"
#include "post/read/recorded/trees/trees.h"

#include <signal.h>

/* Such a loop calls nothing, so it neither waits, exits nor aborts. */
static bool may_be_in_loop(const struct thread_import *thread)
{
    const struct trace_import *import = thread->import;
    return thread->record->running && import->run->ending != RUN_EXITED &&
           import->run->ending != RUN_EXECUTED && import->trace.header.end_signal != SIGABRT &&
           !open_wait_ticks(&import->trace, thread->entry);
}

/* Follows the layout's frames that are summed within `host`. Every frame in such a loop is. */
static void note_layout(const struct trace_import *import, const struct layout_entry *layout,
                        struct tree *tree, uint32_t host)
{
    struct profile *profile = import->profile;
    SCOPED_FREE uint32_t *nodes = allocate(layout->record.frame_count, sizeof(*nodes));
    for (uint32_t i = 0; i < layout->record.frame_count; i++) {
        const struct trace_layout_frame frame = layout->frames[i].record;
        const struct function_entry *entry = layout->frames[i].function;
        uint32_t function = entry ? import->frames[entry->entry.index] : ROOT_FRAME;
        if (i == 0 || !(frame.flags & TRACE_FRAME_SUMMED) || !nodes[frame.parent] || function == ROOT_FRAME) {
            nodes[i] = function == tree->nodes[host].frame ? host : ROOT_NODE;
            continue;
        }
        nodes[i] = host;
        /* A live count is behind in any case, and a later reading makes up for it. */
        if (import->run->ending == RUN_DIED) {
            nodes[i] = tree_child(tree, nodes[frame.parent], function);
            measures_record(&tree->nodes[nodes[i]].measures, METRIC_CALLS, 0);
            tree->nodes[nodes[i]].measures.marks |= MARK_UNINSTRUMENTED;
        }
        profile_notice(profile, NOTICE_WARNING,
                       "%s: a thread was in %s, where a loop counts its inlined calls only when it ends. So "
                       "their counts may be short.",
                       import->trace.path,
                       shorten_name(&profile->arena, profile->frames.items[tree->nodes[host].frame].name));
    }
}

void note_open_loops(const struct thread_import *thread, struct thread **parts)
{
    const struct path *top = &thread->paths[innermost_open_path(thread)];
    if (top == thread->paths || top->unused || !may_be_in_loop(thread))
        return;
    FOR_EACH_ENTRY (layout_entry, layout, thread->import->trace.layouts)
        note_layout(thread->import, layout, &parts[top->root]->tree, top->tree_node);
}
