/* In a loop that can be vectorized, the pass adds up the inlined calls in registers, and counts them when the
 * loop ends. A process that dies or is read in such a loop has yet to count them. */
#ifndef IFLAME_POST_READ_RECORDED_TREES_OPEN_LOOPS_H
#define IFLAME_POST_READ_RECORDED_TREES_OPEN_LOOPS_H

#include "post/read/recorded/paths/paths.h"

/* Warns if the thread may be in such a loop, and marks those counts if the process has died. `parts` holds
 * the thread's finished trees, at the index of each one's root. */
void note_open_loops(const struct thread_import *thread, struct thread **parts);

#endif
