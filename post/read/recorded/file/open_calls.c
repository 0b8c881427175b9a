#include "post/read/recorded/file/open_calls.h"

#include "post/read/recorded/paths/paths.h"

#include <stdlib.h>

struct verdict {
    bool is_under_open_calls; /* by the counts, it has an open call, and so have all its callers */
    bool is_surely_open;
    bool is_in_recursion; /* the thread may have been here, or above it, more than once */
};

struct deciding {
    const struct trace_file *trace;
    struct thread_entry *thread;
    struct node_sum *sums;
    struct verdict *verdicts;
    size_t count;
    struct map folding; /* the functions that lead to a fold on any path; only their counts can mislead */
    bool has_labels;
    bool knows_stack; /* no path has an open call but the one on which the thread ended the process */
};

static const struct function_entry *function_of(const struct deciding *deciding, size_t index)
{
    return trace_file_entry(deciding->trace, deciding->sums[index].slot.node.function, TRACE_RECORD_FUNCTION);
}

static bool is_folding(const struct deciding *deciding, size_t index)
{
    return map_find(&deciding->folding, deciding->sums[index].slot.node.function) != MAP_ABSENT;
}

static void find_folding_functions(struct deciding *deciding)
{
    for (size_t i = deciding->count; i-- > 0;) {
        const struct node_sum *sum = &deciding->sums[i];
        if (!sum->leads_to_fold)
            continue;
        map_intern(&deciding->folding, sum->slot.node.function, 0);
        if (sum->parent != MAP_ABSENT)
            deciding->sums[sum->parent].leads_to_fold = true;
    }
}

static void mark_as_surely_open(const struct deciding *deciding, size_t index)
{
    deciding->thread->last_call = deciding->sums[index].ref;
    for (size_t at = index; at != MAP_ABSENT && !deciding->verdicts[at].is_surely_open;
         at = deciding->sums[at].parent)
        deciding->verdicts[at].is_surely_open = true;
}

/* A function outside every recursion has true counts, so its open call vouches for its callers'. */
static void find_sure_calls(struct deciding *deciding)
{
    size_t end = MAP_ABSENT;
    for (size_t i = 0; i < deciding->count; i++) {
        const struct node_sum *sum = &deciding->sums[i];
        bool is_label_root = !function_of(deciding, i);
        deciding->has_labels |= is_label_root;
        deciding->verdicts[i].is_under_open_calls =
            (is_label_root || open_calls(&sum->slot)) &&
            (sum->parent == MAP_ABSENT || deciding->verdicts[sum->parent].is_under_open_calls);
        if (sum->parent != MAP_ABSENT && deciding->verdicts[i].is_under_open_calls &&
            !is_folding(deciding, i))
            mark_as_surely_open(deciding, i);
        if (sum->ref == deciding->trace->header.end_node)
            end = i;
    }
    if (end == MAP_ABSENT)
        return;
    mark_as_surely_open(deciding, end);
    /* A recursion's calls stay under the labels that they began with. */
    deciding->knows_stack = !deciding->has_labels;
}

static bool is_under_ended_call(const struct deciding *deciding, size_t index)
{
    uint32_t parent = deciding->sums[index].parent;
    return !deciding->trace->in_flux && parent != MAP_ABSENT && function_of(deciding, parent) &&
           !open_calls(&deciding->sums[parent].slot);
}

static void decide(const struct deciding *deciding, size_t index)
{
    struct node_sum *sum = &deciding->sums[index];
    struct verdict *verdict = &deciding->verdicts[index];
    bool is_below_fold = sum->parent != MAP_ABSENT && deciding->verdicts[sum->parent].is_in_recursion;
    verdict->is_in_recursion =
        is_below_fold || (sum->slot.details.folded && (verdict->is_surely_open || !deciding->knows_stack));
    const struct function_entry *function = function_of(deciding, index);
    uint64_t open = open_calls(&sum->slot);
    if (!open || !function || !function->has_definition)
        return;
    if (!verdict->is_surely_open && is_under_ended_call(deciding, index)) {
        sum->slot.details.jumps += open;
        return;
    }
    if (!(deciding->thread->record.flags & TRACE_THREAD_LOST_TRACK) || !is_folding(deciding, index) ||
        (sum->is_held && !verdict->is_in_recursion))
        return;
    /* After a jump within a recursion, the runtime itself may wait for a call that is gone. */
    uint64_t doubtful = open - (verdict->is_surely_open || (sum->is_held && !is_below_fold));
    if (deciding->knows_stack && !verdict->is_in_recursion)
        sum->slot.details.jumps += doubtful;
    else
        sum->slot.undecided = doubtful;
}

void decide_open_calls(const struct trace_file *trace, struct thread_entry *thread, struct node_sum *sums,
                       size_t count)
{
    struct deciding deciding = {trace, thread, sums, allocate(count, sizeof(struct verdict)), .count = count};
    find_folding_functions(&deciding);
    thread->has_folds = deciding.folding.count > 0;
    if (thread->has_folds)
        find_sure_calls(&deciding);
    for (size_t i = 0; i < count; i++)
        decide(&deciding, i);
    map_deinit(&deciding.folding);
    free(deciding.verdicts);
}
