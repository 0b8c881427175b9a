/* Tells which calls of a thread were open when its trace was written.
 *
 * Code from a pass counts entries and returns, and the runtime counts the calls that a jump leaves. What is
 * left over is open. But nothing leads back through a folded recursion, so a jump there leaves calls that are
 * in no count, and they look open too. Most can be told from the real ones. The rest are *undecided*. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_OPEN_CALLS_H
#define IFLAME_POST_READ_RECORDED_FILE_OPEN_CALLS_H

#include "post/read/recorded/file/entries.h"

/* What a thread's blocks tell of one of its stored nodes, beside the counts. */
struct node_clues {
    bool is_awaited;    /* the runtime was waiting for one of its calls to end */
    bool leads_to_fold; /* it calls back into a recursion that is folded */
};

/* Moves calls that only look open to the slots' `jumps` or `undecided`, and sets the thread's `has_folds` and
 * `last_call`. It changes the clues too. */
void decide_open_calls(struct trace_file *trace, struct thread_entry *thread, struct node_clues *clues);

#endif
