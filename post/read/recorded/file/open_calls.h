/* Tells which calls of a thread were open when its trace was written.
 *
 * Code from a pass counts entries and returns, and the runtime counts the calls that a jump leaves. What is
 * left over is open. But nothing leads back through a folded recursion, so a jump there leaves calls that are
 * in no count, and they look open too. Most can be told from the real ones. The rest are *undecided*. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_OPEN_CALLS_H
#define IFLAME_POST_READ_RECORDED_FILE_OPEN_CALLS_H

#include "post/read/recorded/file/entries.h"

/* A node with all that blocks have added to it. */
struct node_sum {
    struct slot slot;
    trace_ref ref;
    uint32_t parent; /* its index, which is a lower one, or MAP_ABSENT */
    bool is_held;    /* the runtime was waiting for one of its calls to end */
    bool leads_to_fold;
};

/* Moves calls that only look open to the slots' `jumps` or `undecided`, and sets `thread->last_call`. */
void decide_open_calls(const struct trace_file *trace, struct thread_entry *thread, struct node_sum *sums,
                       size_t count);

#endif
