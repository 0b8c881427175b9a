/* With --since, a path's live bytes are what it holds more than at the snapshot. The trace has an account for
 * each thread and set of labels on which the path allocated. In a pool of workers those rise and fall as
 * blocks change hands, so what one has lost is set against what the others have gained. */
#ifndef IFLAME_POST_READ_RECORDED_HEAP_GROWTH_H
#define IFLAME_POST_READ_RECORDED_HEAP_GROWTH_H

#include "post/read/recorded/file/entries.h"

/* Call it after the snapshot has been subtracted from the heaps, whose peaks the accounts depend on. */
void subtract_accounts(struct trace_file *trace, const struct trace_file *snapshot);

#endif
