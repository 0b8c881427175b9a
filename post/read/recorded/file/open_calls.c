#include "post/read/recorded/file/open_calls.h"

#include <stdlib.h>

struct verdict {
    bool is_under_open_calls; /* by the counts, it has an open call, and so have all its callers */
    bool is_surely_open;
    bool is_in_recursion; /* the thread may have been here, or above it, more than once */
};

struct deciding {
    struct trace_file *trace;
    struct thread_entry *thread;
    struct node_clues *clues;
    struct verdict *verdicts;
    struct map folding; /* the functions that lead to a fold on any path; only their counts can mislead */
    bool knows_stack;   /* no path has an open call but the one on which the thread ended the process */
};

static struct slot slot_at(const struct deciding *deciding, uint32_t index)
{
    return unpack_slot(deciding->thread->nodes[index].slot);
}

/* A node whose parent is missing counts as an outermost one. */
static uint32_t parent_of(const struct deciding *deciding, uint32_t index)
{
    uint32_t parent = deciding->thread->nodes[index].parent;
    return parent == MAP_ABSENT ? 0 : parent;
}

/* NULL for a root. */
static const struct function_entry *function_of(const struct deciding *deciding, const struct slot *slot)
{
    return trace_file_entry(deciding->trace, slot->node.function, TRACE_RECORD_FUNCTION);
}

static bool is_folding(const struct deciding *deciding, const struct slot *slot)
{
    return map_has(&deciding->folding, slot->node.function);
}

static void find_folding_functions(struct deciding *deciding)
{
    for (uint32_t i = deciding->thread->stored_count - 1; i > 0; i--) {
        if (deciding->clues[i].leads_to_fold) {
            map_add(&deciding->folding, slot_at(deciding, i).node.function);
            deciding->clues[parent_of(deciding, i)].leads_to_fold = true;
        }
    }
}

static void mark_as_surely_open(const struct deciding *deciding, uint32_t index)
{
    deciding->thread->last_call = index;
    for (uint32_t at = index; at && !deciding->verdicts[at].is_surely_open; at = parent_of(deciding, at))
        deciding->verdicts[at].is_surely_open = true;
}

/* A function outside every recursion has true counts, so its open call vouches for its callers'. */
static void find_sure_calls(struct deciding *deciding)
{
    bool has_labels = false;
    deciding->verdicts[0].is_under_open_calls = true;
    for (uint32_t i = 1; i < deciding->thread->stored_count; i++) {
        const struct slot slot = slot_at(deciding, i);
        uint32_t parent = parent_of(deciding, i);
        bool is_label_root = !function_of(deciding, &slot);
        has_labels |= is_label_root;
        deciding->verdicts[i].is_under_open_calls =
            (is_label_root || open_calls(&slot)) && deciding->verdicts[parent].is_under_open_calls;
        if (parent && deciding->verdicts[i].is_under_open_calls && !is_folding(deciding, &slot))
            mark_as_surely_open(deciding, i);
    }
    uint32_t end = find_node(deciding->thread, deciding->trace->header.end_node);
    if (end == 0 || end == MAP_ABSENT)
        return;
    mark_as_surely_open(deciding, end);
    /* A recursion's calls stay under the labels that they began with. */
    deciding->knows_stack = !has_labels;
}

static bool is_under_ended_call(const struct deciding *deciding, uint32_t index)
{
    const struct slot parent = slot_at(deciding, parent_of(deciding, index));
    return !deciding->trace->in_flux && function_of(deciding, &parent) && !open_calls(&parent);
}

/* Returns whether it has changed the slot. */
static bool decide(const struct deciding *deciding, uint32_t index, struct slot *slot)
{
    struct verdict *verdict = &deciding->verdicts[index];
    bool is_awaited = deciding->clues[index].is_awaited;
    bool is_below_fold = deciding->verdicts[parent_of(deciding, index)].is_in_recursion;
    verdict->is_in_recursion =
        is_below_fold || (slot->details.folded && (verdict->is_surely_open || !deciding->knows_stack));
    const struct function_entry *function = function_of(deciding, slot);
    uint64_t open = open_calls(slot);
    if (!open || !function || !function->has_definition)
        return false;
    if (!verdict->is_surely_open && is_under_ended_call(deciding, index)) {
        slot->details.jumps += open;
        return true;
    }
    if (!(deciding->thread->record.flags & TRACE_THREAD_LOST_TRACK) || !is_folding(deciding, slot) ||
        (is_awaited && !verdict->is_in_recursion))
        return false;
    /* After a jump within a recursion, the runtime itself may wait for a call that is gone. */
    uint64_t doubtful = open - (verdict->is_surely_open || (is_awaited && !is_below_fold));
    if (deciding->knows_stack && !verdict->is_in_recursion)
        slot->details.jumps += doubtful;
    else
        slot->undecided = doubtful;
    return true;
}

void decide_open_calls(struct trace_file *trace, struct thread_entry *thread, struct node_clues *clues)
{
    struct deciding deciding = {trace, thread, clues,
                                .verdicts = allocate(thread->stored_count, sizeof(struct verdict))};
    find_folding_functions(&deciding);
    thread->has_folds = deciding.folding.count > 0;
    if (thread->has_folds)
        find_sure_calls(&deciding);
    for (uint32_t i = 1; i < thread->stored_count; i++) {
        struct slot slot = slot_at(&deciding, i);
        if (decide(&deciding, i, &slot))
            update_node(trace, &thread->nodes[i], &slot);
    }
    map_deinit(&deciding.folding);
    free(deciding.verdicts);
}
